import type { Platform } from '../platform.js';
import { naming } from './records/naming.js';
import { callOf, isCromwellLog, isCromwellMetadata, isWorkflowTarget, mayHoldRuns } from './records/recognise.js';
import { cromwellRules } from './rules/index.js';

export const cromwell: Platform = {
  rules: cromwellRules,
  naming,
  kindOf: ({ text }) => (isCromwellMetadata(text) ? 'cromwell-metadata' : undefined),
  claimsId: (target, options) => options.cromwell !== undefined || isWorkflowTarget(target),
  claimsFolder: mayHoldRuns,
  claimsLog: isCromwellLog,
  claims: ({ files }, options) =>
    options.cromwell !== undefined || files.some(({ kind }) => kind === 'cromwell-metadata'),
  isInside: ({ submission, logs }) =>
    submission !== undefined &&
    (callOf(submission) !== undefined ||
      logs.some(({ events }) => events.some(({ rule }) => rule === 'cromwell/workflow-failed'))),
  load: async () => (await import('./gather/investigate.js')).investigator,
};
