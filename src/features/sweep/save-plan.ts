import { withContext } from '../../gather/context.js';
import { writePrivately } from '../../io/output.js';
import { planSweep } from './plan.js';
import { planLines } from './plan-file.js';
import type { SweepOptions } from './sweep.js';

/** Lists a sweep's jobs once, for its shards to share. The file is private, since it holds unmasked records. */
export function savePlan(file: string, target: string | undefined, options: SweepOptions): Promise<void> {
  return withContext(options, async (context) => {
    const lines = planLines(await planSweep(target, options, context));
    await writePrivately(file, lines, options.signal);
  });
}
