import os from 'node:os';
import { type Context, withContext } from '../../gather/context.js';
import { mostThreads } from '../../io/thread-limits.js';
import { FirstfaultError } from '../../model/errors.js';
import { plural, shellQuote } from '../../model/format.js';
import { MOST_SHARDS, type SweepPlan, type SweepReport, type SweepTask } from '../../model/sweep.js';
import { Ledger } from './ledger.js';
import { planSweep } from './plan.js';
import { type Lane, localLane, runLanes, workerLane } from './pool.js';
import { publishSweep } from './publish.js';
import { ShardPicker } from './summary/shards.js';
import { summarise } from './summary/summarise.js';
import type { SweepOptions } from './sweep.js';

const LARGEST_BATCH = 64;
/** Short batches at the end of a page keep every lane busy to the last. */
const BATCHES_PER_LANE = 4;
/** Over ssh the wait is for the network, so requests overlap on the one connection. */
const SSH_LANES = 8;

export async function runSweep(target: string | undefined, options: SweepOptions): Promise<SweepReport> {
  const picker = pickerFor(options);
  return withContext(options, async (context) => {
    const plan = await planSweep(target, options, context);
    const workers = plan.archive === undefined ? options.workers : 1;
    const ledger = await examinePlan(plan.pages, { ...options, workers }, context, picker);
    const report = summarise(plan.source, ledger.jobs);
    const damage = plan.archive && context.machine.damageOf(plan.archive);
    if (damage) report.missing.unshift({ what: `The rest of ${plan.source} was not read: ${damage}.`, unread: true });
    const identities = ledger.identities();
    return picker
      ? { ...report, shard: { ...picker.shard(plan.scope), identities } }
      : publishSweep(report, identities, context);
  });
}

export async function examinePlan(
  pages: SweepPlan['pages'],
  options: SweepOptions,
  context: Context,
  picker?: ShardPicker,
): Promise<Ledger> {
  const lanes = lanesFor(options, context);
  const ledger = new Ledger();
  let expected = 0;
  async function* batches(): AsyncGenerator<SweepTask[]> {
    let listed = 0;
    for await (const page of pages) {
      const tasks = picker ? page.tasks.filter(({ id }) => picker.takes(id)) : page.tasks;
      listed += tasks.length;
      expected = Math.round(listed / page.share);
      yield* inBatches(tasks, lanes.length);
    }
  }
  await runLanes(lanes, batches(), (found) => {
    ledger.add(found);
    const done = ledger.jobs.length;
    context.progress({ message: `Diagnosed ${plural(done, 'job')}`, done, total: expected });
  });
  return ledger;
}

function pickerFor({ shard, redact }: SweepOptions): ShardPicker | undefined {
  if (shard === undefined) return undefined;
  const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(shard)?.map(Number) ?? [];
  if (index < 1 || index > count || count > MOST_SHARDS) {
    throw new FirstfaultError('usage', `--shard takes I/N with I from 1 to N, such as 2/8, not ${shellQuote(shard)}.`);
  }
  if (redact) throw new FirstfaultError('usage', 'Shards would each choose other stand-ins; give --redact to `merge`.');
  return new ShardPicker(index, count);
}

function lanesFor({ ssh, workers }: SweepOptions, context: Context): Lane[] {
  const length = workers ?? (ssh === undefined ? os.availableParallelism() : SSH_LANES);
  if (!Number.isInteger(length) || length < 1 || length > 1024) {
    throw new FirstfaultError('usage', `--workers takes a whole number from 1 to 1024, not ${workers}.`);
  }
  if (ssh !== undefined) return Array<Lane>(length).fill(localLane(context));
  const threads = Math.min(length, mostThreads());
  return threads === 1 ? [localLane(context)] : Array.from({ length: threads }, () => workerLane(context));
}

function* inBatches(tasks: readonly SweepTask[], lanes: number): Generator<SweepTask[]> {
  for (let at = 0; at < tasks.length; ) {
    const size = Math.min(LARGEST_BATCH, Math.ceil((tasks.length - at) / (lanes * BATCHES_PER_LANE)));
    yield tasks.slice(at, at + size);
    at += size;
  }
}
