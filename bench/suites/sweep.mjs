import { FIRSTFAULT, measure, row, scaled } from '../harness.mjs';
import { ENDINGS, makeAccounting, makeLogs } from '../jobs.mjs';

export const title = 'failed jobs with 50 KB logs; 10,000 in about 20 s, ten times as many in at most 12x and 500 MB';

/** `SWEEP_JOBS=10000,100000` shows how it grows, in five minutes more. */
const SIZES = process.env.SWEEP_JOBS?.split(',').map(Number) ?? [scaled(10_000)];

/** A fast sweep counts only if it is right. */
async function measureSweep(args, jobs, env) {
  const result = await measure([...FIRSTFAULT, 'sweep', ...args, '--json'], { runs: 1, env });
  const { groups = [], totals } = result.status === 0 ? JSON.parse(result.stdout) : {};
  const hasShare = ([category]) => groups.find((group) => group.category === category)?.count === jobs / ENDINGS.length;
  if (ENDINGS.every(hasShare) && totals.missingEvidence === 0) return result;
  throw new Error(
    `The sweep was wrong: ${result.stderr}${groups.map(({ category, count }) => `${count} ${category}`)}`,
  );
}

export async function run(scratch) {
  const first = {};
  for (const jobs of SIZES) {
    const logs = makeLogs(scratch, jobs);
    const peer = await measure(['rg', '-ci', 'error|traceback|killed|failed', logs], { runs: 1 });
    row(`ripgrep, 4 words, ${jobs} logs`, peer);
    const ways = { 'a folder': [[logs]], accounting: [[], makeAccounting(scratch, jobs, logs)] };
    for (const [way, [args, env]] of Object.entries(ways)) {
      const result = await measureSweep(args, jobs, env);
      const note = first[way] ? `${(result.seconds / first[way].seconds).toFixed(1)}x the time of ${SIZES[0]}` : '';
      first[way] ??= result;
      row(`sweep of ${way}, ${jobs} jobs`, result, { peer, note });
    }
  }
}
