import path from 'node:path';
import type { Context } from '../../gather/context.js';
import { describeUnreadable } from '../../io/files/problems.js';
import { FirstfaultError } from '../../model/errors.js';
import type { SweepPlan, SweepTask } from '../../model/sweep.js';
import { hasFailed } from '../../platforms/slurm/diagnosis/verdict.js';
import { clusterTime, endedJobs } from '../../platforms/slurm/gather/accounting.js';
import { hasEnded, type Job } from '../../platforms/slurm/job.js';
import { formatMoment, periodOf } from './period.js';
import { readPlan } from './plan-file.js';
import { recordRow } from './summary/row.js';
import type { SweepOptions } from './sweep.js';

const NAME_FILTERS = ['user', 'account', 'partition', 'cluster'] as const;
const FILTERS = ['since', 'until', 'allUsers', ...NAME_FILTERS] as const;

export async function planSweep(
  target: string | undefined,
  options: SweepOptions,
  context: Context,
): Promise<SweepPlan> {
  if (target === undefined) return planAccounting(options, context);
  const filter = FILTERS.find((name) => options[name] !== undefined && options[name] !== false);
  if (filter) {
    const flag = filter === 'allUsers' ? 'all-users' : filter;
    throw new FirstfaultError('usage', `--${flag} selects jobs from accounting; drop it, or drop ${target}.`);
  }
  try {
    const { machine } = context;
    const { type } = await machine.stat(target);
    if (type === 'folder') return await planFolder(target, context);
    if (type === 'file') return await readPlan({ name: target, open: () => machine.open(target) });
    throw new FirstfaultError('usage', `${target} is a pipe or a device; give a folder, or a plan from --save-plan.`);
  } catch (cause) {
    if (cause instanceof FirstfaultError || options.signal?.aborted) throw cause;
    throw new FirstfaultError('no-evidence', describeUnreadable(target, cause), { cause });
  }
}

async function planFolder(folder: string, { machine }: Context): Promise<SweepPlan> {
  const real = await machine.realPath(folder);
  const names = (await machine.list(real)).map(({ name }) => name).filter((name) => !name.startsWith('.'));
  if (names.length === 0) {
    throw new FirstfaultError('no-evidence', `${folder} is empty; give a folder with a log or a folder for each job.`);
  }
  async function* pages(): SweepPlan['pages'] {
    yield { tasks: names.map((id) => ({ id, path: path.join(real, id) })), share: 1 };
  }
  return { source: folder, scope: real, pages: pages() };
}

async function planAccounting(options: SweepOptions, context: Context): Promise<SweepPlan> {
  if (options.offline)
    throw new FirstfaultError('usage', '--offline forbids asking accounting; give a folder to sweep.');
  const names = describeNames(options);
  const now = await clusterTime(context);
  const period = periodOf(options, now);
  // Every zone is a whole number of quarter-hours from UTC.
  const zoneMinutes = options.ssh === undefined ? undefined : 15 * Math.round((now - Date.now()) / 900_000);
  async function* pages(): SweepPlan['pages'] {
    const attempts = new Attempts(zoneMinutes);
    context.progress({ message: 'Asking accounting' });
    for await (const { jobs, share } of endedJobs(context, period, options)) {
      yield { tasks: jobs.flatMap((job) => attempts.tasksFor(job)), share };
    }
  }
  return {
    source: [`Jobs that ended from ${formatMoment(period.from)} to ${formatMoment(period.to)}`, ...names].join(', '),
    scope: JSON.stringify(FILTERS.map((name) => options[name])),
    pages: pages(),
  };
}

function describeNames(options: SweepOptions): string[] {
  if (options.allUsers && options.user !== undefined) {
    throw new FirstfaultError('usage', '--user and --all-users contradict each other; drop one of them.');
  }
  const names = NAME_FILTERS.flatMap((name) => {
    const value = options[name];
    // To sacct, an empty list is no filter at all.
    if (value?.trim() === '') throw new FirstfaultError('usage', `--${name} is empty; give a name, or drop it.`);
    return value === undefined ? [] : [`${name} ${value}`];
  });
  return options.allUsers ? ['all users', ...names] : names;
}

/** Each attempt at a job is a row: a requeue after a node's failure hides neither the node nor the hours lost. */
class Attempts {
  private readonly startsById = new Map<string, (number | undefined)[]>();

  constructor(private readonly zoneMinutes: number | undefined) {}

  /** Jobs must come newest first. */
  tasksFor(latest: Job): SweepTask[] {
    const key = `${latest.cluster ?? ''} ${latest.id}`;
    const starts = this.startsById.get(key) ?? [];
    const tasks: SweepTask[] = [];
    for (const job of [latest, ...latest.earlier.toReversed()]) {
      if (starts.includes(job.start)) continue;
      const wasRerun = starts.push(job.start) > 1;
      if (wasRerun || hasEnded(job) || job.state === 'REQUEUED') tasks.push(taskFor(job, wasRerun, this.zoneMinutes));
    }
    this.startsById.set(key, starts);
    return tasks;
  }
}

function taskFor(job: Job, wasRerun: boolean, zoneMinutes: number | undefined): SweepTask {
  const { id } = job;
  if (job.state === 'COMPLETED' && !hasFailed(job)) return { id, row: { ...recordRow(job), outcome: 'succeeded' } };
  return { id, job: { ...job, earlier: [] }, wasRerun: wasRerun || job.state === 'REQUEUED', zoneMinutes };
}
