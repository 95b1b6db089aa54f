import { isDefined } from '../../../model/collections.js';
import { MEBIBYTE } from '../../../model/format.js';
import type { BatchScript, Job, Partition, Surroundings } from '../job.js';
import { optionOf } from '../records/script.js';

/** What the job's partition allows at most. */
export function limitsOf({ partition }: Job, { partitions }: Surroundings): Omit<Partition, 'name'> {
  const own = partitions.filter(({ name }) => partition?.split(',').includes(name));
  const most = (values: (number | undefined)[]): number | undefined =>
    values.length > 0 && values.every(isDefined) ? Math.max(...values) : undefined;
  return {
    maxSeconds: most(own.map((each) => each.maxSeconds)),
    memoryBytes: most(own.map((each) => each.memoryBytes)),
  };
}

/** As `--mem` takes it: whole gibibytes where that adds little. */
function formatMemory(bytes: number): string {
  const mebibytes = Math.ceil(bytes / MEBIBYTE);
  return mebibytes % 1024 === 0 ? `${mebibytes / 1024}G` : `${mebibytes}M`;
}

/** Asks for so much memory on each node in the job's own terms, as sbatch refuses two kinds of request at once. */
export function memoryChange(job: Job, script: BatchScript | undefined, bytesPerNode: number): Record<string, string> {
  const each = (amount: number | undefined): string =>
    formatMemory((bytesPerNode * (job.nodeCount ?? 1)) / (amount ?? 1));
  if (optionOf(job, script, '--mem-per-gpu')) return { '--mem-per-gpu': each(job.gpus) };
  const isPerCpu = job.memory?.per === 'cpu' || optionOf(job, script, '--mem-per-cpu');
  return isPerCpu ? { '--mem-per-cpu': each(job.cpus) } : { '--mem': formatMemory(bytesPerNode) };
}

/** As `--time` takes it. */
export function formatLimit(seconds: number): string {
  const minutes = Math.ceil(seconds / 60);
  const pad = (amount: number): string => String(amount).padStart(2, '0');
  const days = Math.floor(minutes / 1440);
  return `${days > 0 ? `${days}-` : ''}${pad(Math.floor(minutes / 60) % 24)}:${pad(minutes % 60)}:00`;
}
