// What every format shows of a report.
import { sum, uniqueBy } from '../model/collections.js';
import type { Citation, Clue, Excerpt, Fact, Report } from '../model/report.js';
import type { Confidence, Outcome } from '../model/vocabulary.js';

const NEARBY_LINES = 12;

export type Mood = 'bad' | 'good' | 'unsure';

const MOODS: Record<Outcome, Mood> = {
  failed: 'bad',
  hung: 'bad',
  succeeded: 'good',
  running: 'good',
  pending: 'unsure',
  unknown: 'unsure',
};

export function moodOf({ outcome, cause, concern }: Report): Mood {
  return concern && !cause ? 'unsure' : MOODS[outcome];
}

/** A headline has one only where there is one known cause. */
export function confidenceOf({ cause, groups }: Report): Confidence | undefined {
  return cause && cause.category !== 'unknown' && groups.length <= 1 ? cause.confidence : undefined;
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

/** The errors that nothing ties to the ending: those shown to be harmless, and the rest. */
export function setAside({ ruledOut }: Report): { cleared: Clue[]; open: Clue[] } {
  return { cleared: ruledOut.filter(({ open }) => !open), open: ruledOut.filter(({ open }) => open) };
}

export function isAmong(citation: Citation | null, others: readonly (Citation | null)[]): boolean {
  return others.some((other) => other && other.file === citation?.file && other.line === citation.line);
}

/** The last words that the cause does not already quote. */
export function unquotedLastWords({ lastWords = [], cause }: Report): Citation[] {
  return lastWords.filter((words) => !isAmong(words, cause?.evidence ?? []));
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
