import type { Traits } from '../../model/traits.js';

export const htcondorTraits: Traits = { ordinaryName: /condor/ };
