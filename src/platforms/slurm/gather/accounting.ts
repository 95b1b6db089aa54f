import type { Context } from '../../../gather/context.js';
import type { Query, QueryResult } from '../../../io/programs/query.js';
import { groupBy } from '../../../model/collections.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { Period } from '../../../model/period.js';
import type { AccountingFilter } from '../../../model/sweep.js';
import { HOUR } from '../../../model/time.js';
import { hasEnded, type Job } from '../job.js';
import { parseJobs, Records } from '../records/records.js';
import { parseTime } from '../records/values.js';
import * as queries from './queries.js';

const WINDOW_MS = { first: HOUR, shortest: 60_000, longest: 24 * HOUR };
/** Windows are sized to hold about this many jobs, which is light on slurmdbd and on memory. */
const JOBS_PER_WINDOW = 5000;
const TIMEOUT_SECONDS = 120;
const IDS_PER_QUERY = 500;
/** What slurmdbd says when a query passes the site's MaxQueryTimeRange, or its answer is too long to send. */
const ASKED_TOO_MUCH = /Too wide of a date range|result exceeds size limit/i;

export async function clusterTime(context: Context): Promise<number> {
  const time = parseTime(await outputOf(context, queries.CLOCK_QUERY));
  if (time === undefined) throw unanswered('date did not print a time');
  return time;
}

/** The jobs that ended in a period, newest window first. One that ended on the edge of two windows is in both. */
export async function* endedJobs(
  context: Context,
  period: Period,
  filter: AccountingFilter,
): AsyncGenerator<{ jobs: Job[]; share: number }> {
  const fields = queries.accountingFields(await outputOf(context, queries.FIELDS_QUERY));
  let longest = WINDOW_MS.longest;
  let length = WINDOW_MS.first;
  for (let to = period.to; to > period.from; ) {
    const from = Math.max(period.from, to - length);
    const result = await ask(context, queries.endedJobsQuery({ from, to }, filter, fields));
    if (result.ok) {
      const jobs = jobsIn(result.stdout);
      await addEarlySteps(jobs, from, fields, context);
      yield { jobs, share: (period.to - from) / (period.to - period.from) };
      length = bounded(length * Math.min(4, JOBS_PER_WINDOW / jobs.length), longest);
      to = from;
    } else if (wasTooMuch(result) && to - from > WINDOW_MS.shortest) {
      longest = bounded((to - from) / 4, longest);
      length = longest;
    } else throw unanswered(result.problem);
  }
}

/** The queue, with accounting's fuller records. It is empty if the controller does not answer. */
export async function unendedJobs(context: Context, filter: AccountingFilter): Promise<Job[]> {
  // With no filter, sacct gives root everyone's jobs.
  const allUsers = filter.allUsers || (context.options.ssh === undefined && process.getuid?.() === 0);
  const queue = (await ask(context, queries.unendedJobsQuery({ ...filter, allUsers }))).stdout;
  const families = new Set(jobsIn(queue).map(({ family }) => family));
  if (families.size === 0) return [];
  const fields = queries.accountingFields(await outputOf(context, queries.FIELDS_QUERY));
  const records = new Records();
  for (const ids of inQueries([...families]))
    records.add((await ask(context, queries.jobsQuery(ids, fields))).stdout, 'sacct', { isLive: true });
  records.add(queue, 'squeue', { isLive: true });
  return records.jobs.filter((job) => !hasEnded(job));
}

/** By family. Those that accounting cannot give are left out. */
export async function jobsById(context: Context, ids: readonly string[]): Promise<Map<string, Job[]>> {
  const jobs: Job[][] = [];
  for (const some of inQueries([...new Set(ids)])) {
    const query = queries.briefJobsQuery([`--jobs=${some.join(',')}`]);
    jobs.push(jobsIn((await ask(context, query)).stdout));
  }
  return groupBy(jobs.flat(), ({ family }) => family);
}

/** sacct leaves out a step that ended before the window began, and that may be the one that died. */
async function addEarlySteps(
  jobs: readonly Job[],
  from: number,
  fields: readonly string[],
  context: Context,
): Promise<void> {
  const attemptsOf = (job: Job): Job[] => [job, ...job.earlier];
  const keyOf = ({ id, start }: Job): string => `${id} ${start}`;
  const early = jobs.flatMap(attemptsOf).filter(({ start }) => start !== undefined && start < from);
  for (const batch of inQueries(early)) {
    const ids = batch.map(({ id }) => id);
    const whole = jobsIn(await outputOf(context, queries.jobsQuery(ids, fields))).flatMap(attemptsOf);
    const steps = new Map(whole.map((job) => [keyOf(job), job.steps]));
    for (const job of batch) job.steps = steps.get(keyOf(job)) ?? job.steps;
  }
}

function* inQueries<Item>(items: readonly Item[]): Generator<Item[]> {
  for (let at = 0; at < items.length; at += IDS_PER_QUERY) yield items.slice(at, at + IDS_PER_QUERY);
}

function bounded(length: number, longest: number): number {
  return Math.min(longest, Math.max(WINDOW_MS.shortest, Math.floor(length / 1000) * 1000));
}

function wasTooMuch({ why, problem }: Extract<QueryResult, { ok: false }>): boolean {
  return why === 'timed-out' || why === 'too-large' || ASKED_TOO_MUCH.test(problem);
}

const jobsIn = (output: string): Job[] => parseJobs(output, 'sacct', { isLive: true });

function ask(context: Context, query: Query): Promise<QueryResult> {
  return context.run({ ...queries.onCluster(query, context.options.cluster), timeoutSeconds: TIMEOUT_SECONDS });
}

async function outputOf(context: Context, query: Query): Promise<string> {
  const result = await ask(context, query);
  if (result.ok) return result.stdout;
  throw unanswered(result.problem);
}

function unanswered(problem: string): Error {
  const remedy = 'sweep where `sacct` works (--ssh HOST reaches a login node), or give a folder of logs';
  return new FirstfaultError('no-evidence', `Accounting cannot be read (${problem}); ${remedy}.`);
}
