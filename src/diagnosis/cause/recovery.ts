import { maxBy } from '../../model/collections.js';
import type { LogDigest, Observation, ProgressMark } from '../../model/event.js';
import { formatDuration } from '../../model/format.js';
import { SIGTERM } from '../../model/signals.js';
import { secondsBetween } from '../../model/time.js';
import { signalOf } from './exits.js';
import { type Finding, isEnding } from './finding.js';

/** With no counter to go by, this many ordinary lines show that the work went on. */
const LONG_RUN_OF_OUTPUT = 60;
const MANY_MARKS = 8;
const FINISH_REACH = 2;
/** A workflow manager describes the failed job, and then says that it will run it again. */
const RETRY_REACH = 4;
/** Longer than any grace period: output after it is from a new attempt. */
const RESTART_SECONDS = 120;
const HANDLING = {
  retried: 'it was retried',
  fallback: 'the program fell back to another way',
  ignored: 'the program ignored it',
};

/** Commands whose failure leaves the work intact. */
const HOUSEKEEPING =
  /^(?:\S*\/)?(?:rm|rmdir|ls|df|du|which|tput|stty|chmod|chgrp|kill|pkill|find|stat|grep|id|whoami|hostname|lsof|ps|git|manpath|mesg): |^(?:mkdir|ln): .*File exists|(?:bashrc|profile|profile\.d\/\S+|_completion\S*): |: (?:module|nvidia-smi|nvcc|tput|lsb_release|git|hostname|clear|tree|ulimit|setlocale|conda|free|lscpu|which): /;

/** A script stops the monitors that it started in the background. */
const STOPPED_MONITOR =
  /(?:Killed|Terminated) {2,}(?:\S*\/)?(?:nvidia-smi|tensorboard|sleep|tail|watch|top|vmstat|iostat|while|Xvfb)\b/;

export function isHousekeeping({ fromCommand, message }: Observation): boolean {
  return fromCommand === true && (HOUSEKEEPING.test(message) || STOPPED_MONITOR.test(message));
}

const lineOf = ({ citation }: { citation: { line: number | null } }): number => citation.line ?? 0;

/**
 * A shell's notice of SIGTERM or SIGKILL, beside the line that says the work finished. The shell lived to print it, so the
 * signal was aimed at that one process, as when a script stops a helper of its own.
 */
export function isSignalAtFinish(event: Observation, log: LogDigest | undefined): boolean {
  const isStop = event.category === 'killed' || signalOf(event) === SIGTERM;
  if (!log?.success || !event.fromCommand || !isStop) return false;
  const finish = lineOf(log.success);
  return Math.abs(lineOf(event) - finish) <= FINISH_REACH && finish >= lineOf(log.progress.at(-1) ?? log.success);
}

/** What became of each event of one log. `others` are the job's other logs, where its progress may be. */
export function judge(all: readonly Observation[], log: LogDigest, others: readonly LogDigest[]): Finding[] {
  const events = all.map((event) => withoutFalseHope(event, log));
  const endings = events.filter((event) => isEnding(event) && !isHousekeeping(event));
  const last = maxBy(endings, ({ lastLine }) => lastLine ?? 0);
  const ending = last && !new Aftermath(last, undefined, log, others).wasRedone(events) ? last : undefined;
  return events.map((event) => ({ event, log, ...fateOf(event, new Aftermath(event, ending, log, others), events) }));
}

/** A retry that was announced just before a fatal error, with no work after it, was the one that failed. */
function withoutFalseHope(event: Observation, log: LogDigest): Observation {
  if (
    event.handled === undefined ||
    event.handled === 'ignored' ||
    (event.force !== 'fatal' && event.force !== 'symptom')
  )
    return event;
  const after = new Aftermath(event, undefined, log, []);
  const hasLaterExit = log.events.some((each) => each.role === 'follow' && lineOf(each) > lineOf(event));
  return after.wentOn() || after.succeeded() || (after.output() >= 2 && event.frames.length > 0 && !hasLaterExit)
    ? event
    : { ...event, handled: undefined };
}

function fateOf(
  event: Observation,
  after: Aftermath,
  events: readonly Observation[],
): Pick<Finding, 'fate' | 'reason'> {
  if (event.role === 'noise') return { fate: 'cleared', reason: event.handled ? HANDLING[event.handled] : undefined };
  if (event.lasting) return { fate: 'live' };
  if (isSignalAtFinish(event, after.log) && event.category !== 'killed')
    return { fate: 'cleared', reason: 'it came as the work finished' };
  if (event.handled) {
    const isSettled = event.handled === 'ignored' || after.wentOn() || after.succeeded() || after.output() > 1;
    return { fate: isSettled ? 'cleared' : 'outlived', reason: HANDLING[event.handled] };
  }
  const isTerminal = isEnding(event) && !isHousekeeping(event);
  if (isTerminal && after.wasRedone(events))
    return { fate: 'cleared', reason: 'the work was started again and got past it' };
  if (after.wentOn(isTerminal)) return { fate: 'outlived', reason: `the run went on${after.duration()} after it` };
  if (
    !isTerminal &&
    after.succeeded() &&
    (after.log.success?.explicit || after.output() > 3 || isHousekeeping(event))
  ) {
    return { fate: 'outlived', reason: 'the run finished after it' };
  }
  return { fate: 'live' };
}

