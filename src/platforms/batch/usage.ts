import { maxBy, sum } from '../../model/collections.js';
import { formatBytes, formatDuration, MEBIBYTE, plural, told } from '../../model/format.js';
import type { Allocation, BatchJob } from './job.js';
import { memoryPerNode, roundUpMemory, roundUpTime } from './resources.js';

/** What a job used. A figure is absent where the records cannot be trusted for it. */
export interface Usage {
  /** The mean number of CPUs that were busy. */
  busyCpus?: number;
  bytesPerNode?: number;
  /** The memory is an upper bound, as it adds up peaks that need not have coincided. */
  isBound: boolean;
  seconds: number;
}

/** What to ask for next time, of what was largely wasted. */
interface Savings {
  cpus?: number;
  bytesPerNode?: number;
  seconds?: number;
}

/** Accounting samples memory every 30 s by default, so a shorter run says too little. */
const LONG_ENOUGH_SECONDS = 300;
/** A smaller request keeps this much room, and is worth making only if it halves the old one. */
const ROOM = 1.5;
const LEAST_SAVED = { bytes: 1024 * MEBIBYTE, seconds: 3600 };
const MOST_STEPS_COMPARED = 2000;

/** A peak is that of a step's largest task: the tasks on a node add up, and so do the steps that ran side by side. */
export function peakPerNode(steps: readonly Allocation[], nodeCount = 1): Pick<Usage, 'bytesPerNode' | 'isBound'> {
  const measured = steps.filter(({ peakBytes }) => peakBytes);
  if (measured.length === 0 || measured.length > MOST_STEPS_COMPARED) return { isBound: false };
  const onNode = ({ peakBytes = 0, tasks = 1, nodeCount = 1 }: Allocation): number =>
    peakBytes * Math.ceil(tasks / nodeCount);
  const besides =
    ({ start = 0 }: Allocation) =>
    (other: Allocation) =>
      (other.start ?? 0) <= start && start < (other.end ?? Number.POSITIVE_INFINITY);
  const totals = measured.map((step) => measured.filter((other) => other === step || besides(step)(other)));
  const together = maxBy(totals, (each) => sum(each.map(onNode))) ?? [];
  const bytesPerNode = sum(together.map(onNode));
  const largest = Math.max(...together.map(({ peakBytes = 0 }) => peakBytes));
  // Steps on parts of a larger allocation may have had a node each, or shared one.
  const isPlaced =
    together.filter((step) => (step.nodeCount ?? 1) < nodeCount && onNode(step) > bytesPerNode / 10).length < 2;
  return isPlaced ? { bytesPerNode, isBound: bytesPerNode > 1.05 * largest } : { isBound: false };
}

/** `1.1 of 8 CPUs, 2.1G of 64G of memory, 20m of 4h` */
export function describeUse(job: BatchJob, { busyCpus, bytesPerNode, isBound, seconds }: Usage): string {
  const limit = memoryPerNode(job);
  const perNode = (job.nodeCount ?? 1) > 1 ? ' per node' : '';
  return told(
    busyCpus !== undefined &&
      !!job.cpus &&
      `${Math.min(100, Math.round((100 * busyCpus) / job.cpus))}% of ${plural(job.cpus, 'CPU')}`,
    !!bytesPerNode &&
      !!limit &&
      `${isBound ? 'at most ' : ''}${formatBytes(Math.min(bytesPerNode, limit))} of ${formatBytes(limit)} memory${perNode}`,
    !!job.timeLimitSeconds && `${formatDuration(seconds)} of ${formatDuration(job.timeLimitSeconds)}`,
  ).join(', ');
}

/** Only for work that finished: a job that failed says nothing of what the whole needs. */
export function savingsOf(job: BatchJob, { busyCpus, bytesPerNode, seconds }: Usage): Savings {
  if (seconds < LONG_ENOUGH_SECONDS) return {};
  const worthwhile = (wanted: number | undefined, had = 0, least = 1): number | undefined =>
    wanted !== undefined && wanted <= had / 2 && had - wanted >= least ? wanted : undefined;
  // The CPUs of ranks are fixed by their number, and those beside a GPU feed it in bursts.
  const isOneProcess =
    !job.gpus && [job, ...(job.steps ?? [])].every(({ tasks = 1, nodeCount = 1 }) => tasks * nodeCount === 1);
  return {
    cpus: worthwhile(
      isOneProcess && busyCpus !== undefined ? Math.max(1, Math.round(1.25 * busyCpus + 0.2)) : undefined,
      job.cpus,
    ),
    bytesPerNode: worthwhile(
      bytesPerNode && roundUpMemory(Math.max(ROOM * bytesPerNode, LEAST_SAVED.bytes)),
      memoryPerNode(job),
      LEAST_SAVED.bytes,
    ),
    seconds: worthwhile(roundUpTime(2 * seconds), job.timeLimitSeconds, LEAST_SAVED.seconds),
  };
}
