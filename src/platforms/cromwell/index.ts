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
  async load() {
    const { investigateMetadata, investigateWorkflow } = await import('./gather/investigate.js');
    return {
      investigate: ({ targets, ids, files }, { context }) =>
        ids.length > 0 || context.options.cromwell !== undefined
          ? investigateWorkflow(targets, context)
          : investigateMetadata(files, context),
    };
  },
};
