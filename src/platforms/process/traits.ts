import type { Traits } from '../../model/traits.js';
import { processEvidenceKind } from './records/recognise.js';

export const processTraits: Traits = {
  programs: ['py-spy', 'nvidia-smi', 'gdb'],
  kindOf: ({ bytes }) => processEvidenceKind(bytes),
};
