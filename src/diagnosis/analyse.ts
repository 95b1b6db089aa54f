import { splitRuns } from '../engine/runs.js';
import type { OtherRun } from '../model/report.js';
import type { Unit } from '../model/unit.js';
import type { Rulebook } from '../rules/rulebook.js';
import { analyseRun } from './analyse-run.js';
import type { Analysis } from './analysis.js';
import { checklistOf } from './checklist.js';
import { withLoop } from './loop.js';

/** Earlier runs past this many are not worth a line each. */
const MOST_OTHER_RUNS = 20;

/** The one entry to the engine: a unit's logs and verdict to the first fault of its last run. */
export function analyse(unit: Unit, rulebook: Rulebook): Analysis {
  const { last, earlier } = splitRuns(unit.logs);
  const before = earlier
    .slice(0, MOST_OTHER_RUNS)
    .map((run) => ({ ...run, ...analyseRun({ subject: unit.subject, logs: run.logs }, rulebook) }));
  // Of a series of restarts, the first attempt is the one that broke something.
  const firstAttempt = before.findLast((_, index) => before.slice(0, index + 1).every((run) => run.wasRestarted));
  const run = analyseRun({ ...unit, logs: last }, rulebook, firstAttempt?.decision.fault);
  const analysis = { ...withLoop(run, rulebook), logs: unit.logs };
  const { report } = analysis;
  report.details.checklist.unshift(...checklistOf(unit.logs));
  if (before.length > 0) {
    report.otherRuns = before.map(
      ({ label, analysis: { report: own } }): OtherRun => ({
        label,
        outcome: own.outcome,
        category: own.cause?.category ?? null,
      }),
    );
  }
  return analysis;
}
