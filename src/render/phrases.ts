import { isDefined, sum } from '../model/collections.js';
import { capitalise, formatCount, formatDuration, formatRanges, listSome, ownWords, plural } from '../model/format.js';
import type {
  Cause,
  Citation,
  Clue,
  Fact,
  Group,
  Hypothesis,
  Member,
  NextStep,
  OtherRun,
  Report,
  Subject,
} from '../model/report.js';
import { CATEGORY_LABELS, type Confidence, FINISHED_ITEM, type Outcome } from '../model/vocabulary.js';
import { hasMany } from './selection.js';

/** A label and its text. One with no text is not shown. */
export type Pair = readonly [label: string, text: string | null | undefined];

const LONGEST_OWN_WORDS = 90;

const OUTCOME_WORDS: Record<Outcome, [verb: string, beforeTime: string]> = {
  failed: ['failed', 'after'],
  succeeded: ['succeeded', 'in'],
  hung: ['hung', 'after'],
  pending: ['is pending', 'after'],
  running: ['is still running', 'after'],
  unknown: ['has no clear ending', 'after'],
};

/** `Job 48139 failed after 2h 14m`. */
export function describeFate({ subject, outcome }: Pick<Report, 'subject' | 'outcome'>): string {
  const [verb, beforeTime] = OUTCOME_WORDS[outcome];
  const time = subject.elapsedSeconds ? ` ${beforeTime} ${formatDuration(subject.elapsedSeconds)}` : '';
  return `${subject.label} ${verb}${time}`;
}

/** `out of host memory`, or `3 causes in 14 of 100 tasks`. */
export function describeVerdict({ subject, outcome, cause, concern, groups }: Report): string {
  if (!cause && concern) return outcome === 'unknown' ? concern : `no error, but ${concern}`;
  if (!cause) return 'no fault found';
  if (outcome === 'hung' && cause.category === 'hang' && groups.length === 0) return 'stopped making progress';
  if (cause.guessed && !hasMany({ subject, groups })) return `"${ownWords(cause.summary, LONGEST_OWN_WORDS)}"`;
  const isMixed = groups.some(({ category }) => category !== cause.category);
  const what = isMixed ? plural(groups.length, 'cause') : CATEGORY_LABELS[cause.category];
  const failed = sum(groups.map((group) => group.count));
  const all = sum(Object.values(subject.members?.byStatus ?? {}));
  if (failed === 0 || all < Math.max(failed, 2)) return what;
  return `${what} in ${formatCount(failed)} of ${plural(all, memberNoun(subject))}`;
}

/** One of two runs that are compared: its fate, and its cause if it has one. */
export function describeRun(run: Pick<Report, 'subject' | 'outcome' | 'cause'>): string[] {
  const { cause } = run;
  return cause ? [`${describeFate(run)}: ${CATEGORY_LABELS[cause.category]}`, cause.summary] : [describeFate(run)];
}

export function headline(report: Report): string {
  return `${describeFate(report)}: ${describeVerdict(report)}`;
}

/** `slurm-31007.out: failed, out of host memory`. */
export function describeOtherRun({ label, outcome, category }: OtherRun): string {
  const fate = outcome === 'unknown' && category === null ? 'no fault found' : outcome;
  return `${label}: ${fate}${category === null || category === 'hang' ? '' : `, ${CATEGORY_LABELS[category]}`}`;
}

export function memberNoun({ members }: Subject): string {
  return members?.noun ?? 'member';
}

/** `Tasks`. */
export function membersTitle(subject: Subject): string {
  return `${capitalise(memberNoun(subject))}s`;
}

/** `17 COMPLETED, 4 FAILED`. */
export function describeStatuses({ members }: Subject): string {
  const counts = Object.entries(members?.byStatus ?? {});
  const ofAll = ` of ${formatCount(sum(counts.map(([, count]) => count)))}`;
  return counts
    .sort(([, a], [, b]) => b - a)
    .map(([status, count]) => `${formatCount(count)}${status === FINISHED_ITEM ? ofAll : ''} ${status}`)
    .join(', ');
}

/** `rank 2`, `ranks 0-3`, or `2,048 ranks (0,2,4,…)` when the list is longer than `room`. */
export function describeRanks(ranks: readonly number[], room = 40): string {
  if (ranks.length === 1) return `rank ${ranks[0]}`;
  const list = formatRanges(ranks);
  if (list.length <= room) return `ranks ${list}`;
  return `${plural(ranks.length, 'rank')} (${list.slice(0, list.lastIndexOf(',', room))},…)`;
}

/** Where a fault was met, and where its fix belongs. */
export function whereabouts(cause: Cause | null, hasLayer = true): Pair[] {
  if (!cause) return [];
  return [
    ['Where', describePlace(cause)],
    ['Layer', hasLayer ? cause.owner?.layer.replace('-', ' ') : ''],
    ['Look in', describeOwner(cause)],
  ];
}

/** `rank 2 on cn03, step 48139.0, backward stage`. */
function describePlace({ rank, ranks, host, unit, stage, rankCount }: Cause): string {
  // A lone task is rank 0 only in its launcher's terms.
  const suspects = rankCount === 1 ? [] : rank !== null && ranks.length <= 1 ? [rank] : ranks;
  const who = [suspects.length > 0 && describeRanks(suspects), host && `on ${host}`].filter(Boolean).join(' ');
  return [who, unit, stage && `${stage} stage`].filter(Boolean).join(', ');
}

