// What a log's ordinary lines show of the work between two places.
import { groupBy } from '../model/collections.js';
import type { Landmark, LogDigest, Observation, ProgressMark, TimedCitation } from '../model/event.js';
import type { Citation } from '../model/report.js';
import { signatureOf } from '../model/signature.js';
import { secondsBetween } from '../model/time.js';
import { THRESHOLDS } from './thresholds.js';

/** A place in a log: its line, and the ordinary lines before it. */
export interface Place {
  line: number;
  output: number;
  time?: number;
}

/** A line that says that the work is done, with no new work after it. */
export interface Finish extends Landmark {
  /** It is a program's own, or follows counted work. Otherwise a script may have echoed it, whatever happened. */
  isEarned: boolean;
}

export function lineIn(log: LogDigest, { citation }: { citation: Citation }): number {
  return (citation.line ?? 0) + (log.offsets?.[citation.file] ?? 0);
}

export function startOf(log: LogDigest, seen: { citation: Citation; outputBefore?: number }): Place {
  return { line: lineIn(log, seen), output: seen.outputBefore ?? 0 };
}

/** Of its last repeat. */
export function endOf(log: LogDigest, event: Observation): Place {
  return {
    line: event.lastLine ?? lineIn(log, event),
    output: event.outputBefore ?? 0,
    time: event.count === 1 ? event.time : undefined,
  };
}

export function logEnd({ output }: LogDigest): Place {
  return { line: Number.POSITIVE_INFINITY, output };
}

