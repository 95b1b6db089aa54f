import fs from 'node:fs';
import path from 'node:path';
import { scaled } from '../harness.mjs';
import { crash, progressLine, writeLog } from '../logs.mjs';
import { race } from '../peers.mjs';

export const title = 'a 10 GB log of 64 ranks: 100 MB of progress, a hundred times over';

export async function run(scratch) {
  const log = writeLog(path.join(scratch, 'run.log'), scaled(1e8), progressLine);
  const progress = fs.readFileSync(log);
  for (let copy = 1; copy < 100; copy++) fs.appendFileSync(log, progress);
  fs.appendFileSync(log, crash());
  await race('10 GB', log, { runs: 1 });
}
