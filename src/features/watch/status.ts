import type { Analysis } from '../../diagnosis/analysis.js';
import type { WatchStatus } from '../../model/watch-status.js';
import type { Vigil } from './vigil.js';

/** `vigil` is absent for work with many parts, which has no one pace. `age` is that of the scheduler's records. */
export function statusOf(
  { report, pace, submission }: Analysis,
  vigil: Vigil | undefined,
  now: number,
  age: number,
): WatchStatus {
  const { subject, outcome, cause } = report;
  const { label, members, elapsedSeconds = 0 } = subject;
  if (outcome === 'pending') return { label, state: 'pending', members, note: cause?.summary };
  const { step, total, counter } = (vigil && pace.last) ?? {};
  const seen = pace.last?.time === undefined ? vigil?.secondsPerStep : undefined;
  const secondsPerStep = vigil && (seen ?? pace.secondsPerStep);
  const limit = submission?.timeLimitSeconds;
  const isCounted = step !== undefined && total !== undefined && total > step;
  return {
    label,
    state: 'running',
    members,
    step,
    total,
    counter,
    secondsPerStep,
    remainingSeconds: isCounted && secondsPerStep ? (total - step) * secondsPerStep : undefined,
    allowedSeconds: limit === undefined ? undefined : Math.max(0, limit - elapsedSeconds - age / 1000),
    quietSeconds: vigil && vigil.silence.lengthAt(now) / 1000,
    // A silence has its own field, and is not yet taken for a fault.
    note: outcome === 'hung' ? undefined : cause?.summary,
  };
}
