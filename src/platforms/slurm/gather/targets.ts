import type { Context } from '../../../gather/context.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { jobsNamed, latestFailure } from '../diagnosis/choice.js';
import type { Job } from '../job.js';
import { jobIdInName } from '../records/recognise.js';
import { parseJobs, Records } from '../records/records.js';
import { Cluster } from './cluster.js';
import { isAmong } from './job-logs.js';
import { LogFinder } from './log-finder.js';
import * as queries from './queries.js';

/** A short window answers sooner, and usually holds the job. */
const DAYS_BACK = [2, 30];
/** The user asked about a log, so a slow Slurm must not hold the answer up for long. */
const JOIN_SECONDS = 5;

/** The id of the user's latest failed job, or of its array. */
export async function latestFailedJob(cluster: Cluster): Promise<string> {
  let problem: string | undefined;
  for (const days of DAYS_BACK) {
    const result = await cluster.run(queries.recentJobsQuery(days, cluster.name));
    if (!result.ok) {
      problem = result.problem;
      break;
    }
    const job = latestFailure(parseJobs(result.stdout, 'sacct'));
    if (job) return job.family;
  }
  const queued = problem && (await cluster.run(queries.failedInQueueQuery(cluster.name))).stdout;
  const job = latestFailure(parseJobs(queued ?? '', 'squeue'));
  if (job) return job.family;
  const remedy = 'Give a log, a folder or a job id; `firstfault --help` has more.';
  throw problem
    ? new FirstfaultError(
        'usage',
        `With no target, firstfault looks for your latest failed Slurm job, but ${problem}. ${remedy}`,
      )
    : new FirstfaultError(
        'no-evidence',
        `None of your Slurm jobs failed in the last ${DAYS_BACK.at(-1)} days. ${remedy}`,
      );
}

/** The one job, or the one array, that the names of some logs suggest. */
function suggestedId(logs: readonly EvidenceFile[]): string | undefined {
  const ids = new Set(logs.flatMap(({ name }) => jobIdInName(name) ?? []));
  const families = new Set([...ids].map((id) => id.split('_')[0]));
  return ids.size === 1 ? [...ids][0] : families.size === 1 ? [...families][0] : undefined;
}

/** The job that some logs belong to. A number in a name proves nothing: Slurm must know the job to have written that file. */
export async function jobOfLogs(
  logs: readonly EvidenceFile[],
  context: Context,
): Promise<{ id: string; cluster: Cluster } | undefined> {
  const id = suggestedId(logs);
  const log = logs.find(({ name }) => jobIdInName(name) !== undefined);
  if (id === undefined || log === undefined) return undefined;
  const trial = context.fork();
  const cluster = new Cluster(trial, new Records(), JOIN_SECONDS);
  await cluster.fetchJob(id);
  context.commands.push(...trial.commands);
  const logId = jobIdInName(log.name) ?? id;
  const jobs = jobsNamed(logId, cluster.records.jobs);
  const job = jobs.length > 1 ? jobs.find(({ rawId }) => rawId === logId) : jobs[0];
  if (!job || !(await wrote(job, log, context))) return undefined;
  for (const artifact of trial.artifacts) context.keep(artifact);
  return { id: id === logId ? job.id : id, cluster: new Cluster(context, cluster.records) };
}

async function wrote(job: Job, log: EvidenceFile, context: Context): Promise<boolean> {
  const { found } = await new LogFinder(context.machine, context.site.logs).find(job);
  for (const each of found) if (await isAmong(each, [log], context)) return true;
  return false;
}

/** Stands in for the records of an array of which only the logs were kept. */
export function tasksOfLogs(logs: readonly EvidenceFile[]): Job[] {
  const ids = new Set(logs.flatMap(({ name }) => jobIdInName(name) ?? []));
  return parseJobs(['JobID|State', ...[...ids].map((id) => `${id}|`)].join('\n'), '').map((job) => ({
    ...job,
    sources: [],
  }));
}
