import path from 'node:path';
import { scaled } from '../harness.mjs';
import { crash, fraction, nameOf, stamp, writeLog } from '../logs.mjs';
import { race } from '../peers.mjs';

export const title = "400 MB logs with real ones' habits, each ending in a crash";

const REDRAWS = 50;
const NOUNS = 'cache queue shard request session buffer index lease channel replica manifest segment'.split(' ');
const VERBS = 'opened closed resolved scheduled released merged flushed renewed checked evicted'.split(' ');
const MESSAGES = 5000;

function bar(epoch, done) {
  const drawn = '█'.repeat(done / 5).padEnd(REDRAWS / 5);
  return `\rEpoch ${epoch}: ${2 * done}%|${drawn}| ${done}/${REDRAWS} [00:${10 + done}<00:31, 1.03it/s, loss=${fraction(epoch + done)}]`;
}

const words = (index) => `${VERBS[index % VERBS.length]} the ${NOUNS[index % NOUNS.length]}`;

/** Each makes the line of an index. */
const HABITS = {
  'progress bars': (index) => Array.from({ length: REDRAWS }, (_, done) => bar(index, done)).join(''),
  'tables of numbers': (index) =>
    `${index}`.padStart(10) + [1, 2, 3, 4, 5, 6].map((column) => fraction(index + column, 8).padStart(14)).join(''),
  'a warning flood': (index) =>
    `/opt/env/lib/grid/solve.py:212: RuntimeWarning: invalid value encountered in divide, cell ${index}\n  ratio = flux / area`,
  'a debug log': (index) =>
    `${stamp(index)} DEBUG [pool-${index % 16}] ${words(index)} id=${index} state=READY error=none path=/work/${index % 256}/part`,
  'thousands of messages': (index) =>
    `${stamp(index)} ${index % 50 === 7 ? 'WARNING could not get what' : 'INFO'} ${nameOf(1e4 + (index % MESSAGES))} ${words(index % MESSAGES)} in ${fraction(index)} s`,
};

export async function run(scratch) {
  const log = path.join(scratch, 'run.log');
  for (const [label, lineAt] of Object.entries(HABITS)) await race(label, writeLog(log, scaled(4e8), lineAt, crash()));
}
