import type { Analysis } from '../../../diagnosis/analysis.js';
import { groupKey } from '../../../diagnosis/groups.js';
import { countBy, groupBy, sum } from '../../../model/collections.js';
import { factsFrom, formatCount, plural } from '../../../model/format.js';
import type { Clue, MissingEvidence, Subject } from '../../../model/report.js';
import type { Outcome } from '../../../model/vocabulary.js';
import type { Submission, SubmissionRow, Workflow } from '../workflow.js';
import { elapsedSeconds, isFailed, lastAttempt, messagesOf, type Shard, shardName, shardPath } from './calls.js';
import type { ShardFailure } from './failure.js';
import { combine, type FailedPart, partOf } from './groups.js';
import { sampleOf } from './inputs.js';

/** One workflow, as far as it was read. */
export interface WorkflowResult {
  workflow: Workflow;
  /** The name that citations of its metadata use. */
  file: string;
  row?: SubmissionRow;
  shards: Shard[];
  failures: ShardFailure[];
}

/** Past this many, a shard is listed in the details only if its failure was read. */
const MOST_GRID_CELLS = 20_000;

const OUTCOMES: [RegExp, Outcome][] = [
  [/^(Failed|Abort)/, 'failed'],
  [/^Succeeded$/, 'succeeded'],
  [/^Running$/, 'running'],
  [/^(Submitt|On Hold|Queued|Launching|Accepted|Evaluating)/, 'pending'],
];

export function outcomeOf(status = ''): Outcome {
  return OUTCOMES.find(([pattern]) => pattern.test(status))?.[1] ?? 'unknown';
}

/** Terra's own account of a workflow, which is all there is when Cromwell never ran it or saw nothing wrong. */
export function terraMessages({ inputResolutions = [], messages = [] }: SubmissionRow): string[] {
  const unresolved = inputResolutions.map(({ inputName, error }) =>
    inputName ? `${inputName}: ${error}` : `${error}`,
  );
  return [...unresolved, ...messages];
}

export function workflowReport(result: WorkflowResult, halt: Analysis | undefined): Analysis {
  const { workflow, file, row, shards, failures } = result;
  const { id, status, start, end } = workflow;
  const { entityName, entityType } = row?.workflowEntity ?? {};
  const subject = subjectOf(workflow, entityName);
  const failed = shards.filter(isFailed);
  const found = new Map(failures.map((failure) => [failure.shard, failure]));
  const drawn = shards.filter((shard, index) => index < MOST_GRID_CELLS || found.has(shard));
  const parts = drawn.map((shard): FailedPart => {
    const member = { id: shardName(shard), status: shard.status };
    const failure = found.get(shard);
    return failure
      ? partOf({ ...member, sample: entityName ?? sampleOf(shard), sampleType: entityType }, [failure])
      : member;
  });
  const noun = nounFor(shards, failed);
  const whole = combine(subject, failed.length > 0 ? 'failed' : outcomeOf(status), noun, parts, shards);
  whole.report.subject.members = countByStatus(noun, shards);
  if (halt) halt.report.subject = whole.report.subject;
  const { report } = halt ?? whole;
  report.details.grid = whole.report.details.grid;
  if (failed.length > 0 && status === 'Running')
    report.facts.unshift({ label: 'Status', value: 'still running, but it cannot succeed' });
  if (failed.length === 0) report.ruledOut.push(...retriesMadeGood(shards, file));
  report.missing.unshift(...unread(failed.length - failures.length, `failed ${noun}`));
  report.details.checklist.unshift(
    ...factsFrom({ Workflow: id, Status: status, Started: start, Ended: end, Root: workflow.workflowRoot }),
  );
  return halt ?? whole;
}

function subjectOf({ id, workflowName, start, end }: Workflow, sample: string | undefined): Subject {
  const words = ['Workflow', workflowName, id && (workflowName ? `(${id.slice(0, 8)})` : id), sample && `on ${sample}`];
  return { kind: 'workflow', label: words.filter(Boolean).join(' '), id, elapsedSeconds: elapsedSeconds(start, end) };
}

function countByStatus(noun: string, members: readonly { status?: string }[]): Subject['members'] {
  return { noun, byStatus: countBy(members, ({ status = 'Unknown' }) => status) };
}

