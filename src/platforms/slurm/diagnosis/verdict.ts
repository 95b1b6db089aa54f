import type { Observation } from '../../../model/event.js';
import { exitNotice, failureNotice, recordEvent } from '../../../model/record-event.js';
import type { Verdict } from '../../../model/unit.js';
import type { Outcome } from '../../../model/vocabulary.js';
import { earlyReader } from '../../../shell/mistakes.js';
import type { Ruling } from '../../batch/job.js';
import { isActive, isWaiting, type Job, type Step } from '../job.js';
import { commandsOf } from '../records/commands.js';
import { clockShift, endOf } from './clock.js';
import type { JobEvidence } from './findings.js';
import { describeCancellation, nodeRuling } from './interruptions.js';
import { launchEvent } from './paths.js';
import {
  deadSteps,
  failedToLaunch,
  hasBadExit,
  hasFailed,
  mayBeRedone,
  neverStarted,
  ranOutOfMemory,
} from './steps.js';
import { obstacleEvent } from './waiting.js';
import { diedOfTimeWarning } from './warning-signal.js';

const memoryRuling = (subject: string): Ruling => ({
  category: 'host-oom',
  summary: `${subject} went over its memory limit, and the kernel killed a process in it.`,
});

export const RULINGS: Record<string, Ruling> = {
  OUT_OF_MEMORY: memoryRuling('The job'),
  TIMEOUT: { category: 'time-limit', summary: 'Slurm ended the job at its time limit.' },
  DEADLINE: {
    category: 'time-limit',
    summary: 'Slurm ended the job because it could not finish before its --deadline.',
  },
  NODE_FAIL: { category: 'node-failure', summary: 'Slurm ended the job because one of its nodes failed.' },
  BOOT_FAIL: { category: 'node-failure', summary: 'A node of the job did not boot.' },
  PREEMPTED: { category: 'preempted', summary: 'Slurm took the nodes for a job of higher priority.' },
  REQUEUED: { category: 'preempted', summary: 'Slurm stopped this attempt and put the job back in the queue.' },
  CANCELLED: { category: 'cancelled', summary: 'The job was cancelled.' },
};

const TIME_WARNING: Ruling = {
  category: 'time-limit',
  summary: 'The job died of the signal that --signal sends ahead of the time limit, which it does not handle.',
};

/** What Slurm's records say became of a job, on the clock of its logs. */
export function verdictOf(evidence: JobEvidence): Verdict {
  const { job, logs } = evidence;
  const shift = clockShift(job, logs);
  const shifted = (time: number | undefined): number | undefined => time && time + shift;
  const dead = deadSteps(job).filter((step) => logs.length === 0 || !mayBeRedone(step, job));
  const events = eventsOf(evidence, dead).map((event) => ({ ...event, time: shifted(event.time) }));
  const span = neverStarted(job) ? {} : { startTime: shifted(job.start), endTime: shifted(endOf(job)) };
  return { outcome: outcomeOf(job, dead), events, watchesMemory: true, ...span };
}

function outcomeOf(job: Job, dead: readonly Step[]): Outcome {
  if (isWaiting(job)) return 'pending';
  if (isActive(job)) return 'running';
  if (dead.length > 0 || hasFailed({ ...job, steps: [] })) return 'failed';
  return job.state === 'COMPLETED' ? 'succeeded' : 'unknown';
}

function eventsOf(evidence: JobEvidence, dead: readonly Step[]): Observation[] {
  const { job } = evidence;
  const obstacle = neverStarted(job) || isWaiting(job) ? obstacleEvent(evidence) : undefined;
  if (obstacle) return [obstacle];
  if (failedToLaunch(job)) return [launchEvent(evidence)];
  const ofSteps = dead.filter(
    (step) => step.step !== 'batch' || ranOutOfMemory(step) || (job.state !== 'FAILED' && !hasBadExit(job)),
  );
  const events = ofSteps.map(stepEvent);
  const repeatsStep = ranOutOfMemory(job) && dead.some(ranOutOfMemory);
  const ending = repeatsStep ? undefined : jobEvent(evidence);
  return ending ? [...events, ending] : events;
}

function stepEvent(step: Step): Observation {
  const place = { unit: `step ${step.id}`, time: step.end, citation: step.citation };
  if (ranOutOfMemory(step)) return recordEvent({ ...place, ...memoryRuling(`Step ${step.id}`) });
  if (step.state === 'TIMEOUT') {
    return recordEvent({ ...place, category: 'time-limit', summary: `Step ${step.id} reached its time limit.` });
  }
  const ruling = step.state === 'NODE_FAIL' && RULINGS.NODE_FAIL;
  return ruling ? recordEvent({ ...place, ...ruling }) : exitNotice(`Step ${step.id}`, step.exit, place);
}

function jobEvent(evidence: JobEvidence): Observation | undefined {
  const { job, logs } = evidence;
  const place = { time: job.end, citation: job.citation };
  const ruling = diedOfTimeWarning(evidence)
    ? TIME_WARNING
    : RULINGS[ranOutOfMemory(job) ? 'OUT_OF_MEMORY' : job.state];
  if (!ruling)
    return job.state === 'FAILED' || hasBadExit(job) ? exitNotice('The job', unfolded(evidence), place) : undefined;
  const { category, summary } = ruling;
  // Slurm also cancels and requeues for reasons of its own, which only the log names.
  const isExplained =
    (job.state === 'REQUEUED' || (job.state === 'CANCELLED' && !Number(job.cancelledBy))) &&
    logs.some((log) => log.events.some(({ force, witness }) => force === 'verdict' && witness === 'scheduler'));
  if (isExplained) return failureNotice(summary, place);
  const own =
    category === 'node-failure' ? nodeRuling(evidence) : { summary: describeCancellation(evidence) ?? summary };
  return { ...recordEvent({ ...place, ...ruling }), ...own };
}

/** sacct's 13 is a shell's 141, for SIGPIPE, if the script has a pipeline that brings that about. */
function unfolded({ job, script }: JobEvidence): Job['exit'] {
  const { exit } = job;
  const isPipe = exit?.code === 13 && !exit.isExact && earlyReader(commandsOf(job, script));
  return isPipe ? { ...exit, code: 141 } : exit;
}
