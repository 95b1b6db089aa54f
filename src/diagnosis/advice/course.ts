import type { Verdict } from '../../model/unit.js';
import type { Course } from '../../training/course.js';
import type { Analysis } from '../analysis.js';
import { progressFact } from '../checklist.js';
import { mainSeries } from '../pace.js';
import { nonFiniteNotes } from './non-finite.js';
import { addNotes } from './notes.js';
import { seriesPoints, slowdownNotes } from './slowdown.js';

/** Adds what the run's steps show to a report whose cause, outcome and rule's advice are settled. */
export function adviseOnCourse(analysis: Analysis, { logs }: Course, verdict: Verdict | undefined): void {
  const { report, fault, pace } = analysis;
  const series = seriesPoints(mainSeries(logs));
  const category = report.cause?.category;
  report.details.series = series;
  if (fault && !verdict) report.facts.unshift(...progressFact(pace));
  if (fault && category === 'numerical') {
    const log = logs.find(({ file }) => file === fault.citation.file);
    addNotes(report, nonFiniteNotes(fault, log, report.next?.cost ?? ''));
  }
  const marked = category === 'hang' ? series.at(-1) : series.find(({ step }) => step >= Number(fault?.captures.step));
  if (marked) marked.mark = category === 'hang' ? 'stall' : 'first-nan';
  const slowdown = slowdownNotes(series, logs);
  addNotes(report, report.cause ? { facts: slowdown.facts } : slowdown);
}
