import { formatBytes, formatDuration, MEBIBYTE, shellQuote } from '../../model/format.js';
import type { Advisee, Words } from '../workflow/manager.js';

const resume = 'rerun with -resume';

function selector({ task }: Advisee, setting: string): string {
  return `\`process { withName: '${task}' { ${setting} } }\``;
}

export const words: Words = {
  resume,
  resumeStopped: 'start Nextflow again with -resume',
  memory(task) {
    const had = task.limits?.memoryBytes;
    const amount = had
      ? `, from ${formatBytes(had)}: ${selector(task, `memory = '${Math.ceil((2 * had) / (1024 * MEBIBYTE))} GB'`)} in nextflow.config`
      : '';
    const local = task.isLocal ? ' It ran on the same machine as Nextflow, which must have that much.' : '';
    return { action: `Raise the \`memory\` directive of process ${task.task}${amount}, and ${resume}.${local}` };
  },
  time(task) {
    const had = task.limits?.timeLimitSeconds;
    const amount = had
      ? `, from ${formatDuration(had)}: ${selector(task, `time = '${Math.ceil(had / 1800)}h'`)} in nextflow.config`
      : '';
    return {
      action: `If its .command.log shows progress, raise the \`time\` directive of process ${task.task}${amount}, and ${resume}.`,
    };
  },
  retry: ({ task }) => ({
    action: `Rerun with -resume. With \`errorStrategy 'retry'\` in process ${task}, Nextflow does so by itself.`,
  }),
  software: ({ task }) =>
    `the \`conda\`, \`container\` or \`module\` directive of process ${task} (with none in use, the environment that Nextflow is started in)`,
  submission: ({ task }) =>
    `the \`queue\`, \`cpus\`, \`memory\`, \`time\` and \`clusterOptions\` directives of process ${task}`,
  reproduce: ({ task, workFolder }) => ({
    action: `Run this task of ${task} alone in its work folder, with \`set -x\` added to .command.sh, to see which command fails.`,
    command: workFolder?.startsWith('/') ? `cd ${shellQuote(workFolder)} && bash .command.run` : undefined,
  }),
  findOutput: ({ task, workFolder }) => ({
    action: `Read .command.log, and any file that the script redirects its errors to, in the work folder of this task of ${task}.`,
    command: workFolder?.startsWith('/') ? `firstfault ${shellQuote(workFolder)}` : undefined,
  }),
  dryRun: 'Nextflow gets past that point. With -resume, finished tasks are reused.',
};