/** `train.py:63 in score: total += x`. */
function describeOwner({ owner }: Cause): string {
  if (!owner?.frame) return '';
  const { frame, source, raisedIn } = owner;
  return [frame, source].filter(isDefined).join(': ') + (raisedIn ? `  (raised in ${raisedIn})` : '');
}

export function locate({ file, line }: Pick<Citation, 'file' | 'line'>): string {
  return line === null ? file : `${file}:${line}`;
}

/** `ranks 0-3, 12 times, first at line 7990`. The file is named unless it is `knownFile`. */
export function describeSpread({ summary, count, ranks, evidence }: Clue, knownFile?: string): string {
  const isRepeated = count > Math.max(1, ranks.length);
  const place = evidence?.file === knownFile && evidence?.line ? `line ${evidence.line}` : evidence && locate(evidence);
  return [
    ranks.length > 0 && !/\branks? \d|\d ranks\b/i.test(summary) && describeRanks(ranks, 24),
    isRepeated && `${formatCount(count)} times`,
    place && !summary.includes(place) && (count > 1 ? `first at ${place}` : place),
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeClue(clue: Clue, knownFile?: string): string {
  const spread = describeSpread(clue, knownFile);
  return spread ? `${clue.summary.replace(/\.$/, '')} (${spread})` : clue.summary;
}

/** `Out of host memory in 14 shards of Align`. */
export function describeGroup({ count, task, category }: Group, subject: Subject): string {
  return `${capitalise(CATEGORY_LABELS[category])} in ${plural(count, memberNoun(subject))}${task ? ` of ${task}` : ''}`;
}

/** `3,7,9-20`, `48213_[3,7]` or `NA12878, NA12891 and 12 more`, in about `room` characters. */
export function describeMembers(members: readonly Member[], room = Number.POSITIVE_INFINITY): string {
  const numbered = members.map(({ id, sample }) => (sample ? null : /^(.*\D)?(\d{1,9})$/.exec(id)));
  const prefix = numbered[0]?.[1];
  if (members.length > 1 && numbered.every((match) => match && match[1] === prefix)) {
    const ranges = formatRanges(numbered.map((match) => Number(match?.[2])));
    const list = ranges.length > room ? `${ranges.slice(0, ranges.lastIndexOf(',', room))},…` : ranges;
    return prefix?.endsWith('_') ? `${prefix}[${list}]` : `${prefix ?? ''}${list}`;
  }
  const names = members.map(({ id, sample }) => (sample && id.length < 12 ? `${sample} (${id})` : (sample ?? id)));
  let length = 0;
  const shown = names.filter((name, index) => {
    length += name.length + 2;
    return index === 0 || length <= room;
  });
  return listSome(names, shown.length);
}

export const CONFIDENCE_MEANINGS: Record<Confidence, string> = {
  confirmed: 'independent sources agree',
  likely: 'one direct, fatal record',
  possible: 'the evidence is indirect',
};

/** What to call the cause: an unknown one is only what was seen, and a pending job has no fault. */
export function causeTitle({ cause, outcome }: Report): string {
  if (cause?.category === 'unknown') return 'Seen';
  return outcome === 'pending' ? 'Reason' : 'First fault';
}

/** A hypothesis's reasons, each beside its side. */
export function reasonsOf(hypothesis: Hypothesis): Pair[] {
  return [
    ...hypothesis.for.map((reason): Pair => ['For', reason]),
    ...hypothesis.against.map((reason): Pair => ['Against', reason]),
  ];
}

export function pairsOf(facts: readonly Fact[]): Pair[] {
  return facts.map(({ label, value }) => [label, value]);
}

export function termsOf({ expect, cost }: NextStep): Pair[] {
  return [
    ['Expect', expect],
    ['Cost', cost],
  ];
}

export function nextStepTitle({ groups }: Report): string {
  return groups.length > 1 ? 'Next step, for group 1' : 'Next step';
}

/** The heading of a log's last lines. */
export function describeTail(tail: readonly Citation[]): string {
  return `The last ${tail.length === 1 ? 'line' : plural(tail.length, 'line')} of ${tail[0]?.file}`;
}

/** Lines of one file, each after its number. */
export function numberLines(lines: readonly Citation[]): string {
  const digits = String(lines.at(-1)?.line ?? '').length;
  return lines.map(({ line, text }) => `${String(line ?? '').padStart(digits)}  ${text}`).join('\n');
}

const REDACTED_NOUNS: Record<string, [string, string?]> = {
  address: ['address', 'addresses'],
  email: ['e-mail address', 'e-mail addresses'],
  job: ['job name'],
  dir: ['folder'],
  data: ['data name'],
  name: ['other name'],
};

/** What `--redact` replaced, with its warning; empty when it was not asked for. */
export function describeRedaction(counts: Record<string, number> | undefined): string {
  if (!counts) return '';
  const kinds = Object.entries(counts).map(([kind, count]) => plural(count, ...(REDACTED_NOUNS[kind] ?? [kind])));
  return `Replaced ${kinds.join(', ') || 'no names'}. Some may remain: read it before you post it.`;
}
