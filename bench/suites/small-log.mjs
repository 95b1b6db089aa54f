import fs from 'node:fs';
import path from 'node:path';
import { FIRSTFAULT, measure, row } from '../harness.mjs';
import { progressLine, traceback, writeLog } from '../logs.mjs';

export const title = 'start-up';

const FIELD = 'test/corpus/field';
const BARE_NODE = [process.execPath, '-e', '0'];

export async function run(scratch) {
  const ending = traceback(0, "FileNotFoundError: [Errno 2] No such file or directory: 'data/a.csv'");
  const generated = writeLog(path.join(scratch, 'run.log'), 2000, progressLine, ending);
  const field = copyFieldLogs(scratch);
  await compare('2 KB with one traceback', Array(31).fill(generated));
  await compare(`The corpus's ${field.length} field logs, 1 to 14 KB`, field);
  await compare('The largest, from 8 ranks (examples/train.log)', Array(31).fill('examples/train.log'));
}

/** Each case's largest file, under a name that gives no reason to ask Slurm. */
function copyFieldLogs(scratch) {
  return fs.readdirSync(FIELD).map((name, number) => {
    const folder = path.join(FIELD, name);
    const files = fs.readdirSync(folder).flatMap((file) => (file === 'expected.json' ? [] : path.join(folder, file)));
    const copy = path.join(scratch, `case${number}.log`);
    fs.copyFileSync(files.sort((a, b) => fs.statSync(b).size - fs.statSync(a).size)[0], copy);
    return copy;
  });
}

/** The two take turns, since a shared machine's speed drifts by more than they differ. */
async function compare(label, logs) {
  const [peers, own] = [[], []];
  for (const log of logs) {
    peers.push(await measure(BARE_NODE, { runs: 1 }));
    own.push(await measure([...FIRSTFAULT, log], { runs: 1 }));
  }
  const median = (results) => results.sort((a, b) => a.seconds - b.seconds)[results.length >> 1];
  row('node -e 0', median(peers));
  row(label, median(own), { peer: median(peers) });
}