function nounFor(shards: readonly Shard[], failed: readonly Shard[]): string {
  if (shards.length === 1 && shards[0]?.attempts.length === 0) return 'workflow';
  return failed.some((shard) => shardPath(shard).length > 0) ? 'shard' : 'call';
}

function retriesMadeGood(shards: readonly Shard[], file: string): Clue[] {
  const retried = shards.filter((shard) => shard.attempts.length > 1 && shard.status === 'Done');
  return [...groupBy(retried, (shard) => shard.task).values()].map((same) => {
    const [shard] = same as [Shard];
    const [text] = messagesOf(shard.attempts[0]?.failures);
    const summary = `${shardName(shard)} ${/preempt/i.test(text ?? '') ? 'was preempted' : 'failed'}, then passed on attempt ${lastAttempt(shard).attempt ?? shard.attempts.length}`;
    return { summary, count: same.length, ranks: [], evidence: text ? { file, line: null, text } : null };
  });
}

function unread(count: number, noun: string): MissingEvidence[] {
  const [was, is] = count === 1 ? ['was', 'is'] : ['were', 'are'];
  const what = `${plural(count, noun)} ${was} left unread, and ${is} in no group; raise --max-failures to read more.`;
  return count > 0 ? [{ what }] : [];
}

/** A workflow that failed in two ways is in both groups, and is safe to resubmit in neither unless in both. */
function partsOfWorkflow(member: FailedPart, { failures }: WorkflowResult): FailedPart[] {
  const keyOf = (failure: ShardFailure): string => {
    const { task, analysis } = partOf({ ...member, sample: sampleOf(failure.shard) ?? member.sample }, [failure]);
    return `${task} ${analysis?.report.cause && groupKey(analysis.report.cause)}`;
  };
  const lasting = failures.filter(({ analysis }) => analysis.report.next?.kind !== 'retry');
  return [...groupBy(lasting.length > 0 ? lasting : failures, keyOf).values()].map((same) => partOf(member, same));
}

export interface SubmissionResult {
  submission: Submission;
  results: Map<SubmissionRow, WorkflowResult>;
  /** The shards of a few workflows that passed. */
  passed: Shard[];
  /** Why these rows are not getting on, where none has failed. */
  halts: Map<SubmissionRow, Analysis>;
}

export function submissionReport({ submission, results, passed, halts }: SubmissionResult): Analysis {
  const { submissionId, methodConfigurationName: name, workflows: rows = [] } = submission;
  const label = submissionId
    ? `Submission ${submissionId.slice(0, 8)}${name ? ` (${name})` : ''}`
    : 'The set of workflows';
  const subject: Subject = { kind: 'submission', label, id: submissionId };
  const parts = rows.flatMap((row, index): FailedPart[] => {
    const { entityName: sample, entityType: sampleType } = row.workflowEntity ?? {};
    const member = { id: row.workflowId ?? `row ${index + 1}`, status: row.status ?? 'Unknown', sample, sampleType };
    const result = results.get(row);
    if (result?.failures.length) return partsOfWorkflow(member, result);
    return [{ ...member, analysis: halts.get(row) }];
  });
  const outcomes = rows.map((row) => halts.get(row)?.report.outcome ?? outcomeOf(row.status));
  const outcome = (['failed', 'running', 'pending', 'unknown', 'succeeded'] as const).find((each) =>
    outcomes.includes(each),
  );
  const analysis = combine(subject, outcome ?? outcomeOf(submission.status), 'workflow', parts, passed);
  const { report } = analysis;
  report.subject.members = countByStatus('workflow', rows);
  const left = sum([...results.values()].map((each) => each.shards.filter(isFailed).length - each.failures.length));
  const what = `${formatCount(left)} more failed shards were left unread; give one workflow to read all of its shards.`;
  const unopened = rows.filter((row) => row.status === 'Failed' && !results.has(row));
  report.missing.unshift(...unread(unopened.length, 'failed workflow'), ...(left > 0 ? [{ what }] : []));
  report.details.checklist.unshift(
    ...factsFrom({ Submission: submissionId, Submitted: submission.submissionDate, Status: submission.status }),
  );
  return analysis;
}
