import type { Platform } from '../platform.js';
import { isCromwellMetadata, isWorkflowTarget } from './records/recognise.js';
import { cromwellRules } from './rules/index.js';

export const cromwell: Platform = {
  name: 'cromwell',
  rules: cromwellRules,
  kindOf: ({ text }) => (isCromwellMetadata(text) ? 'cromwell-metadata' : undefined),
  claimsId: (target, options) => options.cromwell !== undefined || isWorkflowTarget(target),
  claims: ({ files }, options) =>
    options.cromwell !== undefined || files.some(({ kind }) => kind === 'cromwell-metadata'),
  load: async () => (await import('./gather/investigate.js')).investigator,
};
