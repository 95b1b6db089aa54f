import { hasEnded, isWaiting, type Job } from '../job.js';
import { type Condition, conditionsOf, dependencyOf } from '../records/dependencies.js';
import { waitReason } from '../rules/wait-reasons.js';
import type { JobEvidence } from './findings.js';
import { neverStarted } from './steps.js';

/** A job that is waited for, with its record if there is one. */
export interface Link {
  id: string;
  job?: Job;
}

/** Slurm itself cancels a job whose dependency fails, where the site or `--kill-on-invalid-dep` says so. */
const wasDropped = (job: Job): boolean =>
  job.state === 'CANCELLED' && !Number(job.cancelledBy) && neverStarted(job) && /^Dependency/.test(job.reason ?? '');

export const awaitedBy = ({ job, script }: Pick<JobEvidence, 'job' | 'script'>): Condition[] =>
  neverStarted(job) ? conditionsOf(dependencyOf(job, script)) : [];

/**
 * The jobs that keep this one from ever starting, nearest first: the last is the one to mend. Empty when the records
 * show that it is blocked but not by which job, and undefined when it is not blocked.
 */
export function blockingChain(
  evidence: Pick<JobEvidence, 'job' | 'script' | 'around'>,
  seen = new Set<Job>(),
): Link[] | undefined {
  const { job, script } = evidence;
  if (!neverStarted(job) || seen.has(job)) return undefined;
  seen.add(job);
  const conditions = awaitedBy(evidence);
  const chains = conditions.map((condition) => chainThrough(condition, evidence, seen));
  const needsOnlyOne = dependencyOf(job, script)?.includes('?');
  const chain = needsOnlyOne && chains.includes(undefined) ? undefined : chains.find(Boolean);
  if (chain || !(wasDropped(job) || /^DependencyNever/.test(job.reason ?? ''))) return chain;
  return conditions.length === 1 ? conditions.map(({ id }) => ({ id })) : [];
}

function chainThrough(
  { type, id, hasFailed }: Condition,
  { job, around }: Pick<JobEvidence, 'job' | 'around'>,
  seen: Set<Job>,
): Link[] | undefined {
  const isPaired = (other: Job): boolean => type !== 'aftercorr' || job.task === undefined || other.task === job.task;
  const awaited = around.jobs.filter((other) => [other.id, other.family].includes(id) && isPaired(other));
  const hasEndedBefore = (other: Job): boolean =>
    hasEnded(other) && (other.end ?? 0) <= (job.end ?? Number.POSITIVE_INFINITY);
  for (const other of awaited) {
    const endedBadly = /^after(?:ok|corr)$/.test(type) && hasEndedBefore(other) && other.state !== 'COMPLETED';
    if (!endedBadly && !isWaiting(other)) continue;
    const rest = blockingChain({ job: other, around }, seen);
    if (endedBadly || rest || waitReason(other.reason)?.prospect === 'never')
      return [{ id, job: other }, ...(rest ?? [])];
  }
  const endedTooWell =
    awaited.length > 0 && awaited.every((other) => hasEndedBefore(other) && other.state === 'COMPLETED');
  return hasFailed || (type === 'afternotok' && endedTooWell) ? [{ id, job: awaited[0] }] : undefined;
}
