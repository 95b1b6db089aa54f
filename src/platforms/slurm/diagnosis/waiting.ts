import type { Observation } from '../../../model/event.js';
import { clip, formatDuration, plural, shellQuote, told } from '../../../model/format.js';
import { recordEvent } from '../../../model/record-event.js';
import type { Fact, NextStep } from '../../../model/report.js';
import { formatMoment } from '../../../model/time.js';
import { FACT } from '../../../model/vocabulary.js';
import { describeCost } from '../../batch/resources.js';
import { isWaiting } from '../job.js';
import { dependencyOf } from '../records/dependencies.js';
import { type WaitReason, waitReason } from '../rules/wait-reasons.js';
import { awaitedBy, blockingChain, type Link } from './chain.js';
import { type Case, type Findings, fact, type JobEvidence } from './findings.js';
import { formatLimit, limitsOf } from './limits.js';
import { describeEnd } from './steps.js';

const MOST_FATES = 3;
const NO_COST = 'No compute time.';
const PROSPECTS = {
  never: 'It can never start as it is.',
  held: 'It will not start until something is changed.',
  later: 'It can start without any change.',
  awaits: undefined,
};

function reasonOf(evidence: JobEvidence): WaitReason | undefined {
  const { reason, state } = evidence.job;
  return waitReason(blockingChain(evidence) ? 'DependencyNeverSatisfied' : reason, state);
}

/** What keeps a job from starting, or kept it until it was cancelled. An ordinary wait is no fault. */
export function obstacleEvent(evidence: JobEvidence): Observation | undefined {
  const { job } = evidence;
  const reason = reasonOf(evidence);
  if (!reason?.category || (!isWaiting(job) && reason.prospect !== 'never')) return undefined;
  return recordEvent({ category: reason.category, summary: reason.meaning, citation: job.citation });
}

export function waitingFindings(found: Case): Findings {
  const { job } = found;
  const reason = reasonOf(found);
  const waits = isWaiting(job);
  const expected =
    waits &&
    reason?.prospect !== 'never' &&
    job.state === 'PENDING' &&
    job.start !== undefined &&
    job.start > (job.submit ?? 0);
  const waiting = fact(
    'Waiting',
    job.reason && `Slurm's reason is ${job.reason}.`,
    reason && !reason.category && reason.meaning,
    waits && reason && PROSPECTS[reason.prospect],
    expected && `Slurm expects it to start at ${formatMoment(job.start ?? 0)}.`,
  );
  return {
    facts: [waiting, dependencyFact(found), upstreamFact(found), timeFact(found)],
    next: mendChain(found, blockingChain(found) ?? []) ?? nextStep(found, reason),
  };
}

function dependencyFact(found: Case): Fact | undefined {
  const { job, script, around } = found;
  const chain = blockingChain(found);
  const links = chain ?? awaitedBy(found).map(({ id }) => ({ id, job: around.jobs.find((other) => other.id === id) }));
  const fates = links.flatMap(({ job: other }) => {
    if (!other) return [];
    const fate =
      chain && other !== chain.at(-1)?.job
        ? 'cannot start either'
        : `is ${isWaiting(other) ? told(other.state, other.reason && `(${other.reason})`).join(' ') : describeEnd(other)}`;
    return `Job ${other.id}${other.name ? ` (${other.name})` : ''} ${fate}.`;
  });
  const skipped = fates.length > MOST_FATES && chain && `Nor can ${plural(fates.length - 2, 'more job')} before it.`;
  const dependency = dependencyOf(job, script);
  return fact(
    'Dependency',
    dependency && `${dependency}.`,
    ...(skipped ? [fates[0], skipped, fates.at(-1)] : fates.slice(0, MOST_FATES)),
  );
}

function upstreamFact({ upstream }: Case): Fact | undefined {
  const { cause, subject } = upstream?.report ?? {};
  const [first] = cause?.evidence ?? [];
  if (!cause || cause.category === 'unknown') return undefined;
  return fact('Its fault', `${subject?.label}: ${cause.summary}`, !!first?.line && `(${first.file}:${first.line})`);
}

