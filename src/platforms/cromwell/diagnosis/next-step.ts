import { basename } from 'node:path/posix';
import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Cause, NextStep } from '../../../model/report.js';
import { TRANSIENT } from '../../../model/vocabulary.js';
import { unstagedPath } from '../../workflow/attempt.js';
import { parseBatchJobId } from '../workflow.js';
import { RERUN_COST, stepFor } from './advice.js';
import { lastAttempt, logPlaces, type Shard, shortName } from './calls.js';
import type { ShardFailure } from './failure.js';
import { renameStep } from './input-names.js';
import { inputFiles } from './inputs.js';

/** How bash starts its own complaints about the script that Cromwell wrote. */
const SHELL_COMPLAINT = /\/(?:docker_)?script: line \d+: /;

export interface EarlierAttempt {
  attempt: number;
  cause: Cause;
}

/** The one thing to do, in terms of the WDL. `lurking` is a real fault that ended an earlier attempt. */
export function nextStep(failure: ShardFailure, cause: Cause, lurking?: EarlierAttempt): NextStep | null {
  const { shard, culprit, analysis, exitCode } = failure;
  // The last attempt may have been cut short before it reached the fault that ended an earlier one.
  if (lurking && [...TRANSIENT, 'unknown'].includes(cause.category)) {
    const { attempt, cause: before } = lurking;
    const step = stepFor(shard, before) ?? { expect: 'The task gets past that point.', cost: RERUN_COST, action: '' };
    const action = `Mend what ended attempt ${attempt} before you resubmit: ${before.summary} ${step.action}`.trim();
    return { ...step, kind: 'check', action };
  }
  if (cause.category === 'unknown') return searchStep(failure) ?? analysis.report.next;
  const rename = cause.rule === 'wdl/input-not-given' ? renameStep(shard.scope.workflow) : undefined;
  const step =
    rename ??
    stepFor(culprit, cause) ??
    commandStep(culprit, analysis) ??
    withoutLocalCommand(analysis.report.next, culprit);
  const { commandLine = '' } = lastAttempt(culprit);
  const ranOn = culprit !== shard || (exitCode === 0 && analysis.fault?.witness === 'application');
  if (!step || !ranOn || /pipefail/.test(commandLine)) return step;
  const strict = `Start ${shortName(culprit.task ?? '')}'s command with \`set -euo pipefail\`, so that it fails where the fault is.`;
  return { ...step, action: `${step.action} ${strict}` };
}

/** For a fault in the task's command, where the usual advice is about a job script. */
function commandStep(shard: Shard, { fault }: Analysis): NextStep | undefined {
  if (!fault || !shard.task || fault.witness !== 'application') return undefined;
  const task = shortName(shard.task);
  const call = lastAttempt(shard);
  const docker = call.runtimeAttributes?.docker;
  const { name } = fault.captures;
  const fix = (action: string): NextStep => ({
    kind: 'fix',
    action,
    expect: 'The task gets past that line.',
    cost: RERUN_COST,
  });
  if (fault.rule === 'shell/command-not-found' && name) {
    return fix(
      docker
        ? `In the WDL, give ${task} a \`docker\` image that has ${name} on its PATH, in place of ${docker}.`
        : `In the WDL, give ${task} a \`docker\` image that has ${name}, or have its command load ${name} or use the full path.`,
    );
  }
  const path = unstagedPath(fault);
  if (path && !inputFiles(call).some((file) => basename(file) === basename(path))) {
    return fix(
      `A task starts in an empty folder. In the WDL, pass ${path} to ${task} as a File input, unless an earlier line of its command should write it.`,
    );
  }
  const isShells = SHELL_COMPLAINT.test(fault.citation.text) && ['config', 'application'].includes(fault.category);
  return isShells
    ? fix(`Correct the command of ${task} in the WDL. The line number is that of the script which Cromwell made of it.`)
    : undefined;
}

/** A command about a path on a cloud VM cannot be run once the VM is gone. */
function withoutLocalCommand(step: NextStep | null, shard: Shard): NextStep | null {
  const ranOnVm = logPlaces(lastAttempt(shard)).stderr?.startsWith('gs://');
  return step?.command && ranOnVm && !step.command.includes('gs://') ? { ...step, command: undefined } : step;
}

/** For a failure whose cause is not known. */
function searchStep({ shard, exitCode, analysis: { logs, report } }: ShardFailure): NextStep | undefined {
  const call = lastAttempt(shard);
  const task = shortName(shard.task ?? '');
  const fetch = {
    kind: 'fetch',
    expect: 'It names the step that failed, and why.',
    cost: 'A minute; it only reads.',
  } as const;
  const check = (action: string, expect: string): NextStep => ({ kind: 'check', action, expect, cost: RERUN_COST });
  if (call.subWorkflowId) {
    const action = `Get the metadata of the subworkflow ${call.subWorkflowId}, which names the failed task's logs.`;
    return { ...fetch, action };
  }
  const command = report.missing.find((missing) => missing.command)?.command;
  if (command) return { ...fetch, action: "Get the task's log, and give it to firstfault.", command };
  if (exitCode && exitCode !== 141 && logs.some(({ output }) => output > 0)) {
    return check(
      `If the last line quoted is a verdict on the data, act on it. If not, add \`set -x\` at the top of ${task}'s command, and rerun one.`,
      'The last line traced is the step that fails.',
    );
  }
  if (exitCode && logs.length > 0) {
    const why = exitCode === 141 ? 'a pipe that `head` closed early' : 'a `grep` with no match or a failed test';
    return check(
      `Add \`set -x\` at the top of ${task}'s command, and rerun one that failed.`,
      `The last line traced is the step that fails without a word, such as ${why}.`,
    );
  }
  if (parseBatchJobId(call.jobId) && !exitCode) {
    return check(
      `Check that the image (${call.runtimeAttributes?.docker ?? 'docker'}) exists and has bash, and that the task's account can read its inputs. Then rerun one that failed.`,
      'A rerun that passes means a fault of the VM; one that fails alike, of the image or inputs.',
    );
  }
  const action =
    "Run firstfault on the run's folder, under cromwell-executions or in its bucket: the task's own logs are there.";
  return logs.length === 0 && shard.attempts.length > 0 ? { ...fetch, action } : undefined;
}
