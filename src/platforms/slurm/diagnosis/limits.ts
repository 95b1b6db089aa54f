import { isDefined, most } from '../../../model/collections.js';
import { formatSize } from '../../batch/resources.js';
import type { Terms } from '../../batch/saved/rulings.js';
import type { BatchScript, Job, Partition, Surroundings } from '../job.js';
import { optionOf } from '../records/script.js';

export const TERMS: Terms = {
  id: 'slurm',
  source: 'Slurm',
  time: '--time',
  memory: '--mem',
  history: '`sacct -j ID -o JobID,State%30,End`',
};

/** What the job's partition allows at most. */
export function limitsOf({ partition }: Job, { partitions }: Surroundings): Omit<Partition, 'name'> {
  const own = partitions.filter(({ name }) => partition?.split(',').includes(name));
  const highest = (values: (number | undefined)[]) => (values.every(isDefined) ? most(values) : undefined);
  return {
    maxSeconds: highest(own.map((each) => each.maxSeconds)),
    memoryBytes: highest(own.map((each) => each.memoryBytes)),
  };
}

/** Asks for so much memory on each node in the job's own terms, as sbatch refuses two kinds of request at once. */
export function memoryChange(job: Job, script: BatchScript | undefined, bytesPerNode: number): Record<string, string> {
  const each = (amount: number | undefined): string =>
    formatSize((bytesPerNode * (job.nodeCount ?? 1)) / (amount ?? 1));
  if (optionOf(job, script, '--mem-per-gpu')) return { '--mem-per-gpu': each(job.gpus) };
  const isPerCpu = job.memory?.per === 'cpu' || optionOf(job, script, '--mem-per-cpu');
  return isPerCpu ? { '--mem-per-cpu': each(job.cpus) } : { '--mem': formatSize(bytesPerNode) };
}

/** As `--time` takes it. */
export function formatLimit(seconds: number): string {
  const minutes = Math.ceil(seconds / 60);
  const pad = (amount: number): string => String(amount).padStart(2, '0');
  const days = Math.floor(minutes / 1440);
  return `${days > 0 ? `${days}-` : ''}${pad(Math.floor(minutes / 60) % 24)}:${pad(minutes % 60)}:00`;
}
