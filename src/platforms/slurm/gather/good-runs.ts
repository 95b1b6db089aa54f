import { groupBy } from '../../../model/collections.js';
import type { GoodRun } from '../../../model/comparison.js';
import { DAY, formatMoment } from '../../../model/time.js';
import type { Job } from '../job.js';
import { parseJobs } from '../records/records.js';
import type { Cluster } from './cluster.js';
import { namesakesQuery } from './queries.js';

/** Long enough for a monthly job, and within the range to which sites often limit a query. */
const DAYS_BACK = 40;
/** Slurm's own names for a job that was given none, which say nothing of its work. */
const NO_NAME = /^(?:wrap|sbatch|bash|sh|interactive|allocation)$/;

/** The user's earlier jobs or arrays of the same name that completed, newest first. Those from the same folder come first. */
export async function goodRunsBefore([job, ...rest]: readonly [Job, ...Job[]], cluster: Cluster): Promise<GoodRun[]> {
  const { name, user, submit, workDir } = job;
  if (!name || !user || submit === undefined || NO_NAME.test(name)) return [];
  const period = { from: submit - DAYS_BACK * DAY, to: job.end ?? submit };
  const { stdout } = await cluster.run(namesakesQuery(user, name, period));
  // The answer lists this array's own tasks too, which may be thousands.
  const others = stdout.replace(new RegExp(`^${job.family}_.*\\n`, 'gm'), '');
  const isEarlier = (other: Job): boolean =>
    other.name === name &&
    other.family !== job.family &&
    (other.task === undefined) === (job.task === undefined) &&
    (other.submit ?? submit) <= submit;
  return [...groupBy(parseJobs(others, 'sacct').filter(isEarlier), ({ family }) => family).values()]
    .flatMap((tasks) => (tasks.every(({ state }) => state === 'COMPLETED') ? (tasks.at(-1) ?? []) : []))
    .sort(
      (a, b) =>
        Number(b.workDir === workDir) - Number(a.workDir === workDir) ||
        (b.end ?? 0) - (a.end ?? 0) ||
        Number(b.family) - Number(a.family),
    )
    .map(({ family, end }) => ({
      label: `Job ${family}${end === undefined ? '' : ` (${formatMoment(end).slice(0, 10)})`}`,
      targets: [family],
      toCompare: [family, rest.length > 0 ? job.family : job.id],
    }));
}
