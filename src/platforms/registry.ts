import { cromwell } from './cromwell/index.js';
import { gridEngine } from './grid-engine/index.js';
import { htcondor } from './htcondor/index.js';
import { lsf } from './lsf/index.js';
import { nextflow } from './nextflow/index.js';
import { pbs } from './pbs/index.js';
import type { Accounting, Platform } from './platform.js';
import { processes } from './process/index.js';
import { slurm, slurmFooter } from './slurm/index.js';
import { snakemake } from './snakemake/index.js';

/** The first that claims a request is asked first, so a platform stands before those that it runs its work on. */
// biome-ignore format: one line for each
export const PLATFORMS: readonly Platform[] = [
  cromwell,
  nextflow,
  snakemake,
  processes,
  slurm,
  lsf,
  htcondor,
  gridEngine,
  pbs,
  slurmFooter,
];

/** The first platform that keeps accounts. */
export function loadAccounting(): Promise<Accounting<unknown>> {
  return (
    PLATFORMS.find((platform) => platform.loadAccounting)?.loadAccounting?.() ??
    Promise.reject(new Error('no platform keeps accounts'))
  );
}
