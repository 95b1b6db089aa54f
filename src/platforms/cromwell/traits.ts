import type { Traits } from '../../model/traits.js';
import { naming } from './records/naming.js';
import { isCromwellMetadata } from './records/recognise.js';

export const cromwellTraits: Traits = {
  scriptName: /\.wdl$/,
  javaPackage: /cromwell|wom|wdl|common|cloud/,
  ordinaryName: /cromwell_root|cromwell-executions|cachecopy|local-disk|memory_retry_rc|workflow\.logs/,
  publicName: /terra\.bio|firecloud\.org/,
  naming,
  kindOf: ({ text }) => (isCromwellMetadata(text) ? 'cromwell-metadata' : undefined),
};
