import path from 'node:path';
import { scaled } from '../harness.mjs';
import { progressLine, stormLine, writeLog } from '../logs.mjs';
import { race } from '../peers.mjs';

export const title = '400 MB logs in which every line is a hit';

export async function run(scratch) {
  const log = path.join(scratch, 'run.log');
  await race(
    'NaN on every line',
    writeLog(log, scaled(4e8), (index) => progressLine(7 * index, { loss: 'nan' })),
  );
  await race('error on every line', writeLog(log, scaled(4e8), stormLine));
}
