import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Driver } from '../../platform.js';
import { lastAttempt, type Shard } from '../diagnosis/calls.js';
import { abortedRun, quotaRun, waitingRun } from '../diagnosis/halts.js';
import { isAborted, parseBatchJobId } from '../workflow.js';
import { AttemptReader } from './attempt-reader.js';
import type { OpenWorkflow } from './origin.js';

/** Batch gives most jobs a VM within a few minutes. */
const LONG_WAIT_MS = 30 * 60_000;
const MOST_JOBS_ASKED = 3;

/** An unknown start may have been long ago. */
export function isLongAgo(time: string | undefined, { context }: Driver): boolean {
  return !(Date.parse(time ?? '') > (context.collectedAt?.getTime() ?? Date.now()) - LONG_WAIT_MS);
}

/** Why a workflow in which nothing failed is not getting on. */
export async function diagnoseHalt(
  opened: OpenWorkflow,
  shards: readonly Shard[],
  driver: Driver,
): Promise<Analysis | undefined> {
  const { context } = driver;
  const { workflow, file, ending } = opened;
  if (isAborted(workflow.status)) return driver.diagnose(abortedRun(file, workflow, ending));
  const running = shards.filter(({ status }) => status === 'Running');
  const hasVm = (shard: Shard): boolean => lastAttempt(shard).backendStatus === 'Running';
  const slow = running
    .filter((shard) => parseBatchJobId(lastAttempt(shard).jobId) && isLongAgo(lastAttempt(shard).start, driver))
    .sort((a, b) => Number(hasVm(a)) - Number(hasVm(b)));
  const reader = new AttemptReader(context, opened);
  const now = context.collectedAt?.getTime() ?? Date.now();
  for (const shard of slow.slice(0, MOST_JOBS_ASKED)) {
    const batch = await reader.batchJob(lastAttempt(shard).jobId ?? '', []);
    const outcome = running.some((other) => other !== shard && hasVm(other)) ? 'running' : 'pending';
    context.identify('project', parseBatchJobId(lastAttempt(shard).jobId)?.project);
    const run = batch && waitingRun(shard, batch, now, outcome, context.rulebook);
    if (run) return driver.diagnose(run);
  }
  const run = quotaRun(file, running);
  return run && driver.diagnose(run);
}
