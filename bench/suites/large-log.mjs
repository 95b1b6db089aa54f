import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { measure, row, scaled } from '../harness.mjs';
import { crash, progressLine, writeLog } from '../logs.mjs';
import { grep, race } from '../peers.mjs';

export const title = 'a 1 GB log of 64 ranks, in the page cache';

const READ_ONLY = `const fs=require('fs'),file=fs.openSync(process.argv[1]),buffer=Buffer.alloc(1<<19);while(fs.readSync(file,buffer));`;

export async function run(scratch) {
  const log = writeLog(path.join(scratch, 'run.log'), scaled(1e9), progressLine, crash());
  const { peer } = await race('1 GB', log);
  row('1 GB: GNU grep', await measure(grep(log), { runs: 1, env: { LC_ALL: 'C' } }), { peer });
  row('1 GB: reading it in Node, and nothing else', await measure([process.execPath, '-e', READ_ONLY, log]), { peer });
  execFileSync('gzip', ['-1', log]);
  await race('1 GB, gzip', `${log}.gz`, { flags: ['-z'], runs: 1 });
}
