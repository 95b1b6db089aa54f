import type { Analysis } from '../../../diagnosis/analysis.js';
import { isDefined } from '../../../model/collections.js';
import { formatRanges } from '../../../model/format.js';
import type { Cause, Clue, NextStep } from '../../../model/report.js';
import { CATEGORY_LABELS, type Category } from '../../../model/vocabulary.js';
import { parseBatchJobId } from '../workflow.js';
import { RERUN_COST, runtimeFact, stepFor } from './advice.js';
import { lastAttempt, logPlaces, type Shard, shardName, shortName } from './calls.js';
import { inputFiles, isIntermediate, isNamedIn } from './inputs.js';

/** What a task dies of when an earlier call has handed it an empty or partial result. */
const FROM_BAD_INPUT: readonly Category[] = ['input-data', 'application', 'numerical', 'missing-file', 'unknown'];
/** No input causes these. */
const MISTAKE_IN_CODE = /\b(?:Name|Syntax|Indentation)Error\b|syntax error|unbound variable|could not find function/;
const TRANSIENT: readonly Category[] = ['preempted', 'node-failure'];

/** One failed shard, diagnosed. */
export interface ShardFailure {
  shard: Shard;
  /** Where the fault lies: the shard itself, or a call before it that Cromwell marked Done. */
  culprit: Shard;
  analysis: Analysis;
}

interface EarlierAttempt {
  attempt: number;
  cause: Cause;
}

/** Whether the calls that made a shard's inputs are worth a look. */
export function maySufferFromUpstream(shard: Shard, { report: { cause }, fault }: Analysis): boolean {
  if (!cause || !FROM_BAD_INPUT.includes(cause.category)) return false;
  const [lead] = cause.evidence;
  if (!lead || (fault ? MISTAKE_IN_CODE.test(lead.text) : lastAttempt(shard).returnCode === undefined)) return false;
  const named = inputFiles(lastAttempt(shard)).filter((file) => isNamedIn([lead], file));
  if (named.length > 0) return named.some(isIntermediate);
  return cause.category !== 'missing-file' || !fault?.captures.path;
}

/** Makes a fault that an earlier call hid the cause, and the shard's own error its fallout. */
export function blameUpstream(own: ShardFailure, culprit: Shard, hidden: Analysis): ShardFailure {
  const cause = hidden.report.cause as Cause;
  const effect = own.analysis.report.cause as Cause;
  const [source, reader] = [shardName(culprit), shardName(own.shard)];
  const summary = `${cause.summary} Cromwell marked ${source} Done all the same, and ${reader} failed on its output.`;
  const fallout = {
    summary: `${reader}: ${effect.summary}`,
    count: 1,
    ranks: [],
    evidence: effect.evidence[0] ?? null,
  };
  const report = {
    ...hidden.report,
    cause: { ...cause, summary },
    fallout: [fallout, ...hidden.report.fallout],
    missing: own.analysis.report.missing,
  };
  return { shard: own.shard, culprit, analysis: { ...hidden, report } };
}

/** Words a failure in the task's own terms, and sets its earlier attempts beside the last. */
export function sharpen(failure: ShardFailure, attempts: readonly (Analysis | undefined)[]): Analysis {
  const { culprit, analysis } = failure;
  const { cause } = analysis.report;
  if (!cause) return analysis;
  const earlier = attempts.flatMap((each, at) =>
    each?.report.cause ? [{ attempt: culprit.attempts[at]?.attempt ?? at + 1, cause: each.report.cause }] : [],
  );
  const { attempt = 1 } = lastAttempt(culprit);
  const unit = culprit.task ? `${shardName(culprit)}${attempt > 1 ? `, attempt ${attempt}` : ''}` : null;
  const different = earlier.filter((each) => each.cause.category !== cause.category);
  const real = different.filter((each) => ![...TRANSIENT, 'unknown'].includes(each.cause.category));
  const alike = earlier.filter((each) => !different.includes(each)).map((each) => each.attempt);
  const repeats =
    alike.length > 0
      ? { label: 'Attempts', value: `${formatRanges([...alike, attempt])} all ended this way` }
      : undefined;
  const report = {
    ...analysis.report,
    cause: { ...cause, unit },
    otherFaults: [...real.map(attemptClue), ...analysis.report.otherFaults],
    ruledOut: [...different.filter((each) => !real.includes(each)).map(attemptClue), ...analysis.report.ruledOut],
    facts: [runtimeFact(lastAttempt(culprit)), repeats, ...analysis.report.facts].filter(isDefined),
    next: nextStep(failure, cause, real.at(-1)),
  };
  return { ...analysis, report };
}

