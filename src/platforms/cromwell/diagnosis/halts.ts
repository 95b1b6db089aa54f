import type { Observation } from '../../../model/event.js';
import { formatDuration, plural } from '../../../model/format.js';
import { recordEvent } from '../../../model/record-event.js';
import type { Citation, NextStep } from '../../../model/report.js';
import type { Outcome } from '../../../model/vocabulary.js';
import type { Rulebook } from '../../../rules/rulebook.js';
import type { Run } from '../../platform.js';
import { stepFor } from './advice.js';
import { type BatchRecord, batchRulings } from './batch-events.js';
import { lastAttempt, type Shard, shardName } from './calls.js';

const AFTER_ABORT: NextStep = {
  kind: 'check',
  action:
    'Find out who aborted it, or whether a cost cap or a server shutdown did. If it was not meant, resubmit unchanged.',
  expect: 'It runs to the end.',
  cost: 'A rerun; with call caching on, the calls that passed are reused.',
};

const FOR_QUOTA: NextStep = {
  kind: 'wait',
  action: 'Wait for other jobs to free the quota, or ask Google for a higher one.',
  expect: 'The calls start by themselves.',
  cost: 'Time only.',
};

function runOf(outcome: Outcome, events: Observation[], advise: Run['advise']): Run {
  return { unit: { subject: { kind: 'workflow', label: 'Workflow' }, logs: [], verdict: { outcome, events } }, advise };
}

const withNext =
  (next: NextStep): Run['advise'] =>
  (analysis) => ({ ...analysis, report: { ...analysis.report, next } });

/** `ending` is the line that shows it, where a log stands in for the records. */
export function abortedRun(file: string, { status }: { status?: string }, ending?: Citation): Run {
  const citation = ending ?? { file, line: null, text: `"status": "${status}"` };
  const summary = 'The workflow was aborted; no call had failed before that.';
  return runOf('failed', [recordEvent({ category: 'cancelled', citation, summary })], withNext(AFTER_ABORT));
}

/** A workflow whose running calls all wait for quota, as Cromwell itself records. */
export function quotaRun(file: string, running: readonly Shard[]): Run | undefined {
  if (running.length === 0 || running.some((shard) => lastAttempt(shard).backendStatus !== 'AwaitingCloudQuota'))
    return undefined;
  const citation = { file, line: null, text: '"backendStatus": "AwaitingCloudQuota"' };
  const summary = `${plural(running.length, 'call')} cannot get a VM within the project's quota yet.`;
  return runOf('pending', [recordEvent({ category: 'resource-limit', citation, summary })], withNext(FOR_QUOTA));
}

/** A call whose Batch job has no VM yet, where the job's events say why. */
export function waitingRun(
  shard: Shard,
  batch: BatchRecord,
  now: number,
  outcome: Outcome,
  rulebook: Rulebook,
): Run | undefined {
  if (!['QUEUED', 'SCHEDULED'].includes(batch.job.status?.state ?? '')) return undefined;
  const reason = batchRulings(batch, rulebook).findLast(({ role }) => role === 'start');
  if (!reason) return undefined;
  const seconds = (now - Date.parse(batch.job.createTime ?? lastAttempt(shard).start ?? '')) / 1000;
  const wait = `${shardName(shard)} has had no VM${seconds > 0 ? ` for ${formatDuration(seconds)}` : ' yet'}`;
  return runOf(outcome, [{ ...reason, force: 'verdict' }], (analysis) => {
    const { report } = analysis;
    report.facts.push({ label: 'Waiting', value: wait });
    const usual = reason.rule === 'batch/quota' ? FOR_QUOTA : report.next;
    report.next = (report.cause && stepFor(shard, report.cause)) ?? usual;
    if (reason.rule === 'batch/no-capacity') {
      const action = 'Wait, or abort it and resubmit with more `zones` or a smaller machine in the runtime section.';
      report.next = { ...FOR_QUOTA, action };
    }
    return analysis;
  });
}
