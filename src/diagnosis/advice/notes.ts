import type { Fact, Hypothesis, NextStep, Report } from '../../model/report.js';

/** What a closer look at one kind of failure adds to a report. */
export interface Notes {
  /** A few words for the headline of a report that has no cause. */
  concern?: string;
  facts?: Fact[];
  hypotheses?: Hypothesis[];
  /** Replaces the rule's own advice. */
  next?: NextStep;
}

export function addNotes(report: Report, { concern, facts = [], hypotheses = [], next }: Notes): void {
  report.facts.push(...facts);
  report.hypotheses.push(...hypotheses);
  if (concern) report.concern = concern;
  report.next = next ?? report.next;
}
