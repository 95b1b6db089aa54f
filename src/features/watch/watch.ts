import { setTimeout as sleep } from 'node:timers/promises';
import type { DiagnoseOptions } from '../../gather/options.js';
import { FirstfaultError } from '../../model/errors.js';
import type { Report } from '../../model/report.js';
import type { WatchStatus } from '../../model/watch-status.js';
import { Post } from './post.js';
import { TIMES } from './times.js';
import { Watcher } from './watcher.js';

/** A pause is this many times the processor time of the look before it. */
const IDLE_SHARE = 50;

export interface WatchOptions extends Omit<DiagnoseOptions, 'pid' | 'executable' | 'baseline'> {
  /** The shortest silence, in seconds, that may be taken for a hang or an end. By default, 600. */
  silence?: number;
  /** Called after each look at the job. */
  onStatus?: (status: WatchStatus) => void;
}

/**
 * Follows a job, and resolves to its report once it has ended, a fatal fault stands, its loss stays NaN or it has
 * fallen silent. The targets are `diagnose`'s, but for `-`. Abort `signal` to stop watching.
 */
export async function watch(targets: string | readonly string[], options: WatchOptions = {}): Promise<Report> {
  const { silence = TIMES.silence / 1000 } = options;
  const all = [targets].flat();
  if (all.length === 0) throw new FirstfaultError('usage', 'Give a job id, a log or a folder to watch.');
  if (!(silence > 0)) throw new FirstfaultError('usage', 'silence must be a number of seconds above 0.');
  options.signal?.throwIfAborted();
  // A question that is still out when the watch ends is ended with it.
  const ending = new AbortController();
  const signal = AbortSignal.any([ending.signal, ...(options.signal ? [options.signal] : [])]);
  const post = await Post.open({ ...options, signal });
  try {
    return await keepWatch(new Watcher(all, silence * 1000), post, options);
  } finally {
    await post.close();
    ending.abort();
  }
}

async function keepWatch(watcher: Watcher, post: Post, { signal, onStatus }: WatchOptions): Promise<Report> {
  for (let isFirst = true; ; isFirst = false) {
    const used = process.cpuUsage();
    const now = Date.now();
    const sight = await post.look(watcher, now);
    if ('report' in sight) return sight.report;
    onStatus?.(sight.status);
    const { user, system } = process.cpuUsage(used);
    // The first look reads all that was written before the watch began.
    const earned = isFirst ? 0 : (IDLE_SHARE * (user + system)) / 1000;
    const pause = Math.min(Math.max(earned, TIMES.pause.least), TIMES.pause.most);
    const { notBefore = 0, dueAt = Number.POSITIVE_INFINITY } = sight;
    const next = Math.max(notBefore, Math.min(now + pause, dueAt + 1));
    await sleep(Math.max(0, next - Date.now()), undefined, { signal });
  }
}
