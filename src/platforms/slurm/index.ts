import { FirstfaultError } from '../../model/errors.js';
import type { Platform } from '../platform.js';
import { areArrayLogs, isJobId, isSlurmRecord, mayBelongToJob } from './records/recognise.js';
import { slurmRules } from './rules/index.js';

export const slurm: Platform = {
  name: 'slurm',
  rules: slurmRules,
  kindOf: ({ text }) => (isSlurmRecord(text) ? 'slurm-record' : undefined),
  claimsId: isJobId,
  claims: ({ targets, files }, { offline }) =>
    targets.length === 0 ||
    files.some((file) => file.kind === 'slurm-record' || (!offline && mayBelongToJob(file))) ||
    areArrayLogs(files),
  loadAccounting: async () => (await import('./gather/sweep.js')).accounting,
  async load() {
    const { investigateSlurm } = await import('./gather/investigate.js');
    return { investigate: ({ ids, files }, { context }) => investigateSlurm(onlyId(ids), files, context) };
  },
};

function onlyId(ids: readonly string[]): string | undefined {
  if (ids.length <= 1) return ids[0];
  throw new FirstfaultError('usage', `Give one job id at a time (got ${ids.join(', ')}), or use \`firstfault sweep\`.`);
}
