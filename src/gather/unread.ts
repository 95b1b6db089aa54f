import type { Analysis } from '../diagnosis/analysis.js';
import type { MissingEvidence, NextStep } from '../model/report.js';

const READ_THE_REST: NextStep = {
  kind: 'fetch',
  action: "What was read shows no fault. Get what is missing, or give the job's id, and run firstfault again.",
  expect: 'The rest shows a fault, or that the job succeeded.',
  cost: 'Seconds.',
};

/** Adds what the report does not yet list. While some evidence is unread, only a record can say that the job succeeded. */
export function addMissing({ report, logs }: Analysis, missing: readonly MissingEvidence[]): void {
  const listed = new Set(report.missing.map(({ what }) => what));
  report.missing.push(...missing.filter(({ what }) => !listed.has(what)));
  const isPartial = report.missing.some(({ unread }) => unread) || logs.some(({ damage }) => damage !== undefined);
  if (!isPartial || report.outcome !== 'succeeded' || report.subject.kind !== 'log') return;
  report.outcome = 'unknown';
  report.next = READ_THE_REST;
}
