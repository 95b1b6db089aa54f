import { remembered } from '../../../model/collections.js';
import { outputsOf, programOf, type ScriptOutput } from '../../../shell/outputs.js';
import { pathFrom, type ShellCommand, ShellScript } from '../../../shell/script.js';
import { isKnown, UNKNOWN, UNKNOWN_PARTS } from '../../../shell/words.js';
import type { BatchScript, Job } from '../job.js';
import { UNKNOWN_PART } from './log-names.js';
import { optionOf, sbatchCallOf } from './script.js';
import { NO_TASK } from './values.js';

/** What these print is a record, not a log. */
const QUERIES = ['sacct', 'scontrol', 'seff', 'sinfo', 'squeue', 'sstat'];
const parsed = new WeakMap<BatchScript, ShellScript>();
/** What a task of no real index would write, which is what every task does. */
const sharedOutputs = new WeakMap<BatchScript, ScriptOutput[]>();

export function shellOf(script: BatchScript): ShellScript {
  return remembered(parsed, script, () => new ShellScript(script.text));
}

/** The script's commands, with the variables and arguments that this job had. */
export function commandsOf(job: Job, script: BatchScript | undefined): ShellCommand[] {
  if (!script) return [];
  const exported = optionOf(job, script, '--export')?.matchAll(/(\w+)=([^,]*)/g) ?? [];
  const hasMoved = optionOf(job, script, '-D', '--chdir') !== undefined;
  const isTask = job.task !== undefined;
  return shellOf(script).commands({
    ...Object.fromEntries((sbatchCallOf(job)?.script ?? []).entries()),
    ...Object.fromEntries([...exported].map(([, name, value]) => [name, value])),
    USER: job.user ?? UNKNOWN,
    PWD: job.workDir,
    SLURM_SUBMIT_DIR: hasMoved ? UNKNOWN : (job.workDir ?? '.'),
    SLURM_JOB_ID: job.rawId ?? UNKNOWN,
    SLURM_JOBID: job.rawId ?? UNKNOWN,
    SLURM_JOB_NAME: job.name ?? UNKNOWN,
    SLURM_ARRAY_JOB_ID: isTask ? job.family : undefined,
    SLURM_ARRAY_TASK_ID: job.task?.toString(),
  });
}

/** The files that the script sends this job's messages to. One that all of an array's tasks write is no task's own. */
export function scriptOutputsOf(job: Job, script: BatchScript | undefined): ScriptOutput[] {
  const outputs = outputsOf(commandsOf(job, script)).filter(
    ({ command }) => !QUERIES.includes(programOf(command)) && (!command.mayFail || job.state !== 'COMPLETED'),
  );
  if (!script || job.task === undefined || outputs.length === 0) return outputs;
  const shared = remembered(sharedOutputs, script, () =>
    outputsOf(commandsOf({ ...job, task: NO_TASK, rawId: undefined }, script)),
  );
  return outputs.filter(({ path }) => !isKnown(path) || !shared.some((other) => other.path === path));
}

/** The filename patterns of `srun -o` and `-e` that hold the job's id. */
export function stepPatterns(job: Job, script: BatchScript | undefined): string[] {
  if (!script?.text.includes('srun')) return [];
  const launches = commandsOf(job, script).filter((command) => programOf(command) === 'srun');
  return launches.flatMap(({ words, folder }) =>
    words.flatMap((word, at) => {
      const [option, joined] = /^(?:--output=?|--error=?|-[oe])(.*)/s.exec(word) ?? [];
      const pattern = pathFrom(folder, (option && (joined || words[at + 1])) ?? '');
      return /%\d*[AJj]/.test(pattern) && !pattern.startsWith('\0') ? pattern.replace(UNKNOWN_PARTS, UNKNOWN_PART) : [];
    }),
  );
}
