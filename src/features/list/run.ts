import type { Context } from '../../gather/context.js';
import { FirstfaultError } from '../../model/errors.js';
import { fits } from '../../model/format.js';
import { familyOf, type JobList, type SweepJob, type SweepPage, type SweepTask } from '../../model/sweep.js';
import { planSweep } from '../sweep/plan.js';
import { publishSweep } from '../sweep/publish.js';
import { examinePlan } from '../sweep/run.js';
import { planRuns } from './folder.js';
import type { ListOptions } from './list.js';

const USUAL_LIMIT = 200;

export async function listIn(context: Context, folder: string | undefined, options: ListOptions): Promise<JobList> {
  const { limit = USUAL_LIMIT, name = '' } = options;
  if (!Number.isInteger(limit) || limit < 1)
    throw new FirstfaultError('usage', `--limit takes a whole number above 0, not ${limit}.`);
  const plan = await (folder === undefined
    ? planSweep(undefined, options, context)
    : planRuns(folder, options, context));
  const places = new Map<string, number>();
  const families = new Set<string>();
  let hasMore = false;
  async function* pages(): AsyncGenerator<SweepPage> {
    for await (const { tasks, share } of plan.pages) {
      const taken: SweepTask[] = [];
      for (const task of newestFirst(tasks).filter((each) => fits(knownOf(each).name ?? '', `*${name}*`))) {
        const family = folder === undefined ? familyOf(task.id) : task.id;
        if (families.size < limit) families.add(family);
        if (!families.has(family)) hasMore = true;
        else if (taken.push(task) && !places.has(task.id)) places.set(task.id, places.size);
      }
      yield { tasks: taken, share };
      if (hasMore) return;
    }
  }
  // A thread would know nothing of the roots.
  const ledger = await examinePlan(pages(), { ...options, workers: context.options.roots && 1 }, context);
  const byPlace = (a: SweepJob, b: SweepJob): number => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0);
  const jobs = ledger.jobs.sort((a, b) => (folder === undefined ? byEnd(a, b) : 0) || byPlace(a, b));
  const found: JobList = { schemaVersion: 1, source: plan.source, jobs, hasMore };
  return publishSweep(found, ledger.identities(), context);
}

function knownOf(task: SweepTask): Partial<SweepJob> {
  return 'row' in task ? task.row : (task.known ?? {});
}

/** A folder's runs are in order already. */
function newestFirst(tasks: readonly SweepTask[]): SweepTask[] {
  return tasks.toSorted((a, b) => ('row' in a && 'row' in b ? byEnd(a.row, b.row) : 0));
}

function byEnd(a: SweepJob, b: SweepJob): number {
  return (b.ended ?? '').localeCompare(a.ended ?? '') || b.id.localeCompare(a.id, 'en', { numeric: true });
}
