// Cutting one log's digest into parts, and joining the parts of a rotated one.
import type { LogDigest, Observation } from '../model/event.js';
import type { Citation } from '../model/report.js';
import { lineIn, type Place } from './work.js';

/** The digest of the lines from one place up to another. */
export function sliceOf(log: LogDigest, from: Place, to: Place): LogDigest {
  const holds = (seen: { citation: Citation }): boolean =>
    lineIn(log, seen) >= from.line && lineIn(log, seen) < to.line;
  // Repeats of one message may lie on both sides of a cut.
  const reaches = (event: Observation): boolean =>
    lineIn(log, event) < to.line && (event.lastLine ?? lineIn(log, event)) >= from.line;
  const progress = log.progress.filter(holds);
  const isLast = to.line === Number.POSITIVE_INFINITY;
  return {
    ...log,
    output: to.output,
    events: log.events.filter(reaches),
    nonFinite: log.nonFinite && reaches(log.nonFinite) ? log.nonFinite : undefined,
    progress,
    curves: log.curves
      .map((curve) => ({ ...curve, points: curve.points.filter(({ citation }) => citation && holds({ citation })) }))
      .filter(({ points }) => points.length > 0),
    marker: log.marker && holds(log.marker) ? log.marker : undefined,
    checkpoints: log.checkpoints.filter(holds),
    exits: log.exits.filter(holds),
    landmarks: log.landmarks.filter(holds),
    headings: log.headings.filter(holds),
    lastWords: log.lastWords.filter(holds),
    lastActivity: log.lastActivity.filter(holds),
    dropped: log.dropped.filter((gap) => gap.to >= from.line && gap.from < to.line),
    tail: log.tail.filter((citation) => holds({ citation })),
    firstTime: from.line <= 1 ? log.firstTime : progress.find(({ time }) => time !== undefined)?.time,
    lastTime: isLast ? log.lastTime : progress.at(-1)?.time,
  };
}

const ROTATED = /^(?<name>(?:.*\/)?[^./][^/]*?)\.(?<age>[1-9]\d?)(?:\.(?:gz|xz|zst|bz2))?$/;

/** `run.log.2`, `run.log.1` and `run.log` are one log, oldest first. */
export function joinRotated(logs: readonly LogDigest[]): LogDigest[] {
  const names = new Set(logs.map(({ file }) => file));
  const older = logs.flatMap((log) => {
    const { name = '', age } = ROTATED.exec(log.file)?.groups ?? {};
    return names.has(name) ? [{ log, name, age: Number(age) }] : [];
  });
  if (older.length === 0) return [...logs];
  older.sort((a, b) => b.age - a.age);
  return logs
    .filter((log) => !older.some((part) => part.log === log))
    .map((log) => [...older.filter(({ name }) => name === log.file).map((part) => part.log), log].reduce(join));
}

function join(first: LogDigest, second: LogDigest): LogDigest {
  const shift = <Seen extends { outputBefore?: number }>(seen: Seen): Seen => ({
    ...seen,
    outputBefore: (seen.outputBefore ?? 0) + first.output,
  });
  const shiftEvent = (event: Observation): Observation => ({
    ...shift(event),
    lastLine: event.lastLine && event.lastLine + first.lines,
    lastWords: event.lastWords?.map(shift),
  });
  return {
    ...second,
    lines: first.lines + second.lines,
    bytes: first.bytes + second.bytes,
    output: first.output + second.output,
    offsets: { ...first.offsets, [second.file]: first.lines },
    events: [...first.events, ...second.events.map(shiftEvent)],
    nonFinite: second.nonFinite && shiftEvent(second.nonFinite),
    progress: [...first.progress, ...second.progress],
    curves: [...first.curves, ...second.curves],
    checkpoints: [...first.checkpoints, ...second.checkpoints],
    exits: [...first.exits, ...second.exits.map(shift)],
    landmarks: [...first.landmarks, ...second.landmarks.map(shift)],
    headings: [...first.headings, ...second.headings.map(shift)],
    lastWords: second.lastWords.map(shift),
    dropped: [
      ...first.dropped,
      ...second.dropped.map(({ from, to }) => ({ from: from + first.lines, to: to + first.lines })),
    ],
    about: { ...second.about, ...first.about },
    firstTime: first.firstTime ?? second.firstTime,
  };
}
