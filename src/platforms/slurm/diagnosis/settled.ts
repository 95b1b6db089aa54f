import { groupBy, sum } from '../../../model/collections.js';
import type { LogDigest, Observation } from '../../../model/event.js';
import { clip } from '../../../model/format.js';
import type { Clue } from '../../../model/report.js';
import type { Job } from '../job.js';
import { isSharedLog } from '../records/log-names.js';
import { isBanner } from './clock.js';
import type { JobEvidence } from './findings.js';
import { deadSteps, hasFailed, mayBeRedone } from './steps.js';

/** srun and the dying processes have their say within this many lines of a banner. */
const LAST_WORDS_LINES = 20;
const KILLS = /^[^#\n]*\b(?:p?kill|killall|scancel)\b/m;
const ENDED_BY_SIGNAL = /(?:\d |: )(?:Killed|Terminated)\b/;

/** Given a log, says why an event in it has no bearing on the job's fate. */
type Excuse = (log: LogDigest, evidence: JobEvidence) => (event: Observation) => string | false;

const lineOf = ({ lastLine, citation }: Observation): number => lastLine ?? citation.line ?? 0;

/** With `--open-mode=append` a log holds every attempt. What ended an earlier one says nothing of the last. */
const earlierAttempt: Excuse = (log, { job }) => {
  const banner = log.events.findLast((event) => endedAnAttempt(event, job));
  return (event) => {
    const lastWords = event.role === 'follow' && event.witness !== 'application' ? LAST_WORDS_LINES : 0;
    return banner !== undefined && lineOf(event) <= lineOf(banner) + lastWords && 'it belongs to an earlier attempt';
  };
};

function endedAnAttempt(event: Observation, { start, earlier, restarts, state }: Job): boolean {
  if (!isBanner(event) || start === undefined || (event.time ?? start) >= start) return false;
  if (earlier.length > 0 || restarts || state === 'COMPLETED') return true;
  // Without `--duplicates` the records show no earlier attempt, but the banner does.
  const isRequeue = event.category === 'preempted' || event.category === 'node-failure';
  return isRequeue && !/PREEMPTED|NODE_FAIL|REQUEUED|CANCELLED/.test(state);
}

/** A script that stops its own monitor or server leaves the same lines as a kill from outside. */
const tidyingUp: Excuse = (_, { job, script }) => {
  const isSound = job.state === 'COMPLETED' && deadSteps(job).length === 0;
  const hasStoppedStep = job.steps.some(({ state }) => state === 'CANCELLED');
  const kills = isSound && KILLS.test(script?.text ?? '');
  return ({ rule, role, citation }) => {
    if (kills && ENDED_BY_SIGNAL.test(citation.text))
      return 'the script stops processes of its own, and the job completed';
    const isTeardown =
      rule === 'slurm/srun-signalled' || (role === 'follow' && /^slurm\/(?:step-|task-signal)/.test(rule ?? ''));
    return isSound && (kills || hasStoppedStep) && isTeardown && 'the script stopped that step, and the job completed';
  };
};

/** The log announces a retry, and accounting shows that the step then completed. */
const retriedStep: Excuse = (log, { job }) => {
  const dead = deadSteps(job);
  const exits = log.events.filter(({ rule }) => rule === 'slurm/task-exit');
  const isMadeGood =
    dead.every((step) => mayBeRedone(step, job)) && exits.every(({ handled }) => handled === 'retried');
  const last = dead.length > 0 && isMadeGood ? exits.at(-1) : undefined;
  return (event) =>
    last !== undefined &&
    event.force !== 'verdict' &&
    lineOf(event) <= lineOf(last) &&
    'the step was retried, and completed';
};

/** One task's error would otherwise fail every task that writes to the same file. */
const anothersTask: Excuse = (log, { job, script }) => {
  const isExcused =
    job.state === 'COMPLETED' && log.events.length > 0 && !hasFailed(job) && isSharedLog(log.file, job, script);
  return () =>
    isExcused && "all of the array's tasks write to this log, so it may be another's; put %a in --output to tell";
};

/** Sets aside the alarming lines that the records account for. */
export function setAside(evidence: JobEvidence): { logs: LogDigest[]; ruledOut: Clue[] } {
  const excused: { event: Observation; why: string }[] = [];
  const logs = evidence.logs.map((log) => {
    const excuses = [earlierAttempt, tidyingUp, retriedStep, anothersTask].map((excuse) => excuse(log, evidence));
    const events = log.events.filter((event) => {
      const why = excuses.map((excuse) => excuse(event)).find(Boolean);
      if (why) excused.push({ event, why });
      return !why;
    });
    return events.length === log.events.length ? log : { ...log, events };
  });
  const ruledOut = [...groupBy(excused, ({ why }) => why)].flatMap(([why, same]) => {
    const { event } = same.find((each) => each.event.role === 'start') ?? same[0] ?? {};
    const count = sum(same.map((each) => (each.event.signature === event?.signature ? each.event.count : 0)));
    return event
      ? [{ summary: `${clip(event.message, 120)}: ${why}`, count, ranks: [], evidence: event.citation }]
      : [];
  });
  return { logs, ruledOut };
}
