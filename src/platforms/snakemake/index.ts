import { workflowPlatform } from '../workflow/platform.js';
import { snakemakeRules } from './rules.js';

/** The script that `--cluster` submits, and the log that the Slurm executor chooses. */
const SUBMITTED = /(?:^|\/)snakejob\.([\w-]+)\.\d+\.sh$|\/slurm_logs\/rule_([^/]+)\/(?:(.+)\/)?[^/]+$/;

export const snakemake = workflowPlatform({
  name: 'snakemake',
  rules: snakemakeRules,
  marker: /^\.snakemake$/,
  taskOf({ name = '', paths }) {
    const found = [name, ...paths].map((text) => SUBMITTED.exec(text)).find(Boolean);
    const task = found?.[1] ?? found?.[2];
    return task ? { task, ...(found?.[3] && { sample: found[3] }) } : undefined;
  },
  load: async () => (await import('./gather/manager.js')).manager,
});
