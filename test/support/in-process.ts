import fs from 'node:fs';
import { vi } from 'vitest';
import { main } from '../../src/cli/main.js';
import { setReadWatch } from '../../src/io/read-watch.js';

const STDOUT = 1;
let isRunning = false;

/**
 * Like `firstfault`, at a fraction of the cost: the same parser, output and exit status, in this process.
 * Start the real command to test signals, pipes, threads, a proxy, signing in, or the bundle itself.
 */
export async function inProcess(args, { env = {}, cwd = '.' } = {}) {
  if (isRunning) throw new Error('Commands in one process share its folder and output; run them one at a time.');
  const result = { status: 0, stdout: '', stderr: '' };
  const keep = (stream, text) => {
    result[stream] += text;
    return Buffer.byteLength(text);
  };
  const { writeSync } = fs;
  const home = process.cwd();
  const earlier = Object.keys(env).map((name) => [name, process.env[name]]);
  process.chdir(cwd);
  isRunning = true;
  const spies = [
    vi
      .spyOn(fs, 'writeSync')
      .mockImplementation((file, ...rest) => (file === STDOUT ? keep('stdout', rest[0]) : writeSync(file, ...rest))),
    ...['stdout', 'stderr'].map((name) =>
      vi.spyOn(process[name], 'write').mockImplementation((text) => keep(name, text)),
    ),
  ];
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  try {
    await main(args);
    return { ...result, status: process.exitCode ?? 0 };
  } finally {
    for (const spy of spies) spy.mockRestore();
    for (const [name, value] of earlier) vi.stubEnv(name, value);
    process.chdir(home);
    process.exitCode = undefined;
    setReadWatch(undefined);
    isRunning = false;
  }
}