/** What a log shows after one event. */
class Aftermath {
  private readonly from: number;
  private readonly firstLater: number;
  /** The log's last ending, unless ordinary output lies between it and this later event. */
  private readonly horizon?: Observation;

  constructor(
    private readonly event: Observation,
    ending: Observation | undefined,
    readonly log: LogDigest,
    private readonly others: readonly LogDigest[],
  ) {
    this.from = event.lastLine ?? 0;
    const index = log.progress.findIndex((mark) => lineOf(mark) > this.from);
    this.firstLater = index < 0 ? log.progress.length : index;
    const isOfEnding = ending && ((ending.lastLine ?? 0) >= this.from || ending.outputBefore === event.outputBefore);
    this.horizon = isOfEnding ? ending : undefined;
  }

  /** Ordinary lines between the event and the ending. */
  output(): number {
    return (this.horizon?.outputBefore ?? this.log.output) - (this.event.outputBefore ?? 0);
  }

  succeeded(): boolean {
    const { success } = this.log;
    return (
      success !== undefined && lineOf(success) >= this.from && !(this.horizon && lineOf(this.horizon) > lineOf(success))
    );
  }

  /** Progress after the last ending proves nothing: buffered output is flushed when its process dies. */
  wentOn(isTerminal = false): boolean {
    const until = this.horizon ? lineOf(this.horizon) : Number.POSITIVE_INFINITY;
    const later = this.later().filter((mark) => lineOf(mark) < until);
    const steps = new Set(later.flatMap(({ step }) => step ?? []));
    if (steps.size >= (isTerminal ? 3 : 2)) return true;
    if (isTerminal) return this.resumed(later).length >= MANY_MARKS;
    const own = later.filter(
      ({ rank }) => rank === undefined || this.event.rank === undefined || rank === this.event.rank,
    );
    if (this.resumed(own).length >= (steps.size > 0 ? 1 : 2) || distinctTexts(later) >= MANY_MARKS) return true;
    return this.output() > LONG_RUN_OF_OUTPUT || this.progressElsewhere();
  }

  /** Carrying on is not recovering: the work that it ended must be seen again. */
  wasRedone(events: readonly Observation[]): boolean {
    const { event, log } = this;
    const later = this.later();
    if (event.force === 'verdict' && event.category !== 'host-oom') {
      return this.secondsTo(log.lastTime) > RESTART_SECONDS && log.output - (event.outputBefore ?? 0) >= 2;
    }
    const finished =
      later.length >= 2 && log.success !== undefined && lineOf(log.success) >= lineOf(later[1] as ProgressMark);
    const resumed = this.resumed(later);
    const isRetry = (each: Observation): boolean =>
      each.handled === 'retried' &&
      lineOf(each) > this.from &&
      (each.outputBefore ?? 0) - (event.outputBefore ?? 0) <= RETRY_REACH;
    if (later.length >= 2 && events.some(isRetry)) return true;
    const next = lineOf(later[0] ?? event);
    // An elastic launcher reports the exit, and starts the workers again without a word.
    const wasRelaunched = events.some(
      (each) => each.captures.localRank && lineOf(each) >= lineOf(event) && lineOf(each) < next,
    );
    if (resumed.length < 2) return finished && wasRelaunched;
    return (
      finished || wasRelaunched || this.secondsTo(resumed.at(-1)?.time) > RESTART_SECONDS || this.wentBack(resumed)
    );
  }

  duration(): string {
    const seconds = this.secondsTo(this.log.progress.at(-1)?.time);
    return seconds >= 1 ? ` for ${formatDuration(seconds)}` : '';
  }

  private later(): ProgressMark[] {
    return this.log.progress.slice(this.firstLater);
  }

  private lastBefore(): Map<string, ProgressMark> {
    return new Map(this.log.progress.slice(0, this.firstLater).map((mark) => [mark.shape, mark]));
  }

  /** The marks of work that was already going on. A bar that is redrawn as it closes shows none. */
  private resumed(marks: readonly ProgressMark[]): ProgressMark[] {
    if (marks.length === 0) return [];
    const before = this.lastBefore();
    return marks.filter(({ shape, step, citation }) => {
      const last = before.get(shape);
      return last && (step === undefined ? citation.text !== last.citation.text : step !== last.step);
    });
  }

  /** A counter that goes back and then passes where it was shows a restart. */
  private wentBack(resumed: readonly ProgressMark[]): boolean {
    const { shape, step } = resumed[0] as ProgressMark;
    const reached = this.lastBefore().get(shape)?.step;
    if (step === undefined || reached === undefined || step > reached) return false;
    return resumed.some((mark) => mark.shape === shape && (mark.step ?? 0) > reached + 1);
  }

  private progressElsewhere(): boolean {
    return this.others.some((other) => other !== this.log && this.secondsTo(other.progress.at(-2)?.time) > 1);
  }

  private secondsTo(time: number | undefined): number {
    const from = this.event.time ?? this.log.progress[this.firstLater - 1]?.time;
    return from === undefined || time === undefined ? 0 : secondsBetween(from, time);
  }
}

function distinctTexts(marks: readonly ProgressMark[]): number {
  return new Set(marks.filter(({ rank }) => rank === marks[0]?.rank).map(({ citation }) => citation.text)).size;
}
