import path from 'node:path';
import { median, scaled } from '../harness.mjs';
import { race } from '../peers.mjs';
import { largestLogs, realLogs, writeJoined, writeStretched } from '../real-logs.mjs';

export const title = 'the ten largest real logs, each stretched to 400 MB, and all the real logs joined';

export async function run(scratch) {
  const cases = realLogs();
  if (!cases) return;
  const log = path.join(scratch, 'run.log');
  const ratios = [];
  for (const { name, file } of largestLogs(cases, 10))
    ratios.push((await race(name, writeStretched(log, file, scaled(4e8)))).ratio);
  console.log(`  Of ripgrep's time: median ${median(ratios).toFixed(2)}x, worst ${Math.max(...ratios).toFixed(2)}x.`);
  await race(`${cases.length} cases joined`, writeJoined(log, cases));
}