function attemptClue({ attempt, cause }: EarlierAttempt): Clue {
  const summary = `Attempt ${attempt} was retried (${CATEGORY_LABELS[cause.category]})`;
  return { summary, count: 1, ranks: [], evidence: cause.evidence[0] ?? null };
}

function nextStep({ shard, culprit, analysis }: ShardFailure, cause: Cause, lurking?: EarlierAttempt): NextStep | null {
  // The last attempt may have been cut short before it reached the fault that ended an earlier one.
  if (lurking && [...TRANSIENT, 'unknown'].includes(cause.category)) {
    const { attempt, cause: before } = lurking;
    const step = stepFor(shard, before) ?? { expect: 'The task gets past that point.', cost: RERUN_COST, action: '' };
    const action = `Mend what ended attempt ${attempt} before you resubmit: ${before.summary} ${step.action}`.trim();
    return { ...step, kind: 'check', action };
  }
  if (cause.category === 'unknown') return fetchStep(shard, analysis) ?? analysis.report.next;
  const step = stepFor(culprit, cause) ?? withoutLocalCommand(analysis.report.next, culprit);
  if (!step || culprit === shard || /pipefail/.test(lastAttempt(culprit).commandLine ?? '')) return step;
  const strict = `Start ${shortName(culprit.task ?? '')}'s command with \`set -euo pipefail\`, so that it fails where the fault is.`;
  return { ...step, action: `${step.action} ${strict}` };
}

/** A command about a path on a cloud VM cannot be run once the VM is gone. */
function withoutLocalCommand(step: NextStep | null, shard: Shard): NextStep | null {
  const ranOnVm = logPlaces(lastAttempt(shard)).stderr?.startsWith('gs://');
  return step?.command && ranOnVm && !step.command.includes('gs://') ? { ...step, command: undefined } : step;
}

function fetchStep(shard: Shard, { logs, report }: Analysis): NextStep | undefined {
  const call = lastAttempt(shard);
  const fetch = {
    kind: 'fetch',
    expect: 'It names the step that failed, and why.',
    cost: 'A minute; it only reads.',
  } as const;
  if (call.subWorkflowId) {
    return {
      ...fetch,
      action: `Get the metadata of the subworkflow ${call.subWorkflowId}, which names the failed task's logs.`,
    };
  }
  const command = report.missing.find((missing) => missing.command)?.command;
  if (command) return { ...fetch, action: "Get the task's log, and give it to firstfault.", command };
  if (call.returnCode && logs.length > 0) {
    const why = call.returnCode === 141 ? 'a pipe that `head` closed early' : 'a `grep` with no match or a failed test';
    return {
      kind: 'check',
      action: `Add \`set -x\` at the top of ${shortName(shard.task ?? '')}'s command, and rerun one that failed.`,
      expect: `The last line traced is the step that fails without a word, such as ${why}.`,
      cost: RERUN_COST,
    };
  }
  if (parseBatchJobId(call.jobId) && !call.returnCode) {
    return {
      kind: 'check',
      action: `Check that the image (${call.runtimeAttributes?.docker ?? 'docker'}) exists and has bash, and that the task's account can read its inputs. Then rerun one that failed.`,
      expect: 'A rerun that passes means a fault of the VM; one that fails alike, of the image or inputs.',
      cost: RERUN_COST,
    };
  }
  const action =
    "Run firstfault where the task's logs are. If they are missing there too, the backend's own log tells whether the job started.";
  return logs.length === 0 && logPlaces(call).stderr ? { ...fetch, action } : undefined;
}
