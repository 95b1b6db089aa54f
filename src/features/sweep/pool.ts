import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Worker } from 'node:worker_threads';
import type { Context } from '../../gather/context.js';
import { startWorker } from '../../io/assets.js';
import { readWatch } from '../../io/read-watch.js';
import { errorCode, errorMessage } from '../../model/errors.js';
import type { Examined, SweepTask } from '../../model/sweep.js';
import { Examiner } from './examiner.js';

const JOINING_MS = 50;

/** Somewhere to diagnose jobs, one batch at a time. */
export interface Lane {
  examine(tasks: SweepTask[]): Promise<Examined>;
  close(): Promise<unknown>;
}

/** Works on this thread, and can serve as several lanes at once. */
export function localLane(context: Context): Lane {
  const examiner = new Examiner(context);
  // A copy, like a worker's, lets go of the large texts that a row's strings were cut from.
  return { examine: async (tasks) => structuredClone(await examiner.examine(tasks)), close: async () => {} };
}

/** Its thread starts with its first batch. If the system has no thread to give, it works on this one. */
export function workerLane(context: Context): Lane {
  const { options } = context;
  // A signal of its own, since Node warns about more than ten listeners on one.
  const signal = options.signal && AbortSignal.any([options.signal]);
  let started: Promise<Worker> | undefined;
  let standIn: Lane | undefined;
  return {
    async examine(tasks) {
      if (standIn) return standIn.examine(tasks);
      try {
        started ??= startWorker('dist/assets/sweep-worker.cjs', { config: options.config, readWatch: readWatch() });
        const worker = await started;
        worker.postMessage(tasks);
        return (await once(worker, 'message', { signal }))[0];
      } catch (cause) {
        signal?.throwIfAborted();
        if (errorCode(cause) !== 'ERR_WORKER_INIT_FAILED') {
          throw new Error(`a thread died near job ${tasks[0]?.id}: ${errorMessage(cause)}`, { cause });
        }
        standIn = localLane(context);
        return standIn.examine(tasks);
      }
    },
    close: async () => (await started)?.terminate(),
  };
}

/**
 * Each lane takes the next batch when it is free, and the first failure ends them all. Lanes join one by one, so that
 * a short sweep on a large machine does not pay for a hundred threads.
 */
export async function runLanes(
  lanes: readonly Lane[],
  batches: AsyncGenerator<SweepTask[]>,
  onExamined: (examined: Examined) => void,
): Promise<void> {
  let isOver = false;
  async function nextBatch(): Promise<SweepTask[] | undefined> {
    const batch = isOver ? undefined : (await batches.next()).value;
    return isOver ? undefined : batch;
  }
  async function drain(lane: Lane, first: SweepTask[]): Promise<void> {
    for (let batch: SweepTask[] | undefined = first; batch; batch = await nextBatch())
      onExamined(await lane.examine(batch));
  }
  async function join([lane, ...others]: readonly Lane[]): Promise<void> {
    const first = lane && (await nextBatch());
    if (first) await Promise.all([drain(lane, first), sleep(JOINING_MS).then(() => join(others))]);
  }
  try {
    await join(lanes);
  } finally {
    isOver = true;
    await Promise.allSettled(lanes.map((lane) => lane.close()));
  }
}
