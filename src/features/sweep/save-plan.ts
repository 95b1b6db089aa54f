import fs from 'node:fs';
import { withContext } from '../../gather/context.js';
import { errorCode, errorMessage, FirstfaultError } from '../../model/errors.js';
import { planSweep } from './plan.js';
import { planLines } from './plan-file.js';
import type { SweepOptions } from './sweep.js';

/** Lists a sweep's jobs once, for its shards to share. The file is private, since it holds unmasked records. */
export function savePlan(file: string, target: string | undefined, options: SweepOptions): Promise<void> {
  return withContext(options, async (context) => {
    const lines = planLines(await planSweep(target, options, context));
    const draft = `${file}.${process.pid}.partial`;
    try {
      await fs.promises.writeFile(draft, lines, { flag: 'wx', mode: 0o600 });
      fs.renameSync(draft, file);
    } catch (error) {
      fs.rmSync(draft, { force: true });
      if (!errorCode(error)?.startsWith('E')) throw error;
      throw new FirstfaultError(
        'usage',
        `Cannot write ${file} (${errorMessage(error)}); give --save-plan another file.`,
      );
    }
  });
}
