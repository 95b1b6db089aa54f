import { formatBytes, formatDuration, MEBIBYTE } from '../../model/format.js';
import type { Advisee, Words } from '../workflow/manager.js';

const resume = 'run Snakemake again';
/** `mem_mb` may be counted in thousands or in 1024s. */
const ROUNDING = 1.1;

function ruleOf({ task }: Advisee): string {
  return task ? `rule ${task}` : 'the rule';
}

export const words: Words = {
  resume,
  resumeStopped: 'start Snakemake again with --rerun-incomplete (after `snakemake --unlock`, if it asks)',
  memory(task) {
    const rule = ruleOf(task);
    if (task.isLocal) {
      return {
        action: `Give ${rule} more memory: it ran beside Snakemake, so use a larger machine or job, or fewer --cores at once. Then ${resume}.`,
      };
    }
    const asked = Number(task.resources?.mem_mb) || undefined;
    const given = task.limits?.memoryBytes;
    const more = 2 * (given ? Math.round(given / MEBIBYTE) : (asked ?? 0));
    if (asked && given && (given / MEBIBYTE) * ROUNDING < asked) {
      return {
        action: `Raise the memory that ${rule} is submitted with. Its job had ${formatBytes(given)}, though the rule has mem_mb=${asked}: put --mem={resources.mem_mb} in the submit command, and ${resume}.`,
      };
    }
    const passOn = given ? '' : ' A submit command of your own must pass it on, as with --mem={resources.mem_mb}.';
    const amount = more ? ` from ${more / 2} to ${more}` : '';
    return { action: `Raise \`mem_mb\`${amount} under \`resources:\` in ${rule}, and ${resume}.${passOn}` };
  },
  time(task) {
    const minutes = task.limits?.timeLimitSeconds ? task.limits.timeLimitSeconds / 60 : Number(task.resources?.runtime);
    const amount = minutes ? ` from ${formatDuration(minutes * 60)} to ${Math.ceil(2 * minutes)} minutes` : '';
    return {
      action: `If its log shows progress, raise \`runtime\`${amount} under \`resources:\` in ${ruleOf(task)}, and ${resume}.`,
    };
  },
  retry: () => ({ action: 'Run Snakemake again. With --restart-times 2, it submits such a job again by itself.' }),
  mendCrash: ({ frames, category, captures: { path } }) =>
    category === 'missing-file' && path && frames.some(({ file }) => file.endsWith('snakemake/deployment/conda.py'))
      ? `Create ${path}, or correct the rule's \`conda:\`: its path starts from the folder of the file that the rule stands in.`
      : undefined,
  script: (task) => `the \`shell:\` or script of ${ruleOf(task)}`,
  software: (task) =>
    `the \`conda:\`, \`container:\` or \`envmodules:\` of ${ruleOf(task)} (with none in use, the environment that Snakemake is started in)`,
  submission: (task) => `the \`resources:\` of ${ruleOf(task)}, and the profile or submit command that passes them on`,
  reproduce: (task) => ({
    action: `Run Snakemake again with --printshellcmds, and try the command of ${ruleOf(task)} by hand. In Snakemake's strict mode, any part of a pipe that fails ends the job.`,
  }),
  findOutput(task) {
    const rule = ruleOf(task);
    if (task.logs.length > 0)
      return {
        action: `Read ${task.logs.join(' and ')}, the log of ${rule}, or run firstfault in the project's folder.`,
      };
    return {
      action: task.isLocal
        ? `Unless its command redirects it, the output of ${rule} went to Snakemake's terminal, which its own log does not keep. Give firstfault that output, or add \`log:\` to the rule, send stderr there, and ${resume}.`
        : `Read the scheduler's output file for the job of ${rule}, or run firstfault in the project's folder on the cluster.`,
    };
  },
  dryRun: '`snakemake --dry-run` lists the jobs.',
};
