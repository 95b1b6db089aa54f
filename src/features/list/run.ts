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
/** Later than any end. */
const NOT_YET = '9999';

export async function listIn(context: Context, folder: string | undefined, options: ListOptions): Promise<JobList> {
  const { limit = USUAL_LIMIT, name = '' } = options;
  if (!Number.isInteger(limit) || limit < 1)
    throw new FirstfaultError('usage', `--limit takes a whole number above 0, not ${limit}.`);
  const plan = await (folder === undefined
    ? planSweep(undefined, options, context)
    : planRuns(folder, options, context));
  const places = new Map<string, number>();
  let hasMore = false;
  /** Of some tasks, those of the first `limit` families. */
  function take(tasks: readonly SweepTask[], families: Set<string>): SweepTask[] {
    const named = newestFirst(tasks).filter((each) => fits(knownOf(each).name ?? '', `*${name}*`));
    const taken = named.filter(({ id }) => {
      const family = folder === undefined ? familyOf(id) : id;
      if (families.size < limit) families.add(family);
      return families.has(family);
    });
    for (const { id } of taken) if (!places.has(id)) places.set(id, places.size);
    hasMore ||= taken.length < named.length;
    return taken;
  }
  let unended: SweepTask[] = [];
  async function* pages(): AsyncGenerator<SweepPage> {
    const families = new Set<string>();
    for await (const { tasks, share } of plan.pages) {
      yield { tasks: take(tasks, families), share };
      if (hasMore) break;
    }
    // They have a limit of their own, so that a long queue cannot hide the failures.
    unended = take((await plan.unended?.()) ?? [], new Set());
    yield { tasks: unended, share: 1 };
  }
  // A thread would know nothing of the roots, or of an archive.
  const workers = context.options.roots || plan.archive ? 1 : undefined;
  const ledger = await examinePlan(pages(), { ...options, workers }, context);
  const byPlace = (a: SweepJob, b: SweepJob): number => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0);
  const jobs = ledger.jobs.sort((a, b) => (folder === undefined ? byEnd(a, b) : 0) || byPlace(a, b));
  const source = unended.length > 0 ? `${plan.source}, and those in the queue` : plan.source;
  const found: JobList = { schemaVersion: 1, source, jobs, hasMore };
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
  return (b.ended ?? NOT_YET).localeCompare(a.ended ?? NOT_YET) || b.id.localeCompare(a.id, 'en', { numeric: true });
}
