import type { LogDigest, Observation } from '../model/event.js';

/** How a run's measurements went. */
export interface Course {
  logs: readonly LogDigest[];
  /** States that no error announces: a divergence, a NaN. Each belongs to the log that its citation names. */
  faults: Observation[];
}

export function courseOf(logs: readonly LogDigest[]): Course {
  return { logs, faults: logs.flatMap(({ nonFinite }) => nonFinite ?? []) };
}
