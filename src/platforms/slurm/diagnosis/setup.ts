import type { Setup } from '../../../model/comparison.js';
import { resourceSettings, settingsOf } from '../../batch/setup.js';
import type { BatchScript, Job } from '../job.js';
import { sbatchCallOf, scriptPathOf } from '../records/script.js';

/** Options that only say how sbatch answers, or whose effect is among the records' own fields. */
const TOLD_ELSEWHERE =
  /^--?(?:parsable|wait|W|dependency|d|mem|mem-per-cpu|time|t|nodes|N|ntasks|n|cpus-per-task|c|partition|p|account|A|qos|q|job-name|J|gpus|G)$/;

/** What a job was given. An array's tasks share all but their nodes. */
export function setupOf([job, ...rest]: readonly [Job, ...Job[]], script: BatchScript | undefined): Setup {
  const { partition, qos, account, workDir, nodes, family, rawId = family } = job;
  const submission = sbatchCallOf(job);
  const options = (submission?.options ?? []).filter(({ name }) => !TOLD_ELSEWHERE.test(name));
  const submitted = {
    "the script's arguments": submission && (submission.script.slice(1).join(' ') || '(none)'),
    ...Object.fromEntries(options.map(({ name, value }) => [`sbatch ${name}`, value || 'given'])),
  };
  return {
    settings: [
      ...resourceSettings(job),
      ...settingsOf('resource', { partition, QOS: qos, account }),
      ...settingsOf('argument', { 'script file': scriptPathOf(job), 'working folder': workDir }),
      ...settingsOf('argument', submitted, 'sbatch'),
      ...settingsOf('node', { nodes: rest.length === 0 ? nodes : undefined }),
    ],
    // A file that was edited since is not what the job ran.
    scripts: script && !script.isEdited ? { script: script.text } : {},
    ids: [family, rawId],
    startTime: job.start,
  };
}
