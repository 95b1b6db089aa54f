import fs from 'node:fs';
import { mayBelongToJob } from '../sources/slurm/recognise.js';

/** Up to about here, compiling the patterns and the code costs more than running them. */
const MOST_BYTES = 256 << 10;
/** The flags are V8's own, and it complains on stderr of one that it lacks. This is the newest that was tried. */
const NEWEST_V8 = 14;

const FLAGS = '--no-regexp-tier-up --no-regexp-optimization --no-turbofan --no-maglev';

/**
 * For a few small files, has V8 skip the optimising that only a long run repays.
 * Node's own modules lose their cached bytecode with the change, so load those that are needed first.
 */
export async function sprintIfSmall(targets: readonly string[], { offline }: { offline?: boolean }): Promise<void> {
  // Asking Slurm takes longer than either way of reading, and needs more of Node.
  if (!offline && targets.some((name) => mayBelongToJob({ name }))) return;
  if (targets.length === 0 || Number.parseInt(process.versions.v8, 10) > NEWEST_V8) return;
  if (targets.reduce((bytes, target) => bytes + sizeOf(target), 0) > MOST_BYTES) return;
  (bareBinding() ?? (await import('node:v8'))).setFlagsFromString(FLAGS);
}

/** `node:v8` loads all of Node's streams. Up to Node 22 its one function can be had without them. */
function bareBinding(): Pick<typeof import('node:v8'), 'setFlagsFromString'> | undefined {
  const { noDeprecation } = process;
  try {
    process.noDeprecation = true;
    return Reflect.get(process, 'binding')('v8');
  } catch {
    return undefined;
  } finally {
    Reflect.set(process, 'noDeprecation', noDeprecation);
  }
}

function sizeOf(target: string): number {
  try {
    const stats = fs.statSync(target);
    return stats.isFile() ? stats.size : Number.POSITIVE_INFINITY;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}
