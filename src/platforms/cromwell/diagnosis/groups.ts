import type { Analysis } from '../../../diagnosis/analysis.js';
import { combineParts, type GroupedParts, groupParts, type Part } from '../../../diagnosis/groups.js';
import { groupBy, isDefined, maxBy, sum, uniqueBy } from '../../../model/collections.js';
import { factsFrom, formatCount, formatDuration, listSome, plural, shellQuote } from '../../../model/format.js';
import type { Group, MissingEvidence, NextStep, Subject } from '../../../model/report.js';
import { signatureOf } from '../../../model/signature.js';
import type { Outcome } from '../../../model/vocabulary.js';
import type { Call } from '../workflow.js';
import { memoryOf, RERUN_COST } from './advice.js';
import { elapsedSeconds, lastAttempt, type Shard } from './calls.js';
import type { ShardFailure } from './failure.js';
import { filesToCheck, ownNames } from './inputs.js';
import { traitFacts } from './traits.js';

const MOST_COMPARED = 1000;
const MOST_LISTED = 3;
const MOST_MISSING = 10;

/** A shard or a workflow, with the failures in it that share one cause. */
export interface FailedPart extends Part {
  failures?: ShardFailure[];
}

/** A part for some failures with one cause. Its signature has the sample's own names masked. */
export function partOf(member: Omit<Part, 'task' | 'analysis'>, failures: ShardFailure[]): FailedPart {
  const [{ culprit, analysis }] = failures as [ShardFailure];
  const { cause } = analysis.report;
  const names = new Set(ownNames(culprit, member.sample));
  const mask = (word: string): string =>
    names.has(word) || word.split(/[._]/).some((piece) => piece === member.sample) ? '#' : word;
  const signature = cause?.signature.replace(/\w[\w.+-]*\w|\w/g, mask) ?? '';
  const report = { ...analysis.report, cause: cause && { ...cause, signature } };
  return { ...member, task: culprit.task, analysis: { ...analysis, report }, failures };
}

/** The report of a workflow's shards or a submission's workflows. `others` are the shards to compare the failed ones with. */
export function combine(
  subject: Subject,
  outcome: Outcome,
  noun: string,
  parts: readonly FailedPart[],
  others: readonly Shard[],
): Analysis {
  const passed = groupBy(
    others.filter(({ status }) => status === 'Done'),
    ({ task }) => task,
  );
  const grouped = groupParts(parts).map((each) => describeGroup(each, passed));
  const analysis = combineParts(subject, outcome, { noun, parts, grouped });
  const { report } = analysis;
  const failed = parts.flatMap((part) => part.failures ?? []);
  const whole = factsFrom({ Resubmit: describeRetries(report.groups, noun), Spent: describeCost(failed) });
  const facts = [...whole, ...(grouped[0]?.example.report.facts ?? [])];
  const missing = summariseMissing(failed.flatMap((failure) => failure.analysis.report.missing));
  return { ...analysis, report: { ...report, facts, missing } };
}

function describeGroup(grouped: GroupedParts, passed: ReadonlyMap<string | undefined, Shard[]>): GroupedParts {
  const parts: FailedPart[] = grouped.parts;
  const failures = parts.flatMap((part) => part.failures ?? []);
  // Advice that suits the hungriest member suits them all, and a retry is safe only if it is for each.
  const hungriest = maxBy(failures, ({ culprit }) => memoryOf(lastAttempt(culprit)) ?? 0);
  const stubborn = failures.find(({ analysis }) => analysis.report.next?.kind !== 'retry');
  const isMixed = grouped.group.next?.kind === 'retry' && stubborn;
  const lead = isMixed || (['host-oom', 'killed'].includes(grouped.group.category) ? hungriest : failures[0]);
  const files = suspectFiles(grouped.group, parts);
  const next = dataStep(grouped.group, failures, files) ?? lead?.analysis.report.next ?? grouped.group.next;
  const failed = parts.flatMap((part) => part.failures?.[0]?.shard ?? []);
  const traits = traitFacts(failed, passed.get(failed[0]?.task)?.slice(0, MOST_COMPARED) ?? []);
  const facts = [...traits, ...factsFrom({ Files: files.join(', '), Spent: describeCost(failures) })];
  return { ...grouped, group: { ...grouped.group, next, facts, safeToRetry: failures.length > 0 && !stubborn } };
}

