import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { FIRSTFAULT, measure, row, scaled } from '../harness.mjs';
import { nameOf, OUT_OF_MEMORY, writeLog } from '../logs.mjs';
import { ripgrep } from '../peers.mjs';

export const title = 'hostile files, under a 256 MB heap';

const env = { NODE_OPTIONS: '--max-old-space-size=256' };

function repeat(file, block, times, { start = '', end = '' } = {}) {
  fs.writeFileSync(file, start);
  for (let count = 0; count < scaled(times); count++) fs.appendFileSync(file, block);
  fs.appendFileSync(file, end);
}

const INPUTS = {
  'one line of 1 GB': (file) => repeat(file, 'error in word 17 '.repeat(60_000), 1000, { end: OUT_OF_MEMORY }),
  'a traceback of 1 GB': (file) =>
    repeat(file, '  File "/srv/run/errors.py", line 9, in again\n    again()\n'.repeat(17_000), 1000, {
      start: 'Traceback (most recent call last):\n',
      end: 'RecursionError: maximum recursion depth exceeded\n',
    }),
  'a million distinct errors': (file) =>
    writeLog(file, scaled(34e6), (index) => `ERROR cannot load module ${nameOf(index + 1e6)} x`),
  'a gzip bomb of 100 GB': (file) => repeat(file, gzipSync(Buffer.alloc(1e8, 'ok\n'), { level: 9 }), 1000),
  'JSON nested 100,000 deep': (file) =>
    repeat(file, '{"message":', 1, { start: '{"a":'.repeat(100_000), end: '1}'.padEnd(100_002, '}') }),
};

export async function run(scratch) {
  const file = path.join(scratch, 'run.log');
  for (const [label, write] of Object.entries(INPUTS)) {
    write(file);
    const peer = await measure(ripgrep(file), { runs: 1 });
    const own = await measure([...FIRSTFAULT, file, '--offline', '--json'], { runs: 1, env });
    const { cause, missing } = JSON.parse(own.stdout);
    row(`${label}: rg`, peer);
    row(`${label}: firstfault`, own, { note: missing.at(0)?.what ?? cause?.category ?? 'no fault' });
  }
}
