import path from 'node:path';
import { FIRSTFAULT, measure, row, scaled } from '../harness.mjs';
import { crash, progressLine, writeLog } from '../logs.mjs';

export const title = 'diff of two 1 GB logs, beside the diagnosis of one (target: at most 3x)';

const BYTES = scaled(1e9);

export async function run(scratch) {
  const logOf = (name, batchSize, ending) =>
    writeLog(
      path.join(scratch, name),
      BYTES,
      (index) => (index === 0 ? `batch_size: ${batchSize}` : progressLine(index)),
      ending,
    );
  const [good, bad] = [logOf('good.log', 8, 'Training completed successfully\n'), logOf('bad.log', 64, crash())];
  const one = await measure([...FIRSTFAULT, bad, '--offline', '--json']);
  const both = await measure([...FIRSTFAULT, 'diff', good, bad, '--offline', '--json']);
  const [{ what, before, after }] = JSON.parse(both.stdout).changes;
  row('one diagnosis', one);
  row('diff', both, { peer: one, note: `${what}: ${before} -> ${after}` });
  row('--baseline', await measure([...FIRSTFAULT, bad, '--baseline', good, '--offline', '--json']), { peer: one });
}
