// Gathers a log's observations into episodes, and settles what became of each.
import type { LogDigest, Observation } from '../model/event.js';
import { formatDuration } from '../model/format.js';
import { secondsBetween } from '../model/time.js';
import { isTriedAgain } from './loops.js';
import { type Episode, type Fate, isDeath, isFault, isKnown, type Sighting } from './sighting.js';
import { THRESHOLDS } from './thresholds.js';
import {
  between,
  closingOf,
  endOf,
  finishOf,
  isBeyondBuffer,
  lineIn,
  logEnd,
  marksBefore,
  type Place,
  startOf,
  stepsIn,
  workedAfterDeath,
  workedBetween,
} from './work.js';

const HANDLING = {
  retried: 'it was retried',
  fallback: 'the program fell back to another way',
  ignored: 'the program ignored it',
};

/** Observations with no work between them. */
interface Stretch {
  events: Observation[];
  death?: Observation;
  until: Place;
}

type Judgement = { fate: Fate; reason?: string };

/** `events` are in the log's order. */
export function sightingsIn(log: LogDigest, events: readonly Observation[]): Sighting[] {
  const stretches = stretchesOf(
    log,
    events.map((event) => withoutFalseHope(log, event)),
  );
  const sightings: Sighting[] = [];
  let nextDeath: Place | undefined;
  let isLast = true;
  for (const stretch of stretches.toReversed()) {
    const judgement = stretch.death
      ? afterDeath(log, stretch, stretch.death, nextDeath)
      : afterError(log, stretch, nextDeath);
    const hasDied = stretch.death !== undefined && (judgement.fate === 'final' || judgement.fate === 'passed');
    const episode: Episode = { sightings: [], isLast };
    for (const event of stretch.events.toReversed()) {
      const from = endOf(log, event);
      const linesToEnd = Math.max(
        0,
        closingOf(log, from, nextDeath ?? logEnd(log)).output - from.output - Number(event.tentative === true),
      );
      const own = ownFate(log, event, linesToEnd) ?? judgement;
      episode.sightings.unshift({ event, log, episode, linesToEnd, ...own });
      if (hasDied && isDeath(event)) nextDeath = startOf(log, event);
    }
    if (hasDied) isLast = false;
    sightings.unshift(...episode.sightings);
  }
  const first = sightings.findIndex(({ event, fate }) => fate !== 'outlived' && (isFault(event) || isDeath(event)));
  const isSilent = sightings[first]?.event.role === 'follow' && !sightings[first].event.isHearsay;
  for (const sighting of isSilent ? sightings.slice(first + 1) : [])
    sighting.isAfterSilentDeath = isFault(sighting.event);
  return sightings;
}

function stretchesOf(log: LogDigest, events: readonly Observation[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const event of events) {
    let stretch = stretches.at(-1);
    if (!stretch || isApart(log, stretch, event)) {
      stretch = { events: [], until: { ...startOf(log, event), time: event.time } };
      stretches.push(stretch);
    }
    stretch.events.push(event);
    if (isDeath(event)) stretch.death ??= event;
    // A state, or a warning that keeps coming, spans the work rather than interrupts it.
    const until = event.lasting || event.role === 'noise' ? startOf(log, event) : endOf(log, event);
    if (until.line > stretch.until.line)
      stretch.until = {
        ...until,
        time: until.time ?? stretch.until.time,
        output: event.lasting ? stretch.until.output : until.output,
      };
  }
  return stretches;
}

function isApart(log: LogDigest, { death, until }: Stretch, event: Observation): boolean {
  const to = startOf(log, event);
  if (!death) return workedBetween(log, until, to);
  if (workedAfterDeath(log, death, until, to)) return true;
  // Other ranks print on, and launchers report late. But a new error after many lines is another command's.
  const isNewError = event.role === 'start' && (event.force === 'fatal' || event.force === 'error');
  const isOtherRank = event.rank !== undefined && death.rank !== undefined && event.rank !== death.rank;
  return isNewError && !isOtherRank && to.output - until.output > THRESHOLDS.nearby;
}

/** A retry that was announced just before a fatal error, with no work after it, was the one that failed. */
function withoutFalseHope(log: LogDigest, event: Observation): Observation {
  const { handled, force, frames } = event;
  if (handled === undefined || handled === 'ignored' || (force !== 'fatal' && force !== 'symptom')) return event;
  const from = endOf(log, event);
  const hasLaterExit = log.events.some((each) => each.role === 'follow' && lineIn(log, each) > from.line);
  const wentOn =
    workedBetween(log, from, logEnd(log)) ||
    finishesAfter(log, from) ||
    (closingOf(log, from, logEnd(log)).output - from.output >= 2 && frames.length > 0 && !hasLaterExit);
  return wentOn ? event : { ...event, handled: undefined };
}

