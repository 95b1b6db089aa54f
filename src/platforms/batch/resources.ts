import { sum } from '../../model/collections.js';
import { costOf } from '../../model/cost.js';
import { formatBytes, formatDuration, MEBIBYTE, plural, told } from '../../model/format.js';
import type { Price } from '../../model/report.js';
import type { Hours } from '../../model/sweep.js';
import type { BatchJob } from './job.js';

const COSTLY_CORE_HOURS = 24;

/** How a rerun differs from the job. */
export interface Sizing {
  seconds?: number;
  bytesPerNode?: number;
  nodes?: number;
  /** Array tasks. */
  count?: number;
}

/** The limit that the kernel enforces, whichever way it was asked for. */
export function memoryPerNode({ memory, cpus, nodeCount = 1 }: BatchJob): number | undefined {
  if (memory?.per === 'cpu') return cpus && (memory.bytes * cpus) / nodeCount;
  return memory?.per === 'job' ? memory.bytes / nodeCount : memory?.bytes;
}

export function roundUpMemory(bytes: number): number {
  const unit = bytes >= 4096 * MEBIBYTE ? 1024 * MEBIBYTE : 10 * MEBIBYTE;
  return bytes % (1024 * MEBIBYTE) === 0 ? bytes : Math.ceil(bytes / unit) * unit;
}

export function roundUpTime(seconds: number): number {
  const unit = seconds > 6 * 3600 ? 3600 : seconds > 3600 ? 900 : seconds > 600 ? 300 : 60;
  return Math.ceil(seconds / unit) * unit;
}

/** Steps vary, and the last ones often save or evaluate. */
export const MARGIN = 1.25;

/** A limit in which a job that ran out of time can finish: double, where its pace is unknown. */
export function timeWanted({ timeLimitSeconds }: BatchJob, ran: number, remainingSeconds: number | undefined): number {
  if (remainingSeconds === undefined) return roundUpTime(2 * (timeLimitSeconds ?? ran));
  return roundUpTime(MARGIN * Math.max(ran + remainingSeconds, timeLimitSeconds ?? 0));
}

/** A limit long enough to reach the point where the job failed, if that is well under the job's own. */
export function timeToFail({ elapsedSeconds, timeLimitSeconds }: BatchJob): number | undefined {
  if (elapsedSeconds === undefined || timeLimitSeconds === undefined) return undefined;
  const seconds = roundUpTime(Math.max(300, 2 * elapsedSeconds));
  return seconds <= timeLimitSeconds / 2 ? seconds : undefined;
}

/** `4 core-hours and 1 GPU-hour`, rounded up. */
export function describeUsage(job: BatchJob, sizing: Sizing): string {
  const { coreHours, gpuHours } = hoursOf(job, sizing);
  const amount = (value: number, unit: string): string => plural(Math.max(1, Math.ceil(value)), unit);
  return told(amount(coreHours, 'core-hour'), !!job.gpus && amount(gpuHours, 'GPU-hour')).join(' and ');
}

function hoursOf(job: BatchJob, { seconds = job.timeLimitSeconds ?? 0, nodes, count = 1 }: Sizing): Hours {
  const hours = (seconds / 3600) * count * share(job, nodes);
  return { coreHours: hours * (job.cpus ?? 1), gpuHours: hours * (job.gpus ?? 0) };
}

function share({ nodeCount = 1 }: BatchJob, nodes = nodeCount): number {
  return nodes / nodeCount;
}

/** `4 CPUs, 240M of memory, 1 GPU` */
export function describeShape(
  job: BatchJob,
  { bytesPerNode = memoryPerNode(job), nodes = job.nodeCount ?? 1 }: Sizing = {},
): string {
  const part = share(job, nodes);
  return told(
    nodes > 1 && plural(nodes, 'node'),
    job.cpus !== undefined && plural(Math.ceil(job.cpus * part), 'CPU'),
    bytesPerNode !== undefined && `${formatBytes(bytesPerNode)} of memory${nodes > 1 ? ' per node' : ''}`,
    !!job.gpus && plural(Math.ceil(job.gpus * part), 'GPU'),
  ).join(', ');
}

/** A rerun's CPUs, memory, GPUs and wall time, and its storage where that is much. */
export function describeCost(job: BatchJob, sizing: Sizing = {}): string {
  const { seconds = job.timeLimitSeconds, count = 1 } = sizing;
  const shape = describeShape(job, sizing) || "the job's own resources";
  const each = count > 1 ? `${plural(count, 'task')}, each with ${shape}` : shape;
  const written = sum((job.steps ?? []).map((step) => (step.writtenBytes ?? 0) * (step.tasks ?? 1)));
  const storage = written >= 1024 * MEBIBYTE ? ` It wrote up to ${formatBytes(written)} last time.` : '';
  if (seconds === undefined) return `One more run: ${each}, for up to its time limit.${storage}`;
  const usage = job.cpus === undefined ? 'one run' : describeUsage(job, sizing);
  return `At most ${usage}: ${each}, for ${formatDuration(seconds)}.${storage}`;
}

/** That cost, marked where it is large enough to weigh. */
export function priceOf(job: BatchJob, sizing: Sizing = {}): Price {
  return { cost: describeCost(job, sizing), costly: costOf(hoursOf(job, sizing)) >= COSTLY_CORE_HOURS || undefined };
}

/** Whether a run to the time limit costs enough for a smaller trial to be worth the trouble. */
export function isCostly(job: BatchJob, count = 1): boolean {
  return !!job.gpus || hoursOf(job, { count }).coreHours >= COSTLY_CORE_HOURS;
}

/** `6G` or `250M`, to which a scheduler may add a `B`. */
export function formatSize(bytes: number): string {
  const mebibytes = Math.ceil(bytes / MEBIBYTE);
  return mebibytes % 1024 === 0 ? `${mebibytes / 1024}G` : `${mebibytes}M`;
}

/** What a rerun with `timeWanted` should show. */
export function expectedFinish(ran: number, remainingSeconds: number | undefined): string {
  return remainingSeconds === undefined
    ? 'It finishes. Doubling is a guess: if the log stops at the same line, the job hangs there.'
    : `It finishes after about ${formatDuration(ran + remainingSeconds)} of work in all.`;
}
