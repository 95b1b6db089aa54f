// Tells apart the runs that were appended to one file, or that lie in attempts' folders.
import { groupBy } from '../model/collections.js';
import type { LogDigest } from '../model/event.js';
import { BOUNDARIES, type Cut } from './boundaries.js';
import { loopIn } from './loops.js';
import { joinRotated, sliceOf } from './slices.js';
import { THRESHOLDS } from './thresholds.js';
import { lineIn, logEnd, type Place } from './work.js';

export interface EarlierRun {
  label: string;
  logs: LogDigest[];
  /** The next run was started by itself, to carry this one on. */
  wasRestarted: boolean;
}

export interface Runs {
  last: LogDigest[];
  /** Newest first. */
  earlier: EarlierRun[];
}

/** Not a date, a clock after one, or a round size. */
const JOB_NUMBER = /(?<!\d|\d{4}[-_T.])(?!20\d\d[01]\d[0-3]\d)[1-9]\d{5,8}(?!\d)(?<!000)/;

/** No other job writes to a file that has a job's number in its name. */
const isOfOneJob = ({ file }: LogDigest): boolean => JOB_NUMBER.test(file.slice(file.lastIndexOf('/') + 1));

/** Several boundaries may mark one cut. A part with no ending of its own is joined to the next. */
function cutsOf(log: LogDigest): Cut[] {
  const endings = [
    ...log.events.filter(({ role, tentative, chore }) => role !== 'noise' && !tentative && !chore),
    ...log.landmarks.filter(({ marks }) => marks !== 'opening' && marks !== 'repeat' && marks !== 'start'),
  ].map((each) => lineIn(log, each));
  if (endings.length === 0) return [];
  // A loop's items begin alike, count from the start and die one after another, as runs do.
  const headings = loopIn(log)?.map(({ heading }) => lineIn(log, heading)) ?? [];
  const isInLoop = ({ line }: Cut): boolean =>
    line > (headings[0] ?? line) && line <= (headings.at(-1) ?? 0) + THRESHOLDS.adjacent;
  // But an item is announced before its program prints a banner.
  const isUnannounced = ({ line, isBanner }: Cut): boolean => {
    if (!isBanner) return false;
    const ending = Math.max(...endings.filter((each) => each < line));
    return !headings.some((each) => each > ending && each <= line + THRESHOLDS.adjacent);
  };
  const boundaries = BOUNDARIES.filter(({ isWeak }) => !(isWeak && isOfOneJob(log)));
  const cuts: Cut[] = [];
  for (const cut of boundaries.flatMap(({ cutsIn }) => cutsIn(log)).sort((a, b) => a.line - b.line)) {
    const last = cuts.at(-1);
    if ((!isInLoop(cut) || isUnannounced(cut)) && endings.some((line) => line >= (last?.line ?? 0) && line < cut.line))
      cuts.push(cut);
  }
  return cuts;
}

export function firstLineOfLastRun(log: LogDigest): number {
  return cutsOf(log).at(-1)?.line ?? 1;
}

const attemptOf = ({ file }: LogDigest): number => Number(/(?:^|\/)attempt_(\d+)\//.exec(file)?.[1] ?? Number.NaN);

export function splitRuns(all: readonly LogDigest[]): Runs {
  const logs = joinRotated(all);
  const lastAttempt = logs.reduce((most, log) => Math.max(most, attemptOf(log) || 0), 0);
  const isEarlier = (log: LogDigest): boolean => attemptOf(log) < lastAttempt;
  const attempts = [...groupBy(logs.filter(isEarlier), attemptOf)]
    .sort(([a], [b]) => b - a)
    .map(([attempt, own]) => ({ label: `attempt ${attempt}`, logs: own, wasRestarted: true }));
  const earlier: EarlierRun[] = [];
  const last = logs
    .filter((log) => !isEarlier(log))
    .map((log) => {
      const cuts = cutsOf(log);
      // The logs of many ranks hold the same runs.
      if (earlier.length === 0)
        earlier.push(...cuts.map((cut, index) => runBefore(log, cuts[index - 1], cut)).reverse());
      const cut = cuts.at(-1);
      return cut ? sliceOf(log, cut, logEnd(log)) : log;
    });
  return { last, earlier: [...earlier, ...attempts] };
}

function runBefore(log: LogDigest, from: Place = { line: 1, output: 0 }, to: Cut): EarlierRun {
  const label = log.offsets ? `an earlier run in ${log.file}` : `${log.file}, lines ${from.line}-${to.line - 1}`;
  return { label, logs: [sliceOf(log, from, to)], wasRestarted: to.isRestart === true };
}
