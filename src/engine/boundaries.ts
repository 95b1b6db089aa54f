import type { Landmark, LogDigest, Observation, TimedCitation } from '../model/event.js';
import { secondsBetween } from '../model/time.js';
import { isDeath } from './sighting.js';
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

export interface Cut extends Place {
  isRestart?: boolean;
  /** The log's first lines come again here. */
  isBanner?: boolean;
}

/** A way to see that another run begins. */
export interface Boundary {
  name: string;
  /** One script that runs a program several times shows it too. */
  isWeak?: true;
  cutsIn(log: LogDigest): Cut[];
}

const marked = (log: LogDigest, kind: Landmark['marks']): Cut[] =>
  log.landmarks.filter(({ marks }) => marks === kind).map((each) => startOf(log, each));

export const BOUNDARIES: Boundary[] = [
  { name: 'opening', cutsIn: (log) => marked(log, 'opening') },
  {
    name: 'report',
    // The last report is on the last run.
    cutsIn: (log) =>
      marked(log, 'end')
        .slice(0, -1)
        .map((end) => justAfter(end)),
  },
  {
    name: 'repeated-opening',
    isWeak: true,
    cutsIn: (log) => marked(log, 'repeat').map((cut) => ({ ...cut, isBanner: true })),
  },
  { name: 'work-after-closing', cutsIn: workAfterClosing },
  { name: 'program-runs-again', cutsIn: programRunsAgain },
  { name: 'counter-starts-again', cutsIn: (log) => afterDeaths(log, counterStartsAgain) },
  { name: 'jump-in-time', cutsIn: (log) => afterDeaths(log, jumpInTime) },
  { name: 'life-after-ruling', cutsIn: (log) => afterDeaths(log, lifeAfterRuling) },
];

/** A script says that its job has ended only once. A site's footer may follow, but no work and no failure. */
function workAfterClosing(log: LogDigest): Cut[] {
  const closings = [...marked(log, 'closing'), ...marked(log, 'end')].sort((a, b) => a.line - b.line);
  const isOfWork = (event: Observation): boolean =>
    event.role !== 'noise' &&
    !event.tentative &&
    !event.chore &&
    event.force !== 'omen' &&
    !(event.force === 'verdict' && event.category === 'host-oom');
  return closings.flatMap((closing, index) => {
    const next = closings[index + 1]?.line;
    const events = between(log, log.events, closing.line, next).filter(isOfWork);
    // What the scheduler says of the job may come after the script's last word.
    const hasFailed = events.some(
      (event) => event.witness !== 'scheduler' || (event.outputBefore ?? 0) - closing.output > THRESHOLDS.adjacent,
    );
    const hasFinished = between(log, log.landmarks, closing.line, next).some(
      ({ marks }) => marks === 'finish' || marks === 'claim',
    );
    return hasFailed || hasFinished || stepsIn(between(log, log.progress, closing.line, next)) >= 2
      ? justAfter(closing)
      : [];
  });
}

/** One process cannot die twice, so a second exception that nothing caught in the same script is another run's. */
function programRunsAgain(log: LogDigest): Cut[] {
  const uncaught = log.events.filter(
    ({ role, force, frames: [entry] }) =>
      role === 'start' && force === 'fatal' && entry?.line && !entry.file.startsWith('<'),
  );
  if (uncaught.length < 2) return [];
  const isLauncher = ({ witness, rule, isHearsay }: Observation): boolean =>
    witness !== 'application' && rule !== undefined && !isHearsay;
  const hasPeers = log.ranks.length > 1 || log.events.some(isLauncher);
  return uncaught.flatMap((second, index) => {
    const first = uncaught[index - 1];
    if (!first || first.frames[0]?.file !== second.frames[0]?.file || endOf(log, first).line > lineIn(log, second))
      return [];
    if (first.signature === second.signature || (hasPeers && first.rule && first.rule === second.rule)) return [];
    const since = between(log, log.events, lineIn(log, first), lineIn(log, second)).filter(isDeath);
    const isOneRank = log.ranks.length === 1 && first.rank === second.rank;
    const isOver =
      !hasPeers || isOneRank || between(log, log.exits, lineIn(log, first), lineIn(log, second)).length > 0;
    if (!isOver) return [];
    const last = Math.max(
      ...[first, ...since].map((event) => endOf(log, event).line),
      ...between(log, log.exits, 0, lineIn(log, second)).map((exit) => lineIn(log, exit)),
    );
    return last < lineIn(log, second)
      ? justAfter({ line: last, output: since.at(-1)?.outputBefore ?? first.outputBefore ?? 0 })
      : [];
  });
}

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

/** The next to die is another rank, and no launcher has spoken in between. Each may count its own work. */
function isOutlivedByPeer(log: LogDigest, { rank }: Observation, from: Place, to: Place): boolean {
  const next = log.events.find((event) => lineIn(log, event) === to.line)?.rank;
  const hasExited = between(log, log.exits, from.line, to.line).length > 0;
  return rank !== undefined && next !== undefined && next !== rank && !hasExited;
}

/** It goes back, and then on. Other ranks' buffers may do that too, but do not get past where it was. */
function counterStartsAgain(log: LogDigest, death: Observation, from: Place, to: Place): Cut | undefined {
  if (isOutlivedByPeer(log, death, from, to)) return undefined;
  const before = marksBefore(log, from.line);
  const later = between(log, log.progress, from.line, to.line);
  const first = later.find(({ shape, step }) => step !== undefined && before.has(shape));
  const reached = before.get(first?.shape ?? '')?.step;
  if (!first || reached === undefined || (first.step as number) > reached) return undefined;
  const again = later.filter(({ shape }) => shape === first.shape);
  const gotOn = again.some(({ step = 0 }) => step > reached + 1) || isBeyondBuffer(log, death, again);
  return gotOn && stepsIn(again) >= 2 ? justAfter(from, true) : undefined;
}

function jumpInTime(log: LogDigest, death: Observation, from: Place, to: Place): Cut | undefined {
  const hasTime = ({ time }: TimedCitation): boolean => time !== undefined;
  const then = death.time ?? between(log, log.progress, -1, from.line).findLast(hasTime)?.time;
  const now = between(log, [...log.progress, ...log.lastActivity.slice(-1)], from.line, to.line).find(hasTime)?.time;
  if (then === undefined || now === undefined) return undefined;
  // A few lines on another clock, such as a launcher's, are no run.
  if (
    !endsJob(death) &&
    stepsIn(between(log, log.progress, from.line, to.line)) < 2 &&
    to.output - from.output <= THRESHOLDS.nearby
  )
    return undefined;
  const limit = endsJob(death) ? THRESHOLDS.graceSeconds : THRESHOLDS.otherDaySeconds;
  return secondsBetween(then, now) > limit ? justAfter(from) : undefined;
}

/** A job that was ended cannot work on or finish, nor be ended again under another number. */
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
  const later = between(log, log.progress, from.line, to.line);
  const hasWorked = stepsIn(later) >= 2 && isBeyondBuffer(log, death, later);
  return hasFinished ||
    hasWorked ||
    (hasDiedAgain && to.output - from.output > THRESHOLDS.adjacent) ||
    log.events.some(isOtherJob)
    ? justAfter(from)
    : undefined;
}
