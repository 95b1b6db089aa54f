import type { Setting } from '../../model/comparison.js';
import { formatBytes, formatDuration } from '../../model/format.js';
import type { BatchJob } from './job.js';
import { memoryPerNode } from './resources.js';

/** Those of some values that are known. */
export function settingsOf(
  kind: Setting['kind'],
  values: Record<string, string | number | undefined>,
  list?: string,
): Setting[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : { kind, name, value: `${value}`, list },
  );
}

export function resourceSettings(job: BatchJob): Setting[] {
  const memory = memoryPerNode(job);
  return settingsOf('resource', {
    memory: memory && formatBytes(memory),
    'time limit': job.timeLimitSeconds && formatDuration(job.timeLimitSeconds),
    CPUs: job.cpus,
    'number of nodes': job.nodeCount,
    GPUs: job.gpus ?? (job.cpus === undefined ? undefined : 0),
  });
}
