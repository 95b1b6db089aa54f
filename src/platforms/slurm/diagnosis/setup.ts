import type { Setting, Setup } from '../../../model/comparison.js';
import { formatBytes, formatDuration } from '../../../model/format.js';
import { memoryPerNode } from '../../batch/resources.js';
import type { BatchScript, Job } from '../job.js';
import { scriptPathOf, submissionOf } from '../records/script.js';

/** Options that only say how sbatch answers, or whose effect is among the records' own fields. */
const TOLD_ELSEWHERE =
  /^--?(?:parsable|wait|W|dependency|d|mem|mem-per-cpu|time|t|nodes|N|ntasks|n|cpus-per-task|c|partition|p|account|A|qos|q|job-name|J|gpus|G)$/;

/** What a job was given. An array's tasks share all but their nodes. */
export function setupOf(jobs: readonly [Job, ...Job[]], script: BatchScript | undefined): Setup {
  const [job] = jobs;
  const memory = memoryPerNode(job);
  const submission = submissionOf(job);
  const of = (kind: Setting['kind'], values: Record<string, string | number | undefined>, list?: string): Setting[] =>
    Object.entries(values).flatMap(([name, value]) =>
      value === undefined ? [] : { kind, name, value: `${value}`, list },
    );
  const options = (submission?.options ?? []).filter(({ name }) => !TOLD_ELSEWHERE.test(name));
  return {
    settings: [
      ...of('resource', {
        'memory (--mem)': memory && formatBytes(memory),
        'time limit': job.timeLimitSeconds && formatDuration(job.timeLimitSeconds),
        CPUs: job.cpus,
        'number of nodes': job.nodeCount,
        partition: job.partition,
        QOS: job.qos,
        account: job.account,
      }),
      ...of('resource', { GPUs: job.gpus ?? (job.cpus === undefined ? undefined : 0) }),
      ...of('argument', { 'script file': scriptPathOf(job), 'working folder': job.workDir }),
      ...of(
        'argument',
        {
          "the script's arguments": submission && (submission.script.slice(1).join(' ') || '(none)'),
          ...Object.fromEntries(options.map(({ name, value }) => [`sbatch ${name}`, value || 'given'])),
        },
        'sbatch',
      ),
      ...of('node', { nodes: jobs.length === 1 ? job.nodes : undefined }),
    ],
    // A file that was edited since is not what the job ran.
    scripts: script && !script.isEdited ? { script: script.text } : {},
    ids: [job.family, job.rawId ?? job.family],
    startTime: job.start,
  };
}
