import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { diagnose } from '../../src/index.js';
import { BIN, firstfault, scratchFolder } from '../support/cli.js';
import { singleLogCases } from '../support/corpus.js';
import { reportOf, steps, traceback } from '../support/engine.js';

const FAILED = traceback('MemoryError');
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=256' };

async function causeIn(folder) {
  const { stdout } = await firstfault([folder, '--json', '--offline'], { env: SMALL_HEAP });
  return JSON.parse(stdout).cause;
}

test('an endless traceback is cut down to its ends', async () => {
  const frames = steps(1, 400_000, (depth) => `  File "/srv/a.py", line ${depth}, in again\n    again()`);
  const folder = scratchFolder({
    'run.log': `Traceback (most recent call last):\n${frames}RecursionError: maximum recursion depth exceeded\n`,
  });
  expect((await causeIn(folder)).evidence[0].line).toBe(800_002);
});

test('JSON nested 100,000 deep is one more line', async () => {
  const folder = scratchFolder({ 'run.log': `${'{"message":'.repeat(100_000)}1${'}'.repeat(100_000)}\n${FAILED}` });
  expect((await causeIn(folder)).category).toBe('host-oom');
});

test('a link loop and a FIFO in a folder are passed over', async () => {
  const folder = scratchFolder({ 'run.log': FAILED });
  fs.symlinkSync('.', path.join(folder, 'here'));
  fs.symlinkSync('self.log', path.join(folder, 'self.log'));
  execFileSync('mkfifo', [path.join(folder, 'pipe.log')]);
  expect((await causeIn(folder)).category).toBe('host-oom');
});

test('a log that grows is read as far as it reached, and one that vanishes is missing evidence', async () => {
  const folder = scratchFolder({ 'a.log': FAILED, 'b.log': FAILED });
  const onProgress = () => {
    fs.appendFileSync(path.join(folder, 'a.log'), steps(1, 1000));
    fs.rmSync(path.join(folder, 'b.log'), { force: true });
  };
  const report = await diagnose(folder, { offline: true, onProgress });
  expect(report).toMatchObject({
    cause: { category: 'host-oom' },
    missing: [{ what: expect.stringContaining('b.log') }],
  });
});

test('a closed pipe ends it quietly', async () => {
  const child = spawn(process.execPath, [BIN, 'rules']);
  child.stdout.destroy();
  const stderr = child.stderr.toArray();
  expect((await once(child, 'close'))[0]).toBe(0);
  expect(await stderr).toEqual([]);
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s ends it and the program that it is waiting for', async (sent) => {
  const folder = scratchFolder({ sacct: '#!/bin/sh\necho $$ > "$0.pid"\nexec /bin/sleep 600\n' });
  const pidFile = path.join(folder, 'sacct.pid');
  fs.chmodSync(path.join(folder, 'sacct'), 0o755);
  // The PATH holds the stand-in alone, so no real Slurm command can run.
  const child = spawn(process.execPath, [BIN, '4242'], { env: { PATH: folder } });
  const patiently = { timeout: 60_000 };
  await vi.waitFor(() => expect(fs.readFileSync(pidFile, 'utf8')).toMatch(/\n/), patiently);
  child.kill(sent);
  const [status, signal] = await once(child, 'close');
  expect(signal ?? status).toBeOneOf([sent, 130]);
  const stat = `/proc/${fs.readFileSync(pidFile, 'utf8').trim()}/stat`;
  await vi.waitFor(
    () => expect(fs.existsSync(stat) ? fs.readFileSync(stat, 'utf8') : ') Z').toContain(') Z'),
    patiently,
  );
});

test('any shuffle of real lines and noise gives a report that cites true lines', async () => {
  const lines = singleLogCases('field', 'training').flatMap(({ text }) => text.split('\n'));
  const real = fc.constantFrom(...lines);
  const line = fc.oneof(
    { arbitrary: real, weight: 6 },
    fc.tuple(real, fc.nat(200), real).map(([first, cut, second]) => first.slice(0, cut) + second.slice(cut)),
    fc.string({ unit: 'binary' }).map((text) => text.replaceAll('\n', '')),
  );
  const citesTrueLines = async (some) => {
    const { cause } = await reportOf(`start of the run\n${some.join('\n')}\n`);
    for (const { line: number, text } of cause?.evidence ?? []) {
      const word = /[A-Za-z]{4,}/.exec(text.slice(1))?.[0] ?? '';
      expect(['start of the run', ...some][number - 1]).toContain(word);
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(line, { maxLength: 120, size: 'max' }), citesTrueLines), {
    seed: 3,
    numRuns: 300,
  });
});