function finishesAfter(log: LogDigest, { line }: Place): boolean {
  const finish = finishOf(log);
  return finish !== undefined && lineIn(log, finish) >= line;
}

/** What a message settles by itself, whatever its episode did. */
function ownFate(log: LogDigest, event: Observation, linesToEnd: number): Judgement | undefined {
  const { role, handled, lasting } = event;
  if (role === 'noise') return { fate: 'cleared', reason: handled && HANDLING[handled] };
  if (lasting) return { fate: 'final' };
  if (isStopAtFinish(log, event) && event.category !== 'killed')
    return { fate: 'cleared', reason: 'it came as the work finished' };
  const isSettled = handled === 'ignored' || linesToEnd > 1 || finishesAfter(log, endOf(log, event));
  return handled && isSettled ? { fate: 'cleared', reason: HANDLING[handled] } : undefined;
}

/** A shell lived to print it beside the finishing line, so the signal was aimed at one process, such as a helper. */
export function isStopAtFinish(log: LogDigest | undefined, event: Observation): boolean {
  if (!log || event.witness !== 'application' || !event.fromCommand) return false;
  const finish = (event.category === 'killed' || event.category === 'cancelled') && finishOf(log);
  return (
    !!finish && finish.marks !== 'done' && Math.abs(lineIn(log, event) - lineIn(log, finish)) < THRESHOLDS.adjacent
  );
}

function afterError(log: LogDigest, { until, events }: Stretch, nextDeath: Place | undefined): Judgement {
  const finish = finishOf(log);
  // A script runs on past a failed command, so a few more lines do not make it good.
  const isRanPast =
    log.output - until.output <= THRESHOLDS.nearby &&
    !(secondsBetween(until.time ?? Number.NaN, log.lastTime ?? Number.NaN) > THRESHOLDS.graceSeconds) &&
    events.some((event) => isFault(event) && isKnown(event) && event.fromCommand);
  if (isRanPast && !nextDeath && !finish?.isEarned && stepsIn(between(log, log.progress, until.line)) < 2)
    return { fate: 'final' };
  if (nextDeath || workedBetween(log, until, logEnd(log))) return wentOn(log, until);
  const hasFinished =
    finish &&
    lineIn(log, finish) >= until.line &&
    (finish.marks === 'finish' || finish.outputBefore - until.output > THRESHOLDS.adjacent);
  return hasFinished ? { fate: 'outlived', reason: 'the run finished after it' } : { fate: 'final' };
}

function afterDeath(log: LogDigest, stretch: Stretch, death: Observation, nextDeath: Place | undefined): Judgement {
  const { until, events } = stretch;
  const to = nextDeath ?? logEnd(log);
  const marks = between(log, log.progress, until.line, to.line);
  const hasFinished = !nextDeath && finishesAfter(log, until) && finishOf(log)?.marks !== 'done';
  const isRetry = (each: Observation): boolean => each.handled === 'retried' && lineIn(log, each) > lineIn(log, death);
  // An elastic launcher reports the exit, and starts the workers again without a word.
  const wasRelaunched = hasFinished && events.some(({ captures }) => captures.localRank !== undefined);
  if ((marks.length >= 2 && (events.some(isRetry) || wasRelaunched)) || isTriedAgain(log, until.line))
    return { fate: 'cleared', reason: 'the work was started again and got past it' };
  const before = marksBefore(log, until.line);
  const own = marks.filter(({ shape, step = -1, rank = death.rank }) => {
    return step > (before.get(shape)?.step ?? Number.POSITIVE_INFINITY) && rank === (death.rank ?? rank);
  });
  const isReported = events.some((each) => each.force === 'verdict');
  if (!isReported && stepsIn(own) >= 3 && (isBeyondBuffer(log, death, own) || hasFinished)) return wentOn(log, until);
  return { fate: nextDeath || workedAfterDeath(log, death, until, to) ? 'passed' : 'final' };
}

function wentOn(log: LogDigest, { line }: Place): Judgement {
  const [from, to] = [between(log, log.progress, -1, line).at(-1)?.time, log.progress.at(-1)?.time];
  const seconds = from === undefined || to === undefined ? 0 : secondsBetween(from, to);
  return {
    fate: 'outlived',
    reason: `the run went on${seconds >= 1 ? ` for ${formatDuration(seconds)}` : ''} after it`,
  };
}