function suspectFiles({ category }: Group, parts: readonly FailedPart[]): string[] {
  if (category !== 'input-data') return [];
  const files = parts.flatMap(({ sample, failures = [] }) =>
    failures.flatMap(({ culprit, analysis }) => filesToCheck(culprit, sample, analysis.report.cause?.evidence ?? [])),
  );
  return [...new Set(files)];
}

function dataStep(group: Group, failures: readonly ShardFailure[], files: readonly string[]): NextStep | undefined {
  if (files.length === 0 || failures.some(({ shard, culprit }) => shard !== culprit)) return undefined;
  const samples = group.members.map((member) => member.sample).filter(isDefined);
  const listed = files.slice(0, MOST_LISTED);
  const lister = listed.every((file) => file.startsWith('gs://')) ? 'gcloud storage ls -l' : 'ls -lL';
  const isListable = listed.every((file) => file.startsWith(lister === 'ls -lL' ? '/' : 'gs://'));
  const names = samples.length > 0 ? ` of ${listSome(samples, MOST_LISTED)}` : '';
  const specific = group.next?.kind === 'fix' ? `${group.next.action} ` : '';
  return {
    kind: specific ? 'fix' : 'check',
    action: `${specific}Check the ${files.length === 1 ? 'input' : 'inputs'}${names}; a rerun on the same data will fail alike.`,
    command: isListable ? `${lister} ${listed.map(shellQuote).join(' ')}` : undefined,
    expect: 'The file has the defect that the message describes. Mend or replace it, or leave the sample out.',
    cost: RERUN_COST,
  };
}

function describeRetries(groups: readonly Group[], noun: string): string | undefined {
  const safe = groups.flatMap((group, index) => (group.safeToRetry ? [index + 1] : []));
  if (groups.length < 2 || safe.length === 0) return undefined;
  const count = sum(safe.map((number) => groups[number - 1]?.count ?? 0));
  const named = `${safe.length === 1 ? 'group' : 'groups'} ${safe.join(', ')}`;
  const how = groups[0]?.members[0]?.sampleType ? `; --samples ${safe[0]} prints a set to run` : '';
  return `${named} (${plural(count, noun)}) can be resubmitted unchanged${how}`;
}

function describeCost(failures: readonly ShardFailure[]): string | undefined {
  const attempts = failures.flatMap(({ shard }) => shard.attempts);
  const vmSeconds = (call: Call): number | undefined => elapsedSeconds(call.vmStartTime, call.vmEndTime ?? call.end);
  const priced = attempts.filter((call) => (call.vmCostPerHour ?? -1) >= 0 && vmSeconds(call) !== undefined);
  if (priced.length === 0) return undefined;
  const dollars = sum(priced.map((call) => ((vmSeconds(call) ?? 0) / 3600) * (call.vmCostPerHour ?? 0)));
  const time = formatDuration(sum(priced.map((call) => vmSeconds(call) ?? 0)));
  const unpriced =
    attempts.length > priced.length ? `; ${formatCount(attempts.length - priced.length)} more had no price` : '';
  const amount = dollars < 0.005 ? 'under $0.01' : `$${dollars.toFixed(2)}`;
  return `${amount} on ${plural(priced.length, 'failed attempt')} (${time} of VM time)${unpriced}`;
}

/** Five hundred unreadable logs are one piece of news. */
function summariseMissing(missing: readonly MissingEvidence[]): MissingEvidence[] {
  const alike = groupBy(
    uniqueBy(missing, ({ what }) => what),
    ({ what }) => signatureOf(what),
  );
  return [...alike.values()].slice(0, MOST_MISSING).map((same) => {
    const [item, ...others] = same as [MissingEvidence];
    return others.length > 0
      ? { ...item, what: `${item.what} (And ${formatCount(others.length)} more like it.)` }
      : item;
  });
}