/** The job to mend is the first of the chain. What waits behind it must then be submitted again. */
function mendChain({ job, upstream }: Case, chain: readonly Link[]): NextStep | undefined {
  const root = chain.at(-1);
  if (!root) return undefined;
  const stuck = [...chain.slice(0, -1).map((link) => link.job), job].flatMap((each) =>
    each && isWaiting(each) ? each.family : [],
  );
  const cancel = stuck.length > 0 ? `cancel what waits behind it (scancel ${clip(stuck.join(' '), 100)}) and ` : '';
  const then = `${cancel}submit ${chain.length > 1 ? 'the chain' : 'both'} again.`;
  if (root.job?.state === 'COMPLETED') {
    const action = `Job ${root.id} completed, and only its failure would have started what depends on it.${isWaiting(job) ? ' Cancel this job.' : ''}`;
    return {
      kind: 'check',
      action,
      command: isWaiting(job) ? `scancel ${job.family}` : undefined,
      expect: 'Nothing is left to run.',
      cost: NO_COST,
    };
  }
  const own = upstream?.report.cause?.category === 'unknown' ? undefined : upstream?.report.next;
  const isStuck = root.job !== undefined && isWaiting(root.job);
  if (own) return { ...own, action: `For job ${root.id}: ${own.action}${isStuck ? '' : ` Then ${then}`}` };
  const action = `Find out why job ${root.id} did not end as required, mend it, then ${then}`;
  return {
    kind: 'check',
    action,
    command: `firstfault ${root.id}`,
    expect: `The first fault of job ${root.id}.`,
    cost: NO_COST,
  };
}

function timeFact({ job, around }: Case): Fact | undefined {
  if (!/Time|Wall/.test(job.reason ?? '') || job.reason === 'BeginTime' || !job.timeLimitSeconds) return undefined;
  const most = job.reason === 'PartitionTimeLimit' ? limitsOf(job, around).maxSeconds : undefined;
  const allows = most === undefined ? '' : `; ${job.partition} allows ${formatDuration(most)}`;
  return fact(FACT.time, `It asks for ${formatDuration(job.timeLimitSeconds)}${allows}.`);
}

function nextStep(found: Case, reason: WaitReason | undefined): NextStep {
  const { job, around } = found;
  const id = shellQuote(job.unstartedTasks ? job.family : job.id);
  const { maxSeconds } = limitsOf(job, around);
  if (job.reason === 'PartitionTimeLimit' && maxSeconds !== undefined && isWaiting(job)) {
    return {
      kind: 'fix',
      action: `Lower its time limit to the ${formatDuration(maxSeconds)} that ${job.partition} allows, and resume from a checkpoint if that is too short.`,
      command: `scontrol update JobId=${id} TimeLimit=${formatLimit(maxSeconds)}`,
      expect: 'Its reason changes to Priority or Resources, or it starts.',
      cost: describeCost(job, { seconds: maxSeconds }),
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
  if (reason.prospect === 'awaits' && job.name && /^singleton[^,?]*$/.test(dependencyOf(job, found.script) ?? '')) {
    return {
      kind: 'wait',
      action: `Wait for your earlier jobs named ${job.name} to end.`,
      command: `squeue --me --name=${shellQuote(job.name)}`,
      expect: 'This job starts after them, however they end.',
      cost: NO_COST,
    };
  }
  if (reason.prospect === 'awaits') {
    const [awaited] = awaitedBy(found);
    const action = `Wait for ${awaited ? `job ${awaited.id}` : 'the job that it depends on'}, or see how that is getting on.`;
    const command = awaited ? `firstfault ${awaited.id}` : `scontrol show job ${id}`;
    return {
      kind: 'wait',
      action,
      command,
      expect: 'This job starts only if that one ends as required.',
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
