import { BLANK_JOB, roundHours, type SweepJob } from '../../../model/sweep.js';
import { formatMoment } from '../../../model/time.js';
import type { Job } from '../job.js';

/** What Slurm's record says of a job. */
export function recordRow(job: Job): SweepJob {
  const { elapsedSeconds, end } = job;
  const held = (units: number | undefined): number | null =>
    units === undefined || elapsedSeconds === undefined ? null : roundHours((units * elapsedSeconds) / 3600);
  return {
    ...BLANK_JOB,
    id: job.id,
    name: job.name ?? null,
    user: job.user ?? null,
    account: job.account ?? null,
    partition: job.partition ?? null,
    state: job.state,
    ended: end === undefined ? null : formatMoment(end),
    nodes: job.nodes ?? null,
    coreHours: held(job.cpus),
    gpuHours: held(job.gpus),
  };
}
