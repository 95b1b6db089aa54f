import { type Context, withContext } from '../../gather/context.js';
import { errorMessage, FirstfaultError } from '../../model/errors.js';
import type { SweepPart, SweepReport } from '../../model/sweep.js';
import { Ledger } from './ledger.js';
import { readPart } from './part-file.js';
import { publishSweep } from './publish.js';
import { mergeParts } from './summary/shards.js';
import type { MergeOptions } from './sweep.js';

export function runMerge(files: readonly string[], options: MergeOptions): Promise<SweepReport> {
  return withContext(options, async (context) => {
    const ledger = new Ledger();
    const parts: SweepPart[] = [];
    for (const file of files) {
      options.signal?.throwIfAborted();
      context.progress({ message: `Reading ${file}`, done: parts.length, total: files.length });
      const part = await loadPart(file, context);
      ledger.add({ jobs: part.jobs, identities: part.shard.identities });
      parts.push(part);
    }
    const [first, ...others] = parts;
    if (!first) throw new FirstfaultError('usage', 'There is nothing to merge; give the reports of `sweep --shard`.');
    return publishSweep(mergeParts([first, ...others]), ledger.identities(), context);
  });
}

async function loadPart(file: string, { machine }: Context): Promise<SweepPart> {
  try {
    return await readPart({ name: file, open: () => machine.open(file) });
  } catch (cause) {
    if (cause instanceof FirstfaultError) throw cause;
    throw new FirstfaultError(
      'no-evidence',
      `Cannot read ${file} (${errorMessage(cause)}); check the path, or leave it out.`,
      { cause },
    );
  }
}
