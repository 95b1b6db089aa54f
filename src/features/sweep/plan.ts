import path from 'node:path';
import type { Context } from '../../gather/context.js';
import { readLogName } from '../../gather/runs/names.js';
import { isNamedLikeArchive } from '../../io/archives/opener.js';
import { describeUnreadable } from '../../io/files/problems.js';
import type { FolderEntry } from '../../io/machine.js';
import { groupBy } from '../../model/collections.js';
import { FirstfaultError } from '../../model/errors.js';
import { periodOf } from '../../model/period.js';
import type { PathTask, SweepPlan } from '../../model/sweep.js';
import { formatMoment } from '../../model/time.js';
import { loadAccounting } from '../../platforms/registry.js';
import { readPlan } from './plan-file.js';
import type { SweepOptions } from './sweep.js';

const NAME_FILTERS = ['user', 'account', 'partition', 'cluster'] as const;
const FILTERS = ['since', 'until', 'allUsers', ...NAME_FILTERS] as const;

export async function planSweep(
  target: string | undefined,
  options: SweepOptions,
  context: Context,
): Promise<SweepPlan> {
  if (target === undefined) return planAccounting(options, context);
  refuseFilters(options, target);
  try {
    const archive = await mountIfArchive(target, context);
    const { type } = await context.machine.stat(target);
    if (type === 'folder') return { ...(await planFolder(target, context)), archive };
    if (type !== 'file')
      throw new FirstfaultError('usage', `${target} is a pipe or a device; give a folder, or a plan from --save-plan.`);
    const plan = await readPlan({ name: target, open: () => context.machine.open(target) });
    if (plan.archive !== undefined) await context.inventory([plan.archive]);
    return plan;
  } catch (cause) {
    if (cause instanceof FirstfaultError || options.signal?.aborted) throw cause;
    throw new FirstfaultError('no-evidence', describeUnreadable(target, cause), { cause });
  }
}

/** Makes a tar or a zip the folder that it holds, and gives its real path. */
export async function mountIfArchive(target: string, context: Context): Promise<string | undefined> {
  const { machine } = context;
  const isFile = async (): Promise<boolean> => (await machine.stat(target).catch(() => undefined))?.type === 'file';
  if (!(await isFile())) return undefined;
  // A tar is known by its content. What is wrong with any other file is the caller's to say.
  await context.inventory([target]).catch((error) => {
    if (isNamedLikeArchive(target)) throw error;
  });
  return (await isFile()) ? undefined : machine.realPath(target);
}

export function refuseFilters(options: SweepOptions, target: string): void {
  const filter = FILTERS.find((name) => options[name] !== undefined && options[name] !== false);
  if (filter) {
    const flag = filter === 'allUsers' ? 'all-users' : filter;
    throw new FirstfaultError('usage', `--${flag} selects jobs from accounting; drop it, or drop ${target}.`);
  }
}

async function planFolder(folder: string, { machine }: Context): Promise<SweepPlan> {
  const real = await machine.realPath(folder);
  const children = (await machine.list(real)).filter(({ name }) => !name.startsWith('.'));
  if (children.length === 0) {
    throw new FirstfaultError('no-evidence', `${folder} is empty; give a folder with a log or a folder for each job.`);
  }
  return { source: folder, scope: real, pages: [{ tasks: tasksIn(real, children), share: 1 }] };
}

/** Each child is one job, but for a job's output and its errors, which go by the name of the output. */
function tasksIn(folder: string, children: readonly FolderEntry[]): PathTask[] {
  const named = children.map(({ name, type }) => ({ name, ...(type === 'file' && readLogName(name)) }));
  const alike = groupBy(named, (child) => (child.stream ? `${child.stem} ${child.name.match(/\d+/g)}` : child));
  return [...alike.values()].flatMap((same) => {
    const output = same.find(({ stream }) => stream === 'out');
    if (output && same.length === 2 && same.some(({ stream }) => stream === 'err'))
      return { id: output.name, path: folder, files: same.map(({ name }) => path.join(folder, name)) };
    return same.map(({ name }) => ({ id: name, path: path.join(folder, name) }));
  });
}

async function planAccounting(options: SweepOptions, context: Context): Promise<SweepPlan> {
  if (options.offline)
    throw new FirstfaultError('usage', '--offline forbids asking accounting; give a folder of logs instead.');
  const names = describeNames(options);
  const accounting = await loadAccounting();
  const now = await accounting.now(context);
  const period = periodOf(options, now);
  context.progress({ message: 'Asking accounting' });
  return {
    source: [`Jobs that ended from ${formatMoment(period.from)} to ${formatMoment(period.to)}`, ...names].join(', '),
    scope: JSON.stringify(FILTERS.map((name) => options[name])),
    unended: period.to === now ? () => accounting.unended({ now, filter: options }, context) : undefined,
    pages: accounting.jobs({ period, now, filter: options }, context),
  };
}

function describeNames(options: SweepOptions): string[] {
  if (options.allUsers && options.user !== undefined) {
    throw new FirstfaultError('usage', '--user and --all-users contradict each other; drop one of them.');
  }
  const names = NAME_FILTERS.flatMap((name) => {
    const value = options[name];
    // To accounting, an empty list is no filter at all.
    if (value?.trim() === '') throw new FirstfaultError('usage', `--${name} is empty; give a name, or drop it.`);
    return value === undefined ? [] : [`${name} ${value}`];
  });
  return options.allUsers ? ['all users', ...names] : names;
}
