import { remembered } from '../../../model/collections.js';
import { outputsOf, programOf, type ScriptOutput } from '../../../shell/outputs.js';
import { pathFrom, type ShellCommand, ShellScript } from '../../../shell/script.js';
import { isKnown, UNKNOWN, UNKNOWN_PARTS } from '../../../shell/words.js';
import type { BatchScript, Job } from '../job.js';
import { fillPattern, UNKNOWN_PART } from './log-names.js';
import { optionOf, sbatchCallOf } from './script.js';
import { NO_TASK } from './values.js';

/** What these print is a record, not a log. */
const QUERIES = ['sacct', 'scontrol', 'seff', 'sinfo', 'squeue', 'sstat'];
const HOLDS_ID = /%\d*[AJj]/;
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
  const outputs = allOutputs(job, script).filter(
    ({ command }) => !QUERIES.includes(programOf(command)) && (!command.mayFail || job.state !== 'COMPLETED'),
  );
  if (!script || job.task === undefined || outputs.length === 0) return outputs;
  const shared = remembered(sharedOutputs, script, () =>
    allOutputs({ ...job, task: NO_TASK, rawId: undefined }, script),
  );
  return outputs.filter(({ path }) => !isKnown(path) || !shared.some((other) => other.path === path));
}

/** A step's log with no id in its name could be any job's, like any other file that the script writes. */
function allOutputs(job: Job, script: BatchScript | undefined): ScriptOutput[] {
  const commands = commandsOf(job, script);
  const ofSteps = stepOutputs(commands).filter(({ path }) => !HOLDS_ID.test(path));
  const fill = (pattern: string): string =>
    fillPattern(pattern, job, { anyStep: true }).replaceAll(UNKNOWN_PART, UNKNOWN);
  return [
    ...outputsOf(commands),
    ...ofSteps.map((output) => ({ ...output, path: output.path.replace(/%\d*[%a-zA-Z]/g, fill) })),
  ];
}

/** The filename patterns of `srun -o` and `-e` that hold the job's id. */
export function stepPatterns(job: Job, script: BatchScript | undefined): string[] {
  if (!script?.text.includes('srun')) return [];
  return stepOutputs(commandsOf(job, script)).flatMap(({ path }) =>
    HOLDS_ID.test(path) ? path.replace(UNKNOWN_PARTS, UNKNOWN_PART) : [],
  );
}

/** Where `srun -o` and `-e` send a step's output. Each path is a filename pattern. */
function stepOutputs(commands: readonly ShellCommand[]): ScriptOutput[] {
  return commands
    .filter((command) => programOf(command) === 'srun')
    .flatMap((command) =>
      command.words.flatMap((word, at) => {
        const [option, joined] = /^(?:--output=?|--error=?|-[oe])(.*)/s.exec(word) ?? [];
        const file = option && (joined || command.words[at + 1]);
        const path = file && pathFrom(command.folder, file);
        // After the program's name, `-o` is the program's own, and names its results.
        const isSruns = HOLDS_ID.test(file ?? '') || at < programAt(command.words);
        return path && isSruns && !/^(?:\0|\/dev\/)/.test(path) ? { path, command, isCopy: false } : [];
      }),
    );
}

/** srun's options that take no value. */
const SRUN_SWITCH =
  /^(?:-[lKuvQOksE]+|--(?:label|unbuffered|exclusive|exact|overlap|verbose|quiet|pty|overcommit|oversubscribe|kill-on-bad-exit|preserve-env|whole|multi-prog|no-kill))$/;

/** Where among srun's words its options end. */
function programAt(words: readonly string[]): number {
  let at = 1;
  for (let word = words[at]; word?.startsWith('-'); word = words[at])
    at += SRUN_SWITCH.test(word) || !/^(?:-\w|--[^=]+)$/.test(word) ? 1 : 2;
  return at;
}
