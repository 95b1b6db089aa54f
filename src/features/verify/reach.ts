import type { Analysis } from '../../diagnosis/analysis.js';
import { formatDuration } from '../../model/format.js';
import type { Verification } from '../../model/verification.js';

/** Runs vary in speed, so only one that has lasted this many times as long is surely further on. */
const WELL_PAST = 2;

/** How a later run stands to the step at which an earlier one failed. */
export interface Reach {
  /** Undefined when the two runs' progress cannot be compared. */
  isPast?: boolean;
  /** `step 12, and the fault came at step 40`. */
  words: string;
}

type Runs = Pick<Verification, 'before' | 'after'>;

export function reachOf(before: Analysis, after: Analysis, runs: Runs): Reach {
  return reachByTime(runs) ?? reachBySteps(before, after, runs);
}

function reachBySteps(before: Analysis, after: Analysis, runs: Runs): Reach {
  const [failedAt, reached] = [runs.before.step, runs.after.step];
  const counter = after.pace.last?.counter ?? before.pace.last?.counter ?? 'step';
  if (failedAt === null) {
    // It failed before its work began, so any counted work is beyond that.
    const isPast = reached !== null && before.pace.last === undefined ? true : undefined;
    return { isPast, words: reached === null ? '' : `${counter} ${reached}` };
  }
  const earlier = `the earlier run failed at ${before.pace.last?.counter ?? 'step'} ${failedAt}`;
  const isOtherCount = reached !== null && before.pace.last?.counter !== after.pace.last?.counter;
  if (isOtherCount || (reached === null && after.report.outcome === 'succeeded')) return { words: '' };
  if (reached === null) return { isPast: false, words: `no ${counter} yet; ${earlier}` };
  // A run that failed after its last step, in saving say, is passed by one that finishes at that same step.
  const wasLastStep = failedAt >= (before.pace.last?.total ?? after.pace.last?.total ?? failedAt) - 1;
  const isPast = reached > failedAt || (reached === failedAt && wasLastStep && after.report.outcome === 'succeeded');
  return { isPast, words: `${counter} ${reached}; ${earlier}` };
}

/** Where the earlier log counts no steps, a run that has not finished is measured by the clock. */
function reachByTime({ before, after }: Runs): Reach | undefined {
  const [failedAfter, elapsed] = [before.subject.elapsedSeconds, after.subject.elapsedSeconds];
  if (before.step !== null || after.outcome === 'succeeded' || !failedAfter || elapsed === undefined) return undefined;
  const words = `${formatDuration(elapsed)}; the earlier run failed after ${formatDuration(failedAfter)}`;
  if (elapsed > WELL_PAST * failedAfter) return { isPast: true, words };
  return elapsed < failedAfter ? { isPast: false, words } : undefined;
}
