import type { Traits } from '../../model/traits.js';

export const nextflowTraits: Traits = {
  scriptName: /\.nf$/,
  javaPackage: /nextflow/,
  publicName: /nextflow[.-]io|nf-core/,
};
