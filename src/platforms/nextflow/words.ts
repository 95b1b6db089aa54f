import type { Observation } from '../../model/event.js';
import { formatBytes, formatDuration, MEBIBYTE, shellQuote } from '../../model/format.js';
import type { NextStep } from '../../model/report.js';
import { unstagedPath } from '../workflow/attempt.js';
import type { Advisee, Words } from '../workflow/manager.js';

const resume = 'rerun with -resume';
export const WRAPPER = /\.command\.run: (?:eval: )?line \d+: /;

function script({ task }: Advisee): string {
  return `the \`script:\` of process ${task}`;
}

/** Nobody edits the two scripts that Nextflow writes into a work folder. */
function mend(fault: Observation, task: Advisee, usual: NextStep | null): string | undefined {
  const { rule, category, message, captures } = fault;
  if (rule === 'shell/syntax' && WRAPPER.test(message)) {
    const unexpanded = /\$\{\w+\.[\w.]+\}/.exec(message)?.[0];
    const places = 'the container options, `beforeScript` and `env` of nextflow.config and of the process';
    return unexpanded
      ? `Find ${unexpanded} among ${places}, and put its string in double quotes: in single ones it is not expanded.`
      : `Correct the quotes and brackets in ${places}, which Nextflow pastes into .command.run.`;
  }
  if (rule === 'shell/syntax' && message.includes('.command.sh: '))
    return `Correct ${script(task)}: look for an unclosed quote or bracket, also in the values that it pastes in. Line ${captures.line} is that of .command.sh, in the work folder.`;
  if (/^\.command\.\w+$/.test(captures.path ?? '')) {
    if (category === 'missing-file' && /\.(?:sh|run)$/.test(captures.path ?? ''))
      return "Let the task's container or node see the work folder: bind it, as `singularity.autoMounts = true` does, or move it with -w.";
    if (category === 'permission')
      return "Let the task's container write in the work folder, as `docker.runOptions = '-u $(id -u):$(id -g)'` does.";
  }
  // Where the usual step is a fix, the message has shown more than a missing file.
  const path = usual?.kind === 'check' && unstagedPath(fault);
  if (!path || path.startsWith('.command.')) return undefined;
  return `A task starts in an empty folder. Declare ${path} as a \`path\` input of process ${task.task}, unless an earlier line of its script should write it under that name.`;
}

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
  mend,
  script,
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
