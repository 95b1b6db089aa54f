import type { Analysis } from '../../../diagnosis/analysis.js';
import { factsFrom, formatRanges } from '../../../model/format.js';
import type { Cause, Clue } from '../../../model/report.js';
import { CATEGORY_LABELS, type Category, TRANSIENT } from '../../../model/vocabulary.js';
import { describeRuntime } from './advice.js';
import { lastAttempt, type Shard, shardName, shortName } from './calls.js';
import { inputFiles, isIntermediate, isNamedIn } from './inputs.js';
import { type EarlierAttempt, nextStep } from './next-step.js';

/** What a task dies of when an earlier call has handed it an empty or partial result. */
const FROM_BAD_INPUT: readonly Category[] = ['input-data', 'application', 'numerical', 'missing-file', 'unknown'];
/** No input causes these. */
const MISTAKE_IN_CODE = /\b(?:Name|Syntax|Indentation)Error\b|syntax error|unbound variable|could not find function/;
const GENERATED_SCRIPT = /(?:^|\/)(?:docker_)?script:\d+/;

/** One failed shard, diagnosed. */
export interface ShardFailure {
  shard: Shard;
  /** Where the fault lies: the shard itself, or a call before it that Cromwell marked Done. */
  culprit: Shard;
  analysis: Analysis;
  /** The shard's own, where it was found. Metadata often lacks it. */
  exitCode?: number;
}

/** Whether the calls that made a shard's inputs are worth a look. */
export function maySufferFromUpstream(shard: Shard, { report: { cause }, fault }: Analysis): boolean {
  if (!cause || !FROM_BAD_INPUT.includes(cause.category)) return false;
  const [lead] = cause.evidence;
  if (!lead || (fault && MISTAKE_IN_CODE.test(lead.text))) return false;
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
  return { ...own, culprit, analysis: { ...hidden, report } };
}

/** Words a failure in the task's own terms, and sets its earlier attempts beside the last. */
export function sharpen(failure: ShardFailure, attempts: readonly Analysis[]): Analysis {
  const { culprit, analysis } = failure;
  const { cause } = analysis.report;
  if (!cause) return analysis;
  const earlier = attempts.flatMap((each, at) =>
    each.report.cause ? [{ attempt: culprit.attempts[at]?.attempt ?? at + 1, cause: each.report.cause }] : [],
  );
  const { attempt = 1 } = lastAttempt(culprit);
  const unit = culprit.task ? `${shardName(culprit)}${attempt > 1 ? `, attempt ${attempt}` : ''}` : null;
  const different = earlier.filter((each) => each.cause.category !== cause.category);
  const real = different.filter((each) => ![...TRANSIENT, 'unknown'].includes(each.cause.category));
  const alike = earlier.filter((each) => !different.includes(each)).map((each) => each.attempt);
  const facts = factsFrom({
    Runtime: describeRuntime(lastAttempt(culprit)),
    Attempts: alike.length > 0 && `${formatRanges([...alike, attempt])} all ended this way`,
  });
  const report = {
    ...analysis.report,
    cause: { ...cause, unit, owner: ownerIn(culprit, cause) },
    otherFaults: [...real.map(attemptClue), ...analysis.report.otherFaults],
    ruledOut: [...different.filter((each) => !real.includes(each)).map(attemptClue), ...analysis.report.ruledOut],
    facts: [...facts, ...analysis.report.facts],
    next: nextStep(failure, cause, real.at(-1)),
  };
  return { ...analysis, report };
}

/** Nobody edits the script that Cromwell writes. */
function ownerIn({ task }: Shard, { owner }: Cause): Cause['owner'] {
  const isGenerated = task && owner?.frame && GENERATED_SCRIPT.test(owner.frame);
  return isGenerated ? { ...owner, frame: `the command of ${shortName(task)}, in the WDL` } : owner;
}

function attemptClue({ attempt, cause }: EarlierAttempt): Clue {
  const summary = `Attempt ${attempt} was retried (${CATEGORY_LABELS[cause.category]})`;
  return { summary, count: 1, ranks: [], evidence: cause.evidence[0] ?? null };
}

/** A batch job that Cromwell submitted. Its script is Cromwell's, so the remedy lies in the WDL. */
export function asCall(
  job: Analysis,
  { workflow, call, shard: shardIndex }: { workflow: string; call: string; shard: number },
): Analysis {
  const shard = { task: call, status: 'Failed', attempts: [{ shardIndex }], scope: { workflow: {} } };
  const { cause, outcome, facts, next } = job.report;
  const whose = {
    label: 'Task of',
    value: `Cromwell submitted this job for ${shardName(shard)} of workflow ${workflow}.`,
  };
  const step = cause && outcome === 'failed' ? nextStep({ shard, culprit: shard, analysis: job }, cause) : next;
  // The scheduler's command would submit Cromwell's script by hand.
  const own = step && outcome === 'failed' && step.command === next?.command ? { ...step, command: undefined } : step;
  return { ...job, report: { ...job.report, facts: [whose, ...facts], next: own } };
}
