import type { LogDigest, Observation } from '../../../model/event.js';
import type { Job } from '../job.js';

const ZONE_STEP = 15 * 60_000;
const WIDEST_ZONE_GAP = 26 * 3_600_000;
/** Slurm's last words in the log and its record of the end are this close. */
const SAME_MOMENT = 120_000;

/** slurmstepd's `*** JOB … CANCELLED AT … ***`. */
export const isBanner = ({ rule, captures, time }: Observation): boolean =>
  rule?.startsWith('slurm/') === true && captures.at !== undefined && time !== undefined;

/** When the job ended or, while it runs, when its record was taken. */
export function endOf({ start, end, elapsedSeconds }: Job): number | undefined {
  return end ?? (start === undefined || elapsedSeconds === undefined ? undefined : start + elapsedSeconds * 1000);
}

/**
 * What to add to a record's time to put it on the nodes' clock. `sacct --json` gives UTC, and the tables follow the
 * zone of whoever asked; the banner that ended the job shows the difference.
 */
export function clockShift({ end, state }: Job, logs: readonly LogDigest[]): number {
  const banner = logs.flatMap(({ events }) => events.findLast(isBanner) ?? [])[0];
  const wasStopped = /^(?:TIMEOUT|CANCELLED|PREEMPTED|NODE_FAIL)$/.test(state);
  if (!wasStopped || end === undefined || banner?.time === undefined) return 0;
  const shift = Math.round((banner.time - end) / ZONE_STEP) * ZONE_STEP;
  return Math.abs(shift) <= WIDEST_ZONE_GAP && Math.abs(banner.time - end - shift) <= SAME_MOMENT ? shift : 0;
}
