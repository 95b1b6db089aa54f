import fs from 'node:fs';
import type { DiagnoseOptions } from '../gather/options.js';
import { sum } from '../model/collections.js';
import { mayBelongToJob } from '../platforms/slurm/records/recognise.js';

const MOST_BYTES = 256 << 10;
/** An archive may unpack to any size, and metadata may name logs of any size. */
const MAY_HOLD_MORE = /\.(?:gz|zst|xz|json)$/;

/** Whether the targets are a few small local files, with no program or server to ask. */
export function isSmallJob(
  targets: readonly string[],
  { offline, pid, ssh, cromwell, executable }: DiagnoseOptions,
): boolean {
  if (targets.length === 0 || (pid ?? ssh ?? cromwell ?? executable) !== undefined) return false;
  if (!offline && targets.some((name) => mayBelongToJob({ name }))) return false;
  return sum(targets.map(sizeOf)) <= MOST_BYTES;
}

function sizeOf(target: string): number {
  try {
    const stats = fs.statSync(target);
    return stats.isFile() && !MAY_HOLD_MORE.test(target) ? stats.size : Number.POSITIVE_INFINITY;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}
