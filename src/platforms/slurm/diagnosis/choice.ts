import { maxBy } from '../../../model/collections.js';
import { isWaiting, type Job } from '../job.js';
import { deadSteps, hasFailed, ranOutOfMemory } from './steps.js';

/** The jobs that an id names: one job, or the tasks of an array. */
export function jobsNamed(target: string, jobs: readonly Job[]): Job[] {
  const [id = target, step] = target.split('.');
  const family = jobs.filter((job) => job.family === id || (id.includes('[') && id.startsWith(`${job.family}_`)));
  const named = family.length > 0 ? family : oneJob(id, jobs);
  const withLogs = named.map((job) => (job.id.includes('+') ? withLeadersLogs(job, jobs) : job));
  return joinComponents(withLogs).map((job) => (step === undefined ? job : narrowed(job, step)));
}

function oneJob(id: string, jobs: readonly Job[]): Job[] {
  const job = jobs.find((each) => each.id === id || each.rawId === id);
  if (job) return [job];
  const [family, task] = id.split('_');
  const waiting = jobs.find((each) => each.family === family && each.unstartedTasks?.includes(Number(task)));
  return waiting ? [{ ...waiting, id, unstartedTasks: [Number(task)] }] : [];
}

/** Only the first component of a heterogeneous job runs the script, so its id names the log. */
function withLeadersLogs(job: Job, jobs: readonly Job[]): Job {
  const { stdout, stderr, command, name } = jobs.find(({ id }) => id === `${job.family}+0`) ?? job;
  return { ...job, rawId: job.family, stdout, stderr, command, name };
}

/** A heterogeneous job is one piece of work: the component that fared worst, with the steps of all. */
function joinComponents(jobs: Job[]): Job[] {
  if (jobs.length < 2 || !jobs.every(({ id }) => /\+\d+$/.test(id))) return jobs;
  const trouble = (job: Job): number => (deadSteps(job).some(ranOutOfMemory) ? 2 : Number(hasFailed(job)));
  return [{ ...(maxBy(jobs, trouble) as Job), steps: jobs.flatMap(({ steps }) => steps) }];
}

/** The job as one of its steps saw it. A step that was cancelled shares the job's fate. */
function narrowed(job: Job, label: string): Job {
  const step = job.steps.find((each) => each.step === label);
  if (!step) return job;
  const { state, exit, start, end, elapsedSeconds, citation } = step.state === 'CANCELLED' ? job : step;
  return { ...job, state, exit, start, end, elapsedSeconds, citation, steps: [step] };
}

/** Among saved records of several jobs, the one that was most likely meant. */
export function likeliestJob(jobs: readonly Job[], hasLog: (job: Job) => boolean): string | undefined {
  const weight = (job: Job): number =>
    8 * Number(hasLog(job)) +
    4 * Number(job.sources.includes('scontrol') || job.sources.includes('seff')) +
    2 * Number(hasFailed(job) || isWaiting(job)) +
    Number(job.steps.length > 0);
  // An evidence folder also holds the jobs that its own depends on.
  const asked = jobs.filter(({ citation }) => !/(?:sacct|scontrol)-dependency[-\d_]*\.txt$/.test(citation.file));
  const chosen = maxBy(byRecency(asked.length > 0 ? asked : jobs), weight);
  if (!chosen) return undefined;
  const isAlone = jobs.filter(({ family }) => family === chosen.family).length === 1;
  return isAlone && chosen.unstartedTasks === undefined ? chosen.id : chosen.family;
}

/** The latest failure that the user did not cause by cancelling, else the latest of any kind. */
export function latestFailure(jobs: readonly Job[]): Job | undefined {
  const failed = byRecency(jobs).filter(hasFailed);
  return failed.find(({ state }) => state !== 'CANCELLED') ?? failed[0];
}

export function byRecency(jobs: readonly Job[]): Job[] {
  return jobs.toSorted((a, b) => (b.end ?? 0) - (a.end ?? 0) || Number(b.family) - Number(a.family));
}
