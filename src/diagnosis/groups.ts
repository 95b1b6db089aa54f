import { countBy, groupBy } from '../model/collections.js';
import type { Cause, Group, Member, Subject } from '../model/report.js';
import { type Category, type Outcome, TRANSIENT } from '../model/vocabulary.js';
import type { Analysis } from './analysis.js';
import { blankAnalysis } from './blank.js';

/** One array task, shard or workflow. One that did not fail needs no analysis. */
export interface Part extends Member {
  status: string;
  /** The call or job name: failures of different tasks are never one group. */
  task?: string;
  analysis?: Analysis;
}

export interface GroupedParts {
  group: Group;
  parts: Part[];
  /** The first part's. */
  example: Analysis;
}

/** One remedy serves these, however each was worded. */
const ONE_REMEDY: readonly Category[] = ['host-oom', 'gpu-oom', 'time-limit', 'preempted', 'node-failure', 'cancelled'];

export function groupKey({ category, signature }: Pick<Cause, 'category' | 'signature'>): string {
  return ONE_REMEDY.includes(category) ? category : `${category} ${signature}`;
}

/** Groups the parts that have a cause by task, category and masked message. The largest group comes first. */
export function groupParts(parts: readonly Part[]): GroupedParts[] {
  const failed = parts.flatMap((part) => {
    const cause = part.analysis?.report.cause;
    return part.analysis && cause ? [{ part, cause, analysis: part.analysis }] : [];
  });
  // A guess at such a cause is kept apart from the members that show it.
  const alike = groupBy(
    failed,
    ({ part, cause }) =>
      `${part.task} ${groupKey(cause)} ${cause.confidence === 'possible' && ONE_REMEDY.includes(cause.category)}`,
  );
  return [...alike.values()]
    .sort((a, b) => b.length - a.length)
    .map((members) => {
      const { part, cause, analysis } = members[0] as (typeof failed)[number];
      const group: Group = {
        category: cause.category,
        count: members.length,
        confidence: cause.confidence,
        summary: cause.summary,
        rule: cause.rule,
        task: part.task ?? null,
        members: members.map(({ part: { id, sample, sampleType } }) => ({ id, sample, sampleType })),
        evidence: cause.evidence,
        next: analysis.report.next,
        safeToRetry: TRANSIENT.includes(cause.category),
        facts: analysis.report.facts,
      };
      return { group, parts: members.map((member) => member.part), example: analysis };
    });
}

/** The report of a whole array or submission: its groups, and the cause and next step of the first. Facts stand in the groups. */
export function combineParts(
  subject: Subject,
  outcome: Outcome,
  { noun, parts, grouped }: { noun: string; parts: readonly Part[]; grouped: readonly GroupedParts[] },
): Analysis {
  const [largest] = grouped;
  const lead = largest?.example ?? blankAnalysis(subject, outcome);
  const groupOf = new Map(grouped.flatMap((each, index) => each.parts.map((part) => [part, index] as const)));
  const grid = parts.map((part) => ({
    id: part.id,
    sample: part.sample,
    status: part.status,
    group: groupOf.get(part) ?? null,
  }));
  return {
    ...lead,
    report: {
      ...lead.report,
      subject: { ...subject, members: { noun, byStatus: countBy(parts, ({ status }) => status) } },
      outcome,
      groups: grouped.map(({ group }) => group),
      facts: [],
      missing: [...lead.report.missing],
      next: largest?.group.next ?? null,
      details: { ...lead.report.details, grid },
    },
  };
}
