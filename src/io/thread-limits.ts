import fs from 'node:fs';

/** V8 reserves 10 GB of addresses round each WebAssembly memory, and aborts if a thread's heap then finds no room. */
const ADDRESSES_PER_THREAD = 12 * 2 ** 30;
/** Node starts 11 threads of its own, and the user's other programs count against the same limit. */
const SLOTS_PER_THREAD = 16;

/** How many threads may read logs under `ulimit -v` and `ulimit -u`, which login nodes set. At least one. */
export function mostThreads(limits = readLimits()): number {
  const limitOf = (name: string): number => Number(new RegExp(`^${name} +(\\d+)`, 'm').exec(limits)?.[1] ?? Infinity);
  const most = Math.min(
    limitOf('Max address space') / ADDRESSES_PER_THREAD,
    limitOf('Max processes') / SLOTS_PER_THREAD,
  );
  return Math.max(1, Math.floor(most));
}

function readLimits(): string {
  try {
    return fs.readFileSync('/proc/self/limits', 'utf8');
  } catch {
    return '';
  }
}