/** The index of the first item after a line. */
function indexAfter(log: LogDigest, items: readonly { citation: Citation }[], line: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (lineIn(log, items[middle] as { citation: Citation }) > line) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function between<Item extends { citation: Citation }>(
  log: LogDigest,
  items: readonly Item[],
  after: number,
  before = Number.POSITIVE_INFINITY,
): Item[] {
  return items.slice(indexAfter(log, items, after), indexAfter(log, items, before - 1));
}

/** How many values the busiest counter took. */
export function stepsIn(marks: readonly ProgressMark[]): number {
  const counted = marks.filter(({ step }) => step !== undefined);
  const series = [...groupBy(counted, ({ counter, total }) => `${counter} ${total}`).values()];
  return Math.max(0, ...series.map((same) => new Set(same.map(({ step }) => step)).size));
}

/** The latest mark of each shape up to a line. */
export function marksBefore(log: LogDigest, line: number): Map<string, ProgressMark> {
  return new Map(between(log, log.progress, -1, line + 1).map((mark) => [mark.shape, mark]));
}

/** Where the script's or the site's closing text begins, if it does before `to`. */
export function closingOf(log: LogDigest, from: Place, to: Place): Place {
  const landmarks = between(log, log.landmarks, from.line, to.line);
  const closing = landmarks.find(({ marks }) => ['closing', 'end', 'trailer', 'help'].includes(marks));
  // A last "Done" is the script's too.
  const echo = landmarks.findLast(
    (each) => each.marks === 'done' && closing && closing.outputBefore - each.outputBefore === 1,
  );
  return closing ? startOf(log, echo ?? closing) : to;
}

/** Whether work went on after an error: a counter advanced, or much was printed that is not a footer. */
export function workedBetween(log: LogDigest, from: Place, to: Place): boolean {
  if (to.output <= from.output) return false;
  const marks = between(log, log.progress, from.line, to.line);
  if (stepsIn(marks) >= 2) return true;
  const closing = closingOf(log, from, to);
  if (closing.output - from.output > THRESHOLDS.longOutput) return true;
  const own = marks.filter((mark) => lineIn(log, mark) < closing.line);
  const stamped = [...own, ...between(log, log.lastActivity.slice(-1), from.line, closing.line)];
  const isLater = ({ time }: TimedCitation): boolean =>
    secondsBetween(from.time ?? Number.NaN, time ?? Number.NaN) > THRESHOLDS.graceSeconds;
  if (closing.output - from.output > THRESHOLDS.adjacent && stamped.some(isLater)) return true;
  if (own.length === 0) return false;
  const [{ rank }] = own as [ProgressMark];
  const texts = new Set(own.filter((mark) => mark.rank === rank).map(({ citation }) => citation.text));
  return texts.size >= THRESHOLDS.repeatedLines || resumed(log, from, own).length >= (stepsIn(own) > 0 ? 1 : 2);
}

/** The marks of work that was already going on. A bar that is redrawn as it closes shows none. */
export function resumed(log: LogDigest, from: Place, marks: readonly ProgressMark[]): ProgressMark[] {
  const before = marksBefore(log, from.line);
  return marks.filter(({ shape, step, citation }) => {
    const last = before.get(shape);
    return last && (step === undefined ? citation.text !== last.citation.text : step !== last.step);
  });
}

/** Whether some marks are more than a dead process can have left in its buffer: too long, or stamped after its death. */
export function isBeyondBuffer(log: LogDigest, death: Observation, marks: readonly ProgressMark[]): boolean {
  const [first, last] = [marks[0], marks.at(-1)];
  if (!first || !last) return false;
  const seconds = secondsBetween(death.time ?? Number.NaN, last.time ?? Number.NaN);
  if (seconds > THRESHOLDS.graceSeconds || seconds < -THRESHOLDS.skewSeconds) return seconds > 0;
  const writers = Math.max(1, log.ranks.length);
  return (lineIn(log, last) - lineIn(log, first)) * last.citation.text.length > THRESHOLDS.bufferBytes * writers;
}

/** Whether other work ran after a death. More of the dead process's own steps may only be its buffer. */
export function workedAfterDeath(log: LogDigest, death: Observation, from: Place, to: Place): boolean {
  const marks = between(log, log.progress, from.line, to.line);
  if (marks.length < 3) return false;
  const before = marksBefore(log, from.line);
  // With no steps before a launcher's report, all of stdout was still in the buffer.
  const isBuffered = before.size === 0 && death.role === 'follow';
  const otherWork = isBuffered ? [] : marks.filter(({ shape }) => !before.has(shape));
  return stepsIn(otherWork) >= 3 || isBeyondBuffer(log, death, marks);
}

/** The log's last word that the work is done, unless more work began after it. */
export function finishOf(log: LogDigest): Finish | undefined {
  const restart = log.landmarks.findLastIndex(({ marks }) => marks === 'start' || marks === 'opening');
  // A program that announces the end of each stage has not finished by ending one more.
  const stages = new Set(
    log.landmarks.flatMap(({ marks, citation }) => (marks === 'stage' ? signatureOf(citation.text) : [])),
  );
  const finishes = log.landmarks.slice(restart + 1).filter((landmark) => {
    if (!['finish', 'claim', 'done', ...(stages.size === 1 ? ['stage'] : [])].includes(landmark.marks)) return false;
    const place = startOf(log, landmark);
    const closing = log.landmarks.find((each) => each.marks === 'closing' && lineIn(log, each) > place.line);
    const linesAfter = (closing?.outputBefore ?? log.output) - place.output;
    const isOwn = landmark.marks === 'finish' || stepsIn(between(log, log.progress, -1, place.line)) >= 3;
    // A program sums up its work at length, where one of many stages is soon followed by the next.
    const isNamed = landmark.marks === 'finish' || landmark.marks === 'claim';
    const reach =
      isOwn && landmark.marks !== 'stage'
        ? THRESHOLDS.longOutput
        : isNamed
          ? THRESHOLDS.nearby
          : THRESHOLDS.adjacent + 2;
    return linesAfter <= reach && stepsIn(between(log, log.progress, place.line)) < 2;
  });
  const last = finishes.at(-1);
  if (!last) return undefined;
  if (finishes.some(({ marks }) => marks === 'finish')) return { ...last, isEarned: true };
  const marks = between(log, log.progress, -1, lineIn(log, last) + 1);
  if (finishes.some(({ marks }) => marks === 'claim')) return { ...last, isEarned: stepsIn(marks) >= 3 };
  // A bare "Done" is not believed over a counter that stopped well short.
  const { step = 0, total = 0 } = marks.findLast((mark) => mark.step !== undefined) ?? {};
  return 2 * step < total ? undefined : { ...last, isEarned: total > 0 && step === total && stepsIn(marks) >= 3 };
}
