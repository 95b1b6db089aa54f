import { adviceInMessage } from '../../diagnosis/advice/next-step.js';
import type { Analysis } from '../../diagnosis/analysis.js';
import type { Frame, Observation } from '../../model/event.js';
import { told } from '../../model/format.js';
import type { Cause, NextStep } from '../../model/report.js';
import { TRANSIENT } from '../../model/vocabulary.js';
import type { Advisee, Manager, Step, Words } from './manager.js';
import type { ManagerError } from './run.js';

const COST = 'A rerun of what did not finish.';
const GETS_THROUGH = 'Finished work is reused, and this part gets through.';
const LACKS_A_PROGRAM = ['shell/command-not-found', 'python/no-module', 'r/no-package'];
/** These bring a task's software, so none of the task's own settings can bring them. */
const PROVIDERS = ['docker', 'podman', 'singularity', 'apptainer', 'conda', 'mamba', 'micromamba', 'module'];

export function describeFrame({ file, line }: Frame): string {
  return `${file}:${line}`;
}

/** The engine's step for a failed task, in the manager's words. A task's limits are its own, and never its manager's. */
export function adviseOnTask(analysis: Analysis, advisee: Advisee, { name, words, nouns }: Manager): NextStep | null {
  // `RNASEQ:QC:FASTQC` is written, and selected, as FASTQC.
  const task = { ...advisee, task: advisee.task.replace(/.*:/, '') };
  const { fault, report } = analysis;
  const { cause, next } = report;
  if (!cause) return next;
  const step = (kind: NextStep['kind'], { action, command }: Step, expect = GETS_THROUGH): NextStep => ({
    kind,
    action,
    command,
    expect,
    cost: kind === 'fetch' ? 'No rerun, if that output was kept.' : COST,
  });
  const { category } = cause;
  if (task.isRefused) {
    const reply = fault ? "The scheduler's reply names" : `The scheduler's reply, on ${name}'s terminal, names`;
    const action = `${reply} what it would not accept. Correct that in ${words.submission(task)}, and ${words.resume}.`;
    return step('fix', { action }, 'The scheduler takes the job.');
  }
  if (category === 'host-oom') {
    // A heap that the command line caps is not helped by more memory around it.
    const heap = fault?.rule === 'jvm/heap' && next ? `${next.action} ` : '';
    const more = words.memory(task);
    return step('fix', { ...more, action: heap + more.action });
  }
  if (category === 'killed' && report.hypotheses.length > 0) {
    const more = words.memory(task);
    return step('check', { ...more, action: `Lack of memory is the usual reason. ${more.action}` });
  }
  if (category === 'time-limit' && fault?.rule !== 'exit/timed-out') return step('fix', words.time(task));
  if (TRANSIENT.includes(category)) return step('retry', words.retry(task));
  if (category === 'unknown') {
    const shows = 'It shows the error that the command ended with.';
    const { hasOutput } = task;
    // Without an exit status, the scheduler may have ended it.
    if (!task.limits && /^\d[\d_]*$/.test(task.jobId ?? '') && !(hasOutput && task.exit)) {
      const { action } = words.findOutput(task);
      const record = `${action} The scheduler's record of job ${task.jobId} shows whether a limit ended it.`;
      return step('fetch', { action: record, command: `firstfault ${task.jobId}` }, shows);
    }
    return hasOutput ? step('check', words.reproduce(task), shows) : step('fetch', words.findOutput(task), shows);
  }
  const own = fault && (words.mend?.(fault, task, next) ?? adviseOnProgram(fault, task, words));
  if (own) return step('fix', { action: `${own} Then ${words.resume}.` });
  const where = task.task ? `${nouns.definition} ${task.task}` : `the ${nouns.definition}`;
  if (!next || !fault || !hasOwnAdvice(fault, cause)) {
    const frame = cause.owner?.frame ?? (task.frame && describeFrame(task.frame));
    const what = frame ? `${frame}, or what ${where} gives it` : `${where}, or its input`;
    return step('fix', { action: `Correct ${what}, as the message says. Then ${words.resume}.` });
  }
  const isOfSoftware = category === 'environment' && !fault.remedy && analysis.report.cause?.owner?.layer !== 'config';
  const software = isOfSoftware && `Make the change in ${words.software(task)}.`;
  const isOfCommand = category === 'config' && fault.witness === 'application' && fault.frames.length === 0;
  const script = isOfCommand && `The command comes from ${words.script(task)}.`;
  return { ...next, action: told(next.action, software, script, `Then ${words.resume}.`).join(' '), cost: COST };
}

/** For a program that a task lacks, or that answered its command with its help. */
function adviseOnProgram({ rule = '', captures: { name }, message }: Observation, task: Advisee, words: Words) {
  if (/^\s*usage\b/i.test(message))
    return `Compare the command in ${words.script(task)} with the help that it printed: an argument is missing, empty or out of place.`;
  if (!name || !LACKS_A_PROGRAM.includes(rule)) return undefined;
  return PROVIDERS.includes(name) && !rule.startsWith('python/')
    ? `Load or install ${name} on the machines that run the workflow, or choose a profile that needs only what they have.`
    : `Add ${name} to ${words.software(task)}.`;
}

/** Whether the engine has more to say of a fault than to look its message up. */
function hasOwnAdvice(fault: Observation, cause: Cause): boolean {
  const isPlaced = fault.frames.length > 0 || cause.category === 'missing-file';
  return Boolean(fault.rule || cause.guessed || isPlaced || adviceInMessage(fault, cause));
}

/** For an error of the manager's that no rule has a remedy for, the message is the remedy. */
export function adviseOnError({ fault, report }: Analysis, error: ManagerError, manager: Manager): NextStep | null {
  const { name, words } = manager;
  // Python calls a file that it could not tokenize `<tokenize>`.
  const file = error.frame?.file.replace(/^<\w+>$/, "the workflow's script, or of a file that it includes");
  const place = error.frame && `line ${error.frame.line} of ${file}`;
  if (error.remedy) return { ...error.remedy, cost: 'A minute.' };
  if (fault?.rule && !fault.vague && report.next) {
    const { action } = report.next;
    return { ...report.next, action: place ? `${action} ${name} points at ${place}.` : action };
  }
  const cost = 'A few seconds.';
  if (report.cause?.category === 'missing-file') {
    const action = `Correct the path that the message names${place ? `, which is used at ${place}` : ''}. A relative one starts from the folder that ${name} runs in.`;
    return { kind: 'fix', action, expect: words.dryRun, cost };
  }
  if (place) return { kind: 'fix', action: `Correct ${place}, as the message says.`, expect: words.dryRun, cost };
  if (report.cause?.category === 'config') {
    const action = "Correct what the message names, in the command line, the configuration or the workflow's script.";
    return { kind: 'fix', action, expect: words.dryRun, cost };
  }
  return {
    kind: 'check',
    action: `${name} itself failed, and its log shows no failed ${manager.nouns.task}. If the message points at none of your paths or settings, ${words.resume}.`,
    expect: 'It gets further, if the trouble was a passing one.',
    cost: COST,
  };
}

export function adviseOnStop({ name, words }: Manager): NextStep {
  return {
    kind: 'retry',
    action: `If that was not meant, ${words.resumeStopped}, where ${name} can outlive your terminal and has time to finish.`,
    expect: 'Finished work is reused, and the rest runs.',
    cost: COST,
  };
}
