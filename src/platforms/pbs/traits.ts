import type { Traits } from '../../model/traits.js';

export const pbsTraits: Traits = {
  outputName: /\.[oe](\d{3,})(?:[.-]\d+)?$|^(\d+)(?:\[\d+\])?\.[\w.-]+\.(?:OU|ER)$/,
  scriptName: /\.pbs$/,
  queryCommand: /qstat/,
  beforeOptions: /#PBS|\bqsub\b.{0,200}?/,
};
