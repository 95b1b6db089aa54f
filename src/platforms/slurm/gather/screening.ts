import type { Context } from '../../../gather/context.js';
import { hasFailed } from '../diagnosis/steps.js';
import { unitOf } from '../diagnosis/unit.js';
import type { Job } from '../job.js';
import { noSurroundings } from '../records/records.js';
import { readEvidence, type Sources } from './evidence.js';

/** Each log costs several round trips there. */
const MOST_OVER_SSH = 256;

/**
 * The tasks of a large array that need a diagnosis. One that Slurm calls COMPLETED may have run on past a fault, so
 * its logs are read, and forgotten if they show none.
 */
export async function screenTasks(
  jobs: readonly Job[],
  sources: Sources,
  context: Context,
): Promise<{ suspects: Job[]; unread: number }> {
  const completed = jobs.filter((job) => job.state === 'COMPLETED' && !hasFailed(job));
  const screened = context.options.ssh === undefined ? completed : completed.slice(0, MOST_OVER_SSH);
  const healthy = new Set(completed);
  for (const [done, job] of screened.entries()) {
    context.options.signal?.throwIfAborted();
    context.progress({ message: 'Reading the logs of the tasks that completed', done, total: screened.length });
    const evidence = await readEvidence(job, sources, context.fork({ ...context.options, onProgress: undefined }));
    const isClean = evidence.logs.every(
      ({ events, nonFinite }) => !nonFinite && events.every(({ role }) => role === 'noise'),
    );
    if (!isClean && context.analyse(unitOf({ ...evidence, around: noSurroundings() }).unit).report.cause)
      healthy.delete(job);
  }
  return { suspects: jobs.filter((job) => !healthy.has(job)), unread: completed.length - screened.length };
}
