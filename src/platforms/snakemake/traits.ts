import type { Traits } from '../../model/traits.js';

export const snakemakeTraits: Traits = { scriptName: /\.smk$|^Snakefile/, publicName: /snakemake/ };
