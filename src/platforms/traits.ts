// The registry's other half. It loads no platform, so any folder may ask it.
import type { Marks, Traits } from '../model/traits.js';
import { cromwellTraits } from './cromwell/traits.js';
import { gridEngineTraits } from './grid-engine/traits.js';
import { htcondorTraits } from './htcondor/traits.js';
import { lsfTraits } from './lsf/traits.js';
import { nextflowTraits } from './nextflow/traits.js';
import { pbsTraits } from './pbs/traits.js';
import { processTraits } from './process/traits.js';
import { slurmTraits } from './slurm/traits.js';
import { snakemakeTraits } from './snakemake/traits.js';

export const TRAITS: readonly Traits[] = [
  cromwellTraits,
  nextflowTraits,
  snakemakeTraits,
  processTraits,
  slurmTraits,
  lsfTraits,
  htcondorTraits,
  gridEngineTraits,
  pbsTraits,
];

export const NAMINGS = TRAITS.flatMap(({ naming }) => naming ?? []);

export const PROGRAMS = TRAITS.flatMap(({ programs = [] }) => programs);

/** The source of a pattern for one mark of any platform. */
export function anyPlatforms(mark: keyof Marks): string {
  return `(?:${TRAITS.flatMap((traits) => traits[mark]?.source ?? []).join('|')})`;
}
