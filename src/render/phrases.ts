import { isDefined, sum, uniqueBy } from '../model/collections.js';
import { capitalise, formatCount, formatDuration, formatRanges, listSome, ownWords, plural } from '../model/format.js';
import type {
  Cause,
  Citation,
  Clue,
  Excerpt,
  Fact,
  Group,
  Hypothesis,
  Member,
  OtherRun,
  Report,
  Subject,
} from '../model/report.js';
import { CATEGORY_LABELS, type Confidence, type Outcome } from '../model/vocabulary.js';

const NEARBY_LINES = 12;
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

export function headline(report: Report): string {
  return `${describeFate(report)}: ${describeVerdict(report)}`;
}

/** Whether the subject has several tasks, shards or workflows. A workflow of one call reads as a single job. */
export function hasMany({ subject, groups }: Pick<Report, 'subject' | 'groups'>): boolean {
  return Math.max(sum(Object.values(subject.members?.byStatus ?? {})), sum(groups.map(({ count }) => count))) > 1;
}

/** The report's facts, with those of a group that is not shown as one. */
export function factsOf(report: Report): Fact[] {
  const facts = hasMany(report) ? report.facts : [...report.groups.flatMap((group) => group.facts), ...report.facts];
  return uniqueBy(facts, ({ label, value }) => `${label} ${value}`);
}

/** `slurm-31007.out: failed, out of host memory`. */
export function describeOtherRun({ label, outcome, category }: OtherRun): string {
  const fate = outcome === 'unknown' && category === null ? 'no fault found' : outcome;
  return `${label}: ${fate}${category === null || category === 'hang' ? '' : `, ${CATEGORY_LABELS[category]}`}`;
}

export function memberNoun({ members }: Subject): string {
  return members?.noun ?? 'member';
}

/** `17 COMPLETED, 4 FAILED`. */
export function describeStatuses({ members }: Subject): string {
  const counts = Object.entries(members?.byStatus ?? {});
  const ofAll = ` of ${formatCount(sum(counts.map(([, count]) => count)))}`;
  return counts
    .sort(([, a], [, b]) => b - a)
    .map(([status, count]) => `${formatCount(count)}${status === 'finished' ? ofAll : ''} ${status}`)
    .join(', ');
}

/** `rank 2`, `ranks 0-3`, or `2,048 ranks (0,2,4,…)` when the list is longer than `room`. */
export function describeRanks(ranks: readonly number[], room = 40): string {
  if (ranks.length === 1) return `rank ${ranks[0]}`;
  const list = formatRanges(ranks);
  if (list.length <= room) return `ranks ${list}`;
  return `${plural(ranks.length, 'rank')} (${list.slice(0, list.lastIndexOf(',', room))},…)`;
}

/** `rank 2 on cn03, step 48139.0, backward stage`; empty when nothing is known. */
export function describePlace({ rank, ranks, host, unit, stage, rankCount }: Cause): string {
  // A lone task is rank 0 only in its launcher's terms.
  const suspects = rankCount === 1 ? [] : rank !== null && ranks.length <= 1 ? [rank] : ranks;
  const who = [suspects.length > 0 && describeRanks(suspects), host && `on ${host}`].filter(Boolean).join(' ');
  return [who, unit, stage && `${stage} stage`].filter(Boolean).join(', ');
}

/** `train.py:63 in score: total += x`; empty when no frame is known. */
export function describeOwner({ owner }: Cause): string {
  if (!owner?.frame) return '';
  const { frame, source, raisedIn } = owner;
  return [frame, source].filter(isDefined).join(': ') + (raisedIn ? `  (raised in ${raisedIn})` : '');
}

/** Where the fix belongs, which need not be where the frame is. */
export function describeLayer({ owner }: Cause): string {
  return owner?.layer.replace('-', ' ') ?? '';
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

/** A hypothesis's reasons, each beside `For` or `Against`. */
export function reasonsOf(hypothesis: Hypothesis): [side: string, reason: string][] {
  const on =
    (side: string) =>
    (reason: string): [string, string] => [side, reason];
  return [...hypothesis.for.map(on('For')), ...hypothesis.against.map(on('Against'))];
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

/** The lines around a citation; empty when the report has none. */
export function linesAround({ file, line }: Citation, excerpts: readonly Excerpt[] = []): Citation[] {
  if (line === null) return [];
  const near = (each: Citation): boolean => Math.abs((each.line ?? 0) - line) <= NEARBY_LINES;
  return excerpts
    .filter((each) => each.file === file && each.firstLine <= line && line < each.firstLine + each.lines.length)
    .flatMap(({ firstLine, lines }) => lines.map((text, index) => ({ file, line: firstLine + index, text })))
    .filter(near);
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
