import type { Context } from '../../../gather/context.js';
import { isDefined } from '../../../model/collections.js';
import { hasEnded, type Job } from '../job.js';

/** How a job's files are read. */
export interface ReadOptions {
  brief?: boolean;
  /** Checks who owns the files of the reader's own jobs too. */
  ownersOnly?: boolean;
  /** Minutes that the cluster's clock is ahead of UTC, where it is not this machine's. */
  zoneMinutes?: number;
}

/** The records' times are whole seconds, and a file server's clock may be a little off. */
const SKEW = 2000;
/** The clock of a remote cluster may be in any zone. */
const ZONE_SLACK = 26 * 3_600_000;
/** A remote zone is today's, which summer time may have moved by an hour over a longer span. */
const SEASON = { after: 86_400_000, slack: 3_600_000 };

/** Its owner chooses a log's path, and could point it at a file that only the reader may see. */
export function requiredOwner(job: Job, { options }: Context, { ownersOnly }: ReadOptions = {}): number | undefined {
  return !ownersOnly && options.ssh === undefined && job.uid === process.getuid?.() ? undefined : job.uid;
}

/** When a file was last written, on the records' clock, and how far off that may be. */
export function writtenAt(
  { modified }: { modified: number },
  { options }: Context,
  { zoneMinutes }: ReadOptions,
): { time: number; slack: number } {
  const time = modified + 60_000 * (zoneMinutes ?? -new Date(modified).getTimezoneOffset());
  if (options.ssh === undefined) return { time, slack: SKEW };
  const seasonal = Date.now() - modified > SEASON.after ? SEASON.slack : 0;
  return { time, slack: SKEW + (zoneMinutes === undefined ? ZONE_SLACK : seasonal) };
}

/** Whether a file was last written before the job began, while it ran, or after it and all its steps had ended. */
export function timingOf(job: Job, { time, slack }: { time: number; slack: number }): 'before' | 'during' | 'after' {
  if (job.start !== undefined && time < job.start - slack) return 'before';
  const ends = [job.end, ...job.steps.map((step) => step.end)].filter(isDefined);
  return hasEnded(job) && job.end !== undefined && ends.every((end) => time > end + slack) ? 'after' : 'during';
}

/** Minutes that a clock which now shows this time is ahead of UTC. Every zone is a whole number of quarter-hours. */
export function zoneOf(now: number): number {
  return 15 * Math.round((now - Date.now()) / 900_000);
}
