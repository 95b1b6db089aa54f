import type { Traits } from '../../model/traits.js';

export const lsfTraits: Traits = {
  scheduler: /lsf/,
  scriptName: /\.lsf$/,
  queryCommand: /bjobs/,
  beforeOptions: /#BSUB|\bbsub\b.{0,200}?/,
};
