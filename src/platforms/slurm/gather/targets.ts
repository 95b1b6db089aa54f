import type { Context } from '../../../gather/context.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { plural } from '../../../model/format.js';
import type { Driver } from '../../platform.js';
import { byRecency, jobsNamed, latestFailure } from '../diagnosis/choice.js';
import { hasEnded, type Job } from '../job.js';
import { jobOf } from '../records/job-fields.js';
import { jobIdInName } from '../records/recognise.js';
import { parseJobs, Records } from '../records/records.js';
import { rowOf } from '../records/row.js';
import { Cluster } from './cluster.js';
import { isAmong } from './job-logs.js';
import { quietRun } from './job-run.js';
import { LogFinder } from './log-finder.js';
import * as queries from './queries.js';

/** A short window answers sooner, and usually holds the job. */
const DAYS_BACK = [2, 30];
/** The user asked about a log, so a slow Slurm must not hold the answer up for long. */
const JOIN_SECONDS = 5;
/** How many COMPLETED jobs have their logs read in the search for the latest failure. */
const MOST_CHECKED = 50;
const LATEST = 'Your latest job that failed';

/** The user's latest failed job or its array, and a sentence on the choice. */
export async function latestFailedJob(cluster: Cluster, driver: Driver): Promise<{ id: string; chosen: string }> {
  let problem: string | undefined;
  for (const days of DAYS_BACK) {
    const result = await cluster.run(queries.recentJobsQuery(days, await cluster.fields()));
    if (!result.ok) {
      problem = result.problem;
      break;
    }
    const ended = byRecency(parseJobs(result.stdout, 'sacct').filter(hasEnded));
    const job = await firstFailure(ended, cluster, driver);
    const later = new Set(ended.slice(0, job && ended.indexOf(job)).map(({ family }) => family));
    later.delete(job?.family ?? '');
    if (job)
      return {
        id: job.family,
        chosen: `${LATEST}${later.size > 0 ? `; ${plural(later.size, 'other job')} ended after it` : ''}.`,
      };
  }
  const queued = problem && (await cluster.run(queries.failedInQueueQuery())).stdout;
  const job = latestFailure(parseJobs(queued ?? '', 'squeue'));
  if (job) return { id: job.family, chosen: `${LATEST}.` };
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

/** A job that Slurm calls COMPLETED may have run on past a fault, which only its logs show. */
async function firstFailure(ended: readonly Job[], cluster: Cluster, driver: Driver): Promise<Job | undefined> {
  const recorded = latestFailure(ended);
  const later = ended.slice(0, recorded?.state === 'CANCELLED' || !recorded ? undefined : ended.indexOf(recorded));
  const { machine, site } = driver.context;
  const finder = new LogFinder(machine, site.logs);
  const reading = { brief: true, zoneMinutes: await cluster.fetchZone() };
  for (const job of later.filter(({ state }) => state === 'COMPLETED').slice(0, MOST_CHECKED)) {
    // What is read here is no evidence of the job that is chosen.
    const trial = driver.context.fork();
    const { unit } = await quietRun(job, finder, trial, reading);
    if ((await driver.diagnose({ unit })).report.outcome === 'failed') return job;
  }
  return recorded;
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
  for (const each of found) if (await isAmong(each.path, each.facts.size, [log], context)) return true;
  return false;
}

/** Stands in for the records of an array of which only the logs were kept. */
export function tasksOfLogs(logs: readonly EvidenceFile[]): Job[] {
  const ids = new Set(logs.flatMap(({ name }) => jobIdInName(name) ?? []));
  const citation = { file: '', line: null, text: '' };
  return [...ids].map((id) => ({ ...jobOf(rowOf('sacct', {}, citation), id), sources: [] }));
}
