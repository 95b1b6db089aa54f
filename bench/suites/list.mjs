import fs from 'node:fs';
import path from 'node:path';
import { FIRSTFAULT, measure, row } from '../harness.mjs';
import { ENDINGS, makeAccounting, makeLogs } from '../jobs.mjs';

export const title =
  'a week of jobs with 50 KB logs; 200 in about 3 s, with sacct asked for each window of time and never for a job';

async function measureList(args, jobs, env) {
  const result = await measure([...FIRSTFAULT, 'list', ...args, '--json'], { runs: 1, env });
  const rows = JSON.parse(result.stdout).jobs;
  if (rows.length === jobs && rows.every(({ id, category }) => category === ENDINGS[id % ENDINGS.length][0]))
    return result;
  throw new Error(`The list of ${jobs} jobs was wrong, and had ${rows.length}`);
}

export async function run(scratch) {
  for (const jobs of [20, 200]) {
    const logs = makeLogs(scratch, jobs);
    const peer = await measure(['rg', '-ci', 'error|traceback|killed|failed', logs]);
    row(`ripgrep, 4 words, ${jobs} logs`, peer);
    row(`list of a folder, ${jobs} jobs`, await measureList([logs], jobs), { peer });
    const env = makeAccounting(scratch, jobs, logs);
    const result = await measureList([], jobs, env);
    const calls = fs.readFileSync(path.join(env.PATH.split(':')[0], 'sacct.calls'), 'utf8').length;
    row(`list of accounting, ${jobs} jobs`, result, { peer, note: `${calls} calls of sacct` });
  }
}
