import type { Fact, Hypothesis, NextStep, Report } from '../../model/report.js';

/** What a closer look at one kind of failure adds to a report. */
export interface Notes {
  facts?: Fact[];
  hypotheses?: Hypothesis[];
  /** Replaces the rule's own advice. */
  next?: NextStep;
}

export function addNotes(report: Report, { facts = [], hypotheses = [], next }: Notes): void {
  report.facts.push(...facts);
  report.hypotheses.push(...hypotheses);
  report.next = next ?? report.next;
}
