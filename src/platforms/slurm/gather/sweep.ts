import type { Context } from '../../../gather/context.js';
import { familyOf, type SweepTask } from '../../../model/sweep.js';
import type { Accounting } from '../../platform.js';
import { awaitedBy } from '../diagnosis/chain.js';
import { hasEnded, type Job } from '../job.js';
import { noSurroundings } from '../records/records.js';
import { recordRow } from '../records/sweep-row.js';
import { clusterTime, endedJobs, jobsById, unendedJobs } from './accounting.js';
import { zoneOf } from './file-times.js';
import { jobRun, quietRun } from './job-run.js';
import { LogFinder } from './log-finder.js';

interface Attempt {
  job: Job;
  /** A later attempt has taken over its log. */
  wasRerun: boolean;
  /** How far a remote cluster's clock is ahead of UTC. */
  zoneMinutes?: number;
  /** The jobs that it waited for, if it never started. */
  awaited: Job[];
}

export const accounting: Accounting<Attempt> = {
  now: clusterTime,
  async *jobs({ period, now, filter }, context) {
    const attempts = new Attempts(zoneFor(now, context));
    for await (const { jobs, share } of endedJobs(context, period, filter)) {
      const awaitedOf = await findAwaited(jobs, context);
      yield { tasks: jobs.flatMap((job) => attempts.tasksFor(job, awaitedOf(job))), share };
    }
  },
  async unended({ now, filter }, context) {
    const jobs = await unendedJobs(context, filter);
    const awaitedOf = await findAwaited(jobs, context);
    const zoneMinutes = zoneFor(now, context);
    return jobs.map((job) => taskOf({ job, wasRerun: false, zoneMinutes, awaited: awaitedOf(job) }));
  },
  examiner({ machine, site }) {
    const finder = new LogFinder(machine, site.logs);
    return {
      async examine({ job, wasRerun, zoneMinutes, awaited }, driver) {
        const { context } = driver;
        context.identify('path', job.workDir);
        const run = wasRerun
          ? jobRun({ job, logs: [], around: noSurroundings() })
          : await quietRun(job, finder, context, { brief: true, ownersOnly: true, zoneMinutes }, awaited);
        return { analysis: await driver.diagnose(run), unread: run.unit.missing?.[0]?.what };
      },
    };
  },
};

const zoneFor = (now: number, { options }: Context): number | undefined =>
  options.ssh === undefined ? undefined : zoneOf(now);

async function findAwaited(jobs: readonly Job[], context: Context): Promise<(job: Job) => Job[]> {
  const awaitedIds = (job: Job): string[] => awaitedBy({ job }).map(({ id }) => id);
  const related = await jobsById(context, jobs.flatMap(awaitedIds));
  return (job) => awaitedIds(job).flatMap((id) => related.get(familyOf(id)) ?? []);
}

function taskOf({ job, ...rest }: Attempt): SweepTask {
  return { id: job.id, row: recordRow(job), record: { job: { ...job, earlier: [] }, ...rest } };
}

/** Each attempt at a job is a row: a requeue after a node's failure hides neither the node nor the hours lost. */
class Attempts {
  private readonly startsById = new Map<string, (number | undefined)[]>();

  constructor(private readonly zoneMinutes: number | undefined) {}

  /** Jobs must come newest first. */
  tasksFor(latest: Job, awaited: Job[]): SweepTask[] {
    const key = `${latest.cluster ?? ''} ${latest.id}`;
    const starts = this.startsById.get(key) ?? [];
    const tasks: SweepTask[] = [];
    for (const job of [latest, ...latest.earlier.toReversed()]) {
      if (starts.includes(job.start)) continue;
      const wasRerun = starts.push(job.start) > 1;
      if (!wasRerun && !hasEnded(job) && job.state !== 'REQUEUED') continue;
      const { zoneMinutes } = this;
      tasks.push(taskOf({ job, wasRerun: wasRerun || job.state === 'REQUEUED', zoneMinutes, awaited }));
    }
    this.startsById.set(key, starts);
    return tasks;
  }
}
