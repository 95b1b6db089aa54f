import { recordEvent } from '../../../diagnosis/record-event.js';
import type { Observation } from '../../../model/event.js';
import { formatDuration, shellQuote } from '../../../model/format.js';
import type { NextStep } from '../../../model/report.js';
import { costOf } from '../../batch/resources.js';
import { isWaiting, type Job } from '../job.js';
import { type WaitReason, waitReason } from '../rules/wait-reasons.js';
import { type Case, type Findings, fact, formatTime } from './findings.js';
import { formatLimit, limitsOf } from './limits.js';
import { describeEnd } from './steps.js';

const PROSPECTS = {
  never: 'It can never start as it is.',
  held: 'It will not start until something is changed.',
  later: 'It can start without any change.',
};

function reasonOf({ reason, dependency, state }: Job): WaitReason | undefined {
  return waitReason(dependency?.includes('(failed)') ? 'DependencyNeverSatisfied' : reason, state);
}

/** What keeps a job from starting, or kept it until it was cancelled. An ordinary wait is no fault. */
export function obstacleEvent(job: Job): Observation | undefined {
  const reason = reasonOf(job);
  if (!reason?.category || (!isWaiting(job) && reason.prospect !== 'never')) return undefined;
  return recordEvent({ category: reason.category, summary: reason.meaning, citation: job.citation });
}

/** The ids in `afterok:48167(failed),afterany:48170_*`. */
export function awaitedJobs({ dependency }: Job): string[] {
  return [...new Set(dependency?.match(/(?<=:)\d+(?:_\d+)?/g))];
}

export function waitingFindings(found: Case): Findings {
  const { job } = found;
  const reason = reasonOf(job);
  const waits = isWaiting(job);
  const expected = waits && job.state === 'PENDING' && job.start !== undefined && job.start > (job.submit ?? 0);
  const waiting = fact(
    'Waiting',
    job.reason && `Slurm's reason is ${job.reason}.`,
    reason && !reason.category && reason.meaning,
    waits && reason && PROSPECTS[reason.prospect],
    expected && `Slurm expects it to start at ${formatTime(job.start ?? 0)}.`,
  );
  return {
    facts: [waiting, dependencyFact(found), timeFact(found)],
    next: nextStep(found, reason),
  };
}

function dependencyFact({ job, around }: Case): ReturnType<typeof fact> {
  const awaited = awaitedJobs(job).flatMap((id) => around.jobs.find((other) => other.id === id) ?? []);
  const fates = awaited.map(
    (other) => `Job ${other.id}${other.name ? ` (${other.name})` : ''} is ${describeEnd(other)}.`,
  );
  return fact('Dependency', job.dependency && `${job.dependency}.`, ...fates.slice(0, 3));
}

function timeFact({ job, around }: Case): ReturnType<typeof fact> {
  if (!/Time|Wall/.test(job.reason ?? '') || job.reason === 'BeginTime' || !job.timeLimitSeconds) return undefined;
  const most = job.reason === 'PartitionTimeLimit' ? limitsOf(job, around).maxSeconds : undefined;
  const allows = most === undefined ? '' : `; ${job.partition} allows ${formatDuration(most)}`;
  return fact('Time', `It asks for ${formatDuration(job.timeLimitSeconds)}${allows}.`);
}

function nextStep({ job, around }: Case, reason: WaitReason | undefined): NextStep {
  const id = shellQuote(job.unstartedTasks ? job.family : job.id);
  const failed = job.dependency?.match(/\d+(?:_\d+)?(?=(?:_\*)?\(failed\))/)?.[0] ?? awaitedJobs(job)[0];
  if (reason?.category === 'job-dependency' && failed) {
    const then = isWaiting(job) ? `cancel this job (scancel ${id}) and submit both again` : 'submit both again';
    const action = `Find out why job ${failed} did not end as required, mend it, then ${then}.`;
    return {
      kind: 'check',
      action,
      command: `firstfault ${failed}`,
      expect: `The first fault of job ${failed}.`,
      cost: NO_COST,
    };
  }
  const { maxSeconds } = limitsOf(job, around);
  if (job.reason === 'PartitionTimeLimit' && maxSeconds !== undefined && isWaiting(job)) {
    return {
      kind: 'fix',
      action: `Lower its time limit to the ${formatDuration(maxSeconds)} that ${job.partition} allows, and resume from a checkpoint if that is too short.`,
      command: `scontrol update JobId=${id} TimeLimit=${formatLimit(maxSeconds)}`,
      expect: 'Its reason changes to Priority or Resources, or it starts.',
      cost: costOf(job, { seconds: maxSeconds }),
    };
  }
  if (!reason) {
    const action = job.reason
      ? `Look up ${job.reason} in \`man squeue\`, or ask support: firstfault does not know whether it clears by itself.`
      : 'Ask the controller why it waits: these records give no reason.';
    return {
      kind: 'check',
      action,
      command: `squeue --start -j ${id}`,
      expect: 'A start time shows that Slurm means to run it.',
      cost: NO_COST,
    };
  }
  const mustAct = reason.prospect !== 'later';
  return {
    kind: mustAct ? 'fix' : 'wait',
    action: reason.action ?? 'Wait, or ask for less time or fewer resources so that it fits a gap sooner.',
    command: reason.command?.(id) ?? `squeue --start -j ${id}`,
    expect: mustAct ? 'Its reason changes to Priority or Resources, or it starts.' : 'It starts by itself.',
    cost: NO_COST,
  };
}

const NO_COST = 'No compute time.';
