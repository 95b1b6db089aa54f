import { sum } from './collections.js';
import { type Hours, roundHours, type SweepJob } from './sweep.js';

/** A GPU node has about this many cores for each GPU. It puts both kinds of hour on one scale, for ranking only. */
const CORES_PER_GPU = 16;

type Held = Pick<SweepJob, 'coreHours' | 'gpuHours'>;

export function hoursOf(jobs: readonly Held[]): Hours {
  const total = (field: keyof Held): number => roundHours(sum(jobs.map((job) => job[field] ?? 0)));
  return { coreHours: total('coreHours'), gpuHours: total('gpuHours') };
}

export function costOf({ coreHours, gpuHours }: Held): number {
  return (coreHours ?? 0) + CORES_PER_GPU * (gpuHours ?? 0);
}
