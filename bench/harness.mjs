import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** The built command, ready for `measure`. */
export const FIRSTFAULT = [process.execPath, path.resolve('dist/firstfault.cjs')];

// Node parses extra certificates at start-up, which would flatter a comparison with `node -e 0`.
const { NODE_EXTRA_CA_CERTS: _, ...BASE_ENV } = process.env;

/** `BENCH_SCALE=0.1` shrinks the large inputs, to see that the suites run. */
export const SCALE = Number(process.env.BENCH_SCALE ?? 1);
export const scaled = (size) => Math.ceil(size * SCALE);

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs `work` with a folder that is removed afterwards. */
export async function inScratch(work) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'firstfault-bench-'));
  try {
    return await work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function runOnce([program, ...args], { env, cwd }) {
  const peakFile = path.join(os.tmpdir(), `firstfault-bench-peak-${process.pid}`);
  const started = performance.now();
  const child = spawn('/usr/bin/time', ['-q', '-f', '%M %U %S', '-o', peakFile, program, ...args], {
    cwd,
    env: { ...BASE_ENV, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  return new Promise((resolve, reject) => {
    child.on('error', () => reject(new Error('The benchmark needs GNU time: apt-get install time ripgrep')));
    child.on('close', (status) => {
      const seconds = (performance.now() - started) / 1000;
      const [kilobytes, user, system] = fs.readFileSync(peakFile, 'utf8').split(' ').map(Number);
      fs.rmSync(peakFile);
      // A searcher exits with 1 when it finds nothing.
      if (status > (program === process.execPath ? 0 : 1)) reject(new Error(`${program} failed: ${output.stderr}`));
      resolve({ seconds, cpuSeconds: user + system, megabytes: kilobytes / 1024, status, ...output });
    });
  });
}

/** The whole process's median times and largest peak memory, with the last run's status and output. */
export async function measure(command, options) {
  const [result] = await measureInTurn([command], options);
  return result;
}

/** Measures several commands. They take turns, since a shared machine's speed drifts. */
export async function measureInTurn(commands, { runs = 3, ...options } = {}) {
  const results = commands.map(() => []);
  for (let run = 0; run < runs; run++)
    for (const [index, command] of commands.entries()) results[index].push(await runOnce(command, options));
  return results.map((all) => ({
    ...all.at(-1),
    seconds: median(all.map(({ seconds }) => seconds)),
    cpuSeconds: median(all.map(({ cpuSeconds }) => cpuSeconds)),
    megabytes: Math.max(...all.map(({ megabytes }) => megabytes)),
  }));
}

/** Prints one measurement, with its time as a multiple of a peer's. */
export function row(label, { seconds, cpuSeconds, megabytes }, { peer, note = '' } = {}) {
  const ratio = peer ? `${(seconds / peer.seconds).toFixed(2)}x` : '';
  const figures = `${seconds.toFixed(3).padStart(8)} s ${cpuSeconds.toFixed(2).padStart(7)} s CPU ${megabytes.toFixed(0).padStart(5)} MB ${ratio.padStart(8)}`;
  console.log(`  ${label.padEnd(52)}${figures}  ${note}`.trimEnd());
}
