import type { Platform } from '../platform.js';
import { callOf, isCromwellLog, isWorkflowTarget, mayHoldRuns } from './records/recognise.js';
import { cromwellRules } from './rules/index.js';

export const cromwell: Platform = {
  rules: cromwellRules,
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
