import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { watch as watchToEnd } from '../../src/index.js';
import { renderStatus } from '../../src/render/watch-status.js';
import { BIN, firstfault, scratchFolder } from '../support/cli.js';
import { traceback } from './support.js';

test('the status fits any width, and keeps what matters most', () => {
  const status = {
    ...{ label: 'Job 48139 (spinup_025)', state: 'running', step: 1200, total: 5000, secondsPerStep: 2 },
    ...{ remainingSeconds: 7600, allowedSeconds: 4000 },
  };
  expect([100, 70, 50, 35, 20].map((width) => renderStatus(status, width))).toEqual([
    'Job 48139 (spinup_025): running | step 1,200/5,000 | 2s/step | will miss its time limit by 1h',
    'running | step 1,200/5,000 | 2s/step | will miss its time limit by 1h',
    'step 1,200/5,000 | will miss its time limit by 1h',
    'will miss its time limit by 1h',
    'step 1,200/5,000',
  ]);
  expect(renderStatus({ label: 'a\x1b[2J\nb', state: 'waiting', problem: 'x\ry' }, 80)).toBe('a b: waiting | x\ufffdy');
});

describe('the command', () => {
  function deadRun() {
    const folder = scratchFolder({ 'run.log': `step 1/9\n${traceback()}` });
    fs.utimesSync(`${folder}/run.log`, new Date(0), new Date(Date.now() - 60_000));
    return folder;
  }

  test('answers at once for a run that is over, as a diagnosis does, and leaves nothing that is taken for a log', async () => {
    const cwd = deadRun();
    const diagnosed = await firstfault(['.', '--offline'], { cwd });
    const watched = await firstfault(['watch', '.', '--offline', '--exit-status'], { cwd });
    expect(watched).toEqual({ ...diagnosed, status: 1 });
    fs.writeFileSync(`${cwd}/watch.log`, watched.stdout);
    const waited = await firstfault(['watch', '.', '--offline', '-o', 'run.log'], { cwd });
    expect([waited.status, (await firstfault(['.', '--offline'], { cwd })).stdout]).toEqual([2, diagnosed.stdout]);
  });

  test('does not read what it said while it waited, nor write over a log that took the name of its output', async () => {
    const cwd = scratchFolder();
    const said = fs.openSync(`${cwd}/watch.log`, 'w');
    const child = spawn(process.execPath, [BIN, 'watch', '.', '--offline', '-o', 'run.log'], {
      cwd,
      stdio: ['ignore', 'pipe', said],
    });
    onTestFinished(() => child.kill());
    const [printed, ended] = [child.stdout.toArray(), once(child, 'exit')];
    await vi.waitUntil(() => fs.fstatSync(said).size > 0, { timeout: 60_000 });
    fs.renameSync(`${deadRun()}/run.log`, `${cwd}/run.log`);
    expect(await ended).toEqual([2, null]);
    expect(String(Buffer.concat(await printed))).toMatch(/^run\.log failed: .*KeyError/s);
    expect(fs.readFileSync(`${cwd}/run.log`, 'utf8')).toContain('Traceback');
  });

  test('refuses at the start an output that it could not write at the end', async () => {
    const cwd = scratchFolder();
    for (const output of ['run.log', 'no/report.txt'])
      expect((await firstfault(['watch', 'run.log', '-o', output], { cwd })).status).toBe(2);
  });

  test('refuses a pipe', async () => {
    expect(await firstfault(['watch', '-'])).toMatchObject({ status: 2, stderr: expect.stringContaining('tee') });
  });

  test('is stopped by a signal in the library', async () => {
    const stop = new AbortController();
    const watching = watchToEnd(`${scratchFolder()}/run.log`, { signal: stop.signal, onStatus: () => stop.abort() });
    await expect(watching).rejects.toMatchObject({ name: 'AbortError' });
  });
});
