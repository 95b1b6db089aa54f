import { maxBy } from '../../../model/collections.js';
import { costOf, hoursOf } from '../../../model/cost.js';
import type { Report } from '../../../model/report.js';
import { SITE_ADVICE } from '../../../model/site.js';
import { BLANK_JOB, type SweepJob } from '../../../model/sweep.js';

/** The tasks of an array in one evidence folder are one row, with the hours of them all. */
export function familyRow(id: string, rows: readonly SweepJob[]): SweepJob {
  const lead = maxBy(rows, costOf) ?? BLANK_JOB;
  return { ...lead, ...(rows.length > 1 && hoursOf(rows)), id };
}

export function withDiagnosis(row: SweepJob, { outcome, cause, next, facts, groups }: Report): SweepJob {
  if (!cause) return { ...row, outcome };
  const { category, confidence, summary, signature, host } = cause;
  const advice = [...facts, ...(groups[0]?.facts ?? [])].find(({ label }) => label === SITE_ADVICE);
  const { file = null, line = null, text = null } = cause.evidence[0] ?? {};
  return {
    ...row,
    outcome,
    category,
    confidence,
    summary,
    signature,
    host,
    file,
    line,
    text,
    next: [next?.action, advice?.value].filter(Boolean).join(' ') || null,
  };
}
