import { mayBeFooter } from '../batch/saved/footer-marks.js';
import { savedPlatform } from '../batch/saved/platform.js';
import type { Platform } from '../platform.js';
import { areArrayLogs, isJobId, jobIdInName } from './records/recognise.js';
import { slurmRules } from './rules/index.js';

export const slurm: Platform = {
  rules: slurmRules,
  claimsId: isJobId,
  claims: ({ targets, files }, { offline }) =>
    targets.length === 0 ||
    files.some((file) => file.kind === 'job-record' || (!offline && jobIdInName(file.name) !== undefined)) ||
    areArrayLogs(files),
  loadAccounting: async () => (await import('./gather/sweep.js')).accounting,
  load: () => import('./gather/investigate.js'),
};

/** What a Slurm site prints below a job's output, for when Slurm's own records are not to be had. */
export const slurmFooter = savedPlatform({
  isReport: mayBeFooter,
  load: async () => (await import('./footer.js')).scheduler,
});
