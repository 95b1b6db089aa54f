import type { Traits } from '../../model/traits.js';

/** Its commands and the names of its outputs are those of PBS. */
export const gridEngineTraits: Traits = { beforeOptions: /#\$/ };
