// Tells apart the runs that were appended to one file, or that lie in attempts' folders.
import { groupBy } from '../model/collections.js';
import type { Landmark, LogDigest, Observation, ProgressMark } from '../model/event.js';
import { secondsBetween } from '../model/time.js';
import { loopIn } from './loops.js';
import { isDeath } from './sighting.js';
import { joinRotated, sliceOf } from './slices.js';
import { THRESHOLDS } from './thresholds.js';
import {
  between,
  endOf,
  finishOf,
  isBeyondBuffer,
  lineIn,
  logEnd,
  marksBefore,
  type Place,
  startOf,
  stepsIn,
} from './work.js';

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

interface Cut extends Place {
  isRestart?: boolean;
}

/** A way to see that another run begins. */
export interface Boundary {
  name: string;
  cutsIn(log: LogDigest): Cut[];
}

const marked = (log: LogDigest, kind: Landmark['marks']): Cut[] =>
  log.landmarks.filter(({ marks }) => marks === kind).map((each) => startOf(log, each));

export const BOUNDARIES: Boundary[] = [
  { name: 'opening', cutsIn: (log) => marked(log, 'opening') },
  {
    name: 'report',
    cutsIn: (log) =>
      log.landmarks
        .filter(({ marks }) => marks === 'end')
        .map((end) => ({ line: lineIn(log, end) + 1, output: end.outputBefore }))
        .filter((cut) => log.output - cut.output > THRESHOLDS.adjacent + 1 || log.events.some(isAfter(log, cut))),
  },
  // A loop's items may also begin alike.
  { name: 'repeated-opening', cutsIn: (log) => (loopIn(log) ? [] : marked(log, 'repeat')) },
  { name: 'counter-starts-again', cutsIn: (log) => afterDeaths(log, counterStartsAgain) },
  { name: 'jump-in-time', cutsIn: (log) => afterDeaths(log, jumpInTime) },
  { name: 'life-after-ruling', cutsIn: (log) => afterDeaths(log, lifeAfterRuling) },
];

const isAfter =
  (log: LogDigest, { line }: Place) =>
  (event: Observation): boolean =>
    event.role === 'start' && lineIn(log, event) >= line;

type Sequel = (log: LogDigest, death: Observation, from: Place, to: Place) => Cut | undefined;

/** Looks at what lies between each death and the next. */
function afterDeaths(log: LogDigest, sequel: Sequel): Cut[] {
  const deaths = log.events.filter(isDeath);
  let from: Place = { line: 0, output: 0 };
  let gravest: Observation | undefined;
  return deaths.flatMap((death, index) => {
    const next = deaths[index + 1];
    if (endOf(log, death).line >= from.line) from = endOf(log, death);
    const to = next ? startOf(log, next) : logEnd(log);
    gravest = gravest && endsJob(gravest) ? gravest : { ...death, time: death.time ?? gravest?.time };
    if (to.output - from.output < 2) return [];
    const cut = sequel(log, gravest, from, to);
    gravest = undefined;
    return cut ?? [];
  });
}

/** A scheduler's ruling on the whole job. One on memory may have ended only a step. */
function endsJob({ force, witness, category, role }: Observation): boolean {
  return (
    role === 'start' &&
    (force === 'verdict' ? category !== 'host-oom' : witness === 'scheduler' && category === 'cancelled')
  );
}

const justAfter = ({ line, output }: Place, isRestart?: boolean): Cut => ({ line: line + 1, output, isRestart });

/** It goes back, and then on. Other ranks' buffers may do that too, but do not get past where it was. */
function counterStartsAgain(log: LogDigest, death: Observation, from: Place, to: Place): Cut | undefined {
  const before = marksBefore(log, from.line);
  const later = between(log, log.progress, from.line, to.line);
  const first = later.find(({ shape, step }) => step !== undefined && before.has(shape));
  const reached = before.get(first?.shape ?? '')?.step;
  if (!first || reached === undefined || (first.step as number) > reached) return undefined;
  const again = later.filter(({ shape }) => shape === first.shape);
  const gotOn = again.some(({ step = 0 }) => step > reached + 1) || isBeyondBuffer(log, death, again);
  return gotOn && stepsIn(again) >= 2 && !loopIn(log) ? justAfter(from, true) : undefined;
}

function jumpInTime(log: LogDigest, death: Observation, from: Place, to: Place): Cut | undefined {
  const hasTime = ({ time }: ProgressMark): boolean => time !== undefined;
  const then = death.time ?? between(log, log.progress, -1, from.line).findLast(hasTime)?.time;
  const isLast = to.line === Number.POSITIVE_INFINITY;
  const now = between(log, log.progress, from.line, to.line).find(hasTime)?.time ?? (isLast ? log.lastTime : undefined);
  if (then === undefined || now === undefined) return undefined;
  const limit = endsJob(death) ? THRESHOLDS.graceSeconds : THRESHOLDS.otherDaySeconds;
  return secondsBetween(then, now) > limit ? justAfter(from) : undefined;
}

/** A job that was ended cannot finish, nor be ended again under another number. */
function lifeAfterRuling(log: LogDigest, death: Observation, from: Place, to: Place): Cut | undefined {
  if (!endsJob(death)) return undefined;
  const jobOf = ({ captures }: Observation): string | undefined => captures.job?.split('.')[0];
  const isOtherJob = (event: Observation): boolean =>
    lineIn(log, event) > from.line && jobOf(event) !== undefined && jobOf(event) !== (jobOf(death) ?? jobOf(event));
  const finish = finishOf(log);
  const hasFinished = finish?.isEarned && stepsIn(between(log, log.progress, from.line, lineIn(log, finish))) >= 2;
  const hasDiedAgain = log.events.some(
    (event) =>
      lineIn(log, event) === to.line && event.role === 'start' && event.force === 'fatal' && !event.fromCommand,
  );
  return hasFinished || (hasDiedAgain && to.output - from.output > THRESHOLDS.adjacent) || log.events.some(isOtherJob)
    ? justAfter(from)
    : undefined;
}

/** Several boundaries may mark one cut. A part with no ending of its own is joined to the next. */
function cutsOf(log: LogDigest): Cut[] {
  const endings = [
    ...log.events.filter(({ role, tentative, chore }) => role !== 'noise' && !tentative && !chore),
    ...log.landmarks.filter(({ marks }) => marks !== 'opening' && marks !== 'repeat' && marks !== 'start'),
  ].map((each) => lineIn(log, each));
  if (endings.length === 0) return [];
  const cuts: Cut[] = [];
  for (const cut of BOUNDARIES.flatMap(({ cutsIn }) => cutsIn(log)).sort((a, b) => a.line - b.line)) {
    const last = cuts.at(-1);
    const hasWork = cut.output - (last?.output ?? Number.NEGATIVE_INFINITY) > 0;
    if (hasWork && endings.some((line) => line >= (last?.line ?? 0) && line < cut.line)) cuts.push(cut);
  }
  return cuts;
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
