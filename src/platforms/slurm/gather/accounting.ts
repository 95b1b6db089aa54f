import type { Machine } from '../../../io/machine.js';
import type { Query, QueryResult } from '../../../io/programs/query.js';
import { groupBy } from '../../../model/collections.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { Period } from '../../../model/period.js';
import type { AccountingFilter } from '../../../model/sweep.js';
import { formatMoment, HOUR } from '../../../model/time.js';
import type { Job } from '../job.js';
import { parseJobs } from '../records/records.js';
import { accountingFields, FIELDS_QUERY, relatedJobsQuery } from './queries.js';
import { CLOCK_QUERY, endedJobsQuery, wholeJobsQuery } from './sweep-queries.js';

const WINDOW_MS = { first: HOUR, shortest: 60_000, longest: 24 * HOUR };
/** Windows are sized to hold about this many jobs, which is light on slurmdbd and on memory. */
const JOBS_PER_WINDOW = 5000;
const IDS_PER_QUERY = 500;
/** What slurmdbd says when a query passes the site's MaxQueryTimeRange, or its answer is too long to send. */
const ASKED_TOO_MUCH = /Too wide of a date range|result exceeds size limit/i;

type Runner = Pick<Machine, 'run'>;

export async function clusterTime(runner: Runner): Promise<number> {
  const time = Date.parse(`${(await outputOf(runner, CLOCK_QUERY)).trim()}Z`);
  if (Number.isNaN(time)) throw unanswered('date did not print a time');
  return time;
}

/** The jobs that ended in a period, newest window first. One that ended on the edge of two windows is in both. */
export async function* endedJobs(
  runner: Runner,
  period: Period,
  filter: AccountingFilter & { cluster?: string },
): AsyncGenerator<{ jobs: Job[]; share: number }> {
  const fields = accountingFields(await outputOf(runner, FIELDS_QUERY));
  let longest = WINDOW_MS.longest;
  let length = WINDOW_MS.first;
  for (let to = period.to; to > period.from; ) {
    const from = Math.max(period.from, to - length);
    const result = await runner.run(endedJobsQuery([formatMoment(from), formatMoment(to)], filter, fields));
    if (result.ok) {
      const jobs = parseJobs(result.stdout, 'sacct', { isLive: true });
      await addEarlySteps(jobs, from, (ids) => outputOf(runner, wholeJobsQuery(ids, fields, filter.cluster)));
      yield { jobs, share: (period.to - from) / (period.to - period.from) };
      length = bounded(length * Math.min(4, JOBS_PER_WINDOW / jobs.length), longest);
      to = from;
    } else if (wasTooMuch(result) && to - from > WINDOW_MS.shortest) {
      longest = bounded((to - from) / 4, longest);
      length = longest;
    } else throw unanswered(result.problem);
  }
}

/** By family. Those that accounting cannot give are left out. */
export async function jobsById(runner: Runner, ids: readonly string[], cluster?: string): Promise<Map<string, Job[]>> {
  const distinct = [...new Set(ids)];
  const jobs: Job[][] = [];
  for (let at = 0; at < distinct.length; at += IDS_PER_QUERY) {
    const { stdout } = await runner.run(
      relatedJobsQuery([`--jobs=${distinct.slice(at, at + IDS_PER_QUERY).join(',')}`], cluster),
    );
    jobs.push(parseJobs(stdout, 'sacct', { isLive: true }));
  }
  return groupBy(jobs.flat(), ({ family }) => family);
}

/** sacct leaves out a step that ended before the window began, and that may be the one that died. */
async function addEarlySteps(
  jobs: readonly Job[],
  from: number,
  ask: (ids: string[]) => Promise<string>,
): Promise<void> {
  const attemptsOf = (job: Job): Job[] => [job, ...job.earlier];
  const keyOf = ({ id, start }: Job): string => `${id} ${start}`;
  const early = jobs.flatMap(attemptsOf).filter(({ start }) => start !== undefined && start < from);
  for (let at = 0; at < early.length; at += IDS_PER_QUERY) {
    const batch = early.slice(at, at + IDS_PER_QUERY);
    const whole = parseJobs(await ask(batch.map(({ id }) => id)), 'sacct', { isLive: true }).flatMap(attemptsOf);
    const steps = new Map(whole.map((job) => [keyOf(job), job.steps]));
    for (const job of batch) job.steps = steps.get(keyOf(job)) ?? job.steps;
  }
}

function bounded(length: number, longest: number): number {
  return Math.min(longest, Math.max(WINDOW_MS.shortest, Math.floor(length / 1000) * 1000));
}

function wasTooMuch({ why, problem }: Extract<QueryResult, { ok: false }>): boolean {
  return why === 'timed-out' || why === 'too-large' || ASKED_TOO_MUCH.test(problem);
}

async function outputOf(runner: Runner, query: Query): Promise<string> {
  const result = await runner.run(query);
  if (result.ok) return result.stdout;
  throw unanswered(result.problem);
}

function unanswered(problem: string): Error {
  const remedy = 'sweep where `sacct` works (--ssh HOST reaches a login node), or give a folder of logs';
  return new FirstfaultError('no-evidence', `Accounting cannot be read (${problem}); ${remedy}.`);
}
