import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { watch as watchToEnd } from '../../src/index.js';
import { renderStatus } from '../../src/render/watch-status.js';
import { sacct } from '../slurm/support.js';
import { fakeSsh, programFolder, putOnPath } from '../ssh/fake-ssh.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { Rehearsal, traceback } from './support.js';

async function underWay(...args) {
  const watch = new Rehearsal(...args);
  expect(await watch.work(1, 6)).toBeUndefined();
  return watch;
}

describe('a fault', () => {
  test('is reported within 20 s if it is fatal, though the dead process then empties its buffer', async () => {
    const watch = await underWay();
    watch.write(traceback());
    await watch.work(7, 8);
    expect(await watch.wait(12)).toBeUndefined();
    expect((await watch.wait(2)).cause.summary).toContain('KeyError');
  });

  test('that work follows within those 20 s does not end the watch, however slow the work is; the next one does', async () => {
    const watch = await underWay();
    watch.write(traceback());
    await watch.wait(14);
    expect(await watch.work(7, 9, { every: 90 })).toBeUndefined();
    watch.write(traceback());
    expect((await watch.wait(20)).outcome).toBe('failed');
  });

  test('in a separate stderr is survived if stdout goes on', async () => {
    const watch = await underWay((folder) => [`${folder}/run.log`, `${folder}/run.err`]);
    watch.write(traceback(), 'run.err');
    expect(await watch.work(7, 30)).toBeUndefined();
  });

  test("of one rank is not made good by another's work", async () => {
    const watch = await underWay();
    watch.write(traceback('[rank1]: '));
    const report = await watch.work(7, 16, { line: (step) => `[rank0]: step ${step}/1000 loss=0.5\n` });
    expect(report.cause.rank).toBe(1);
  });

  test('that killed no process does not end the watch by itself', async () => {
    const watch = await underWay();
    watch.write('ERROR: cannot write /scratch/plots/a.png: No space left on device\n');
    expect(await watch.wait(300, 10)).toBeUndefined();
    expect(watch.status.note).toMatch(/full|space/);
  });

  test('a loss that stays NaN ends it, and one that recovers does not', async () => {
    const nan = { line: (step) => `step ${step}/1000 loss=nan\n` };
    const watch = await underWay();
    await watch.work(7, 10, nan);
    expect(await watch.work(11, 25)).toBeUndefined();
    expect((await watch.work(26, 40, nan)).cause).toMatchObject({
      category: 'numerical',
      summary: expect.stringMatching(/step 26/),
    });
  });

  test("a loss scaler's first steps do not", async () => {
    const line = (step) => `step ${step}/1000 loss=2.1 grad_norm=${step < 14 ? 'nan' : 0.4}\n`;
    expect(await new Rehearsal().work(1, 16, { every: 10, line })).toBeUndefined();
  });
});

describe('a silence', () => {
  test('far beyond the cadence is a hang, also in a log with no times', async () => {
    const watch = await underWay();
    expect(await watch.wait(590, 10)).toBeUndefined();
    expect(watch.status).toMatchObject({ step: 6, total: 1000, secondsPerStep: 2, quietSeconds: 590 });
    expect(await watch.wait(10)).toMatchObject({
      outcome: 'hung',
      cause: { summary: expect.stringMatching(/nothing for 10m/) },
    });
  });

  test('like one that the run came back from is none', async () => {
    const watch = await underWay();
    await watch.wait(500, 100);
    await watch.work(7, 9);
    expect(await watch.wait(1400, 100)).toBeUndefined();
  });

  test('is none while a buffer may be filling', async () => {
    const stamp = (step) => new Date(Date.UTC(2026, 0, 1) + step * 10_000).toISOString();
    const block = (from) => Array.from({ length: 170 }, (_, at) => `${stamp(from + at)} step ${from + at} loss=0.5\n`);
    const watch = new Rehearsal();
    watch.write(block(1).join(''));
    expect(await watch.wait(1700, 100)).toBeUndefined();
  });

  test("after a stage's finish is no end if more work follows", async () => {
    const watch = await underWay();
    watch.write('Training finished\n');
    await watch.wait(10);
    watch.write('Starting evaluation\n');
    expect(await watch.wait(120, 10)).toBeUndefined();
  });
});

describe('a log', () => {
  test('may appear late, be truncated by a requeue, and be rotated', async () => {
    const watch = new Rehearsal();
    await watch.look();
    expect(watch.status).toMatchObject({ state: 'waiting', problem: expect.stringMatching(/run\.log/) });
    await watch.work(1, 3);
    watch.write(traceback());
    await watch.look();
    fs.truncateSync(watch.log);
    await watch.look();
    // Longer than it was, so that its size does not tell.
    watch.write(Array.from({ length: 40 }, (_, at) => `step ${at + 1}/1000 loss=0.5\n`).join(''));
    expect(await watch.wait(30)).toBeUndefined();
    expect(watch.status).toMatchObject({ step: 40, note: undefined });
    fs.renameSync(watch.log, `${watch.log}.1`);
    await watch.work(41, 42);
    watch.write(traceback());
    expect((await watch.wait(20)).cause.evidence[0].line).toBe(6);
  });

  test('that never appears is given up on', async () => {
    await expect(new Rehearsal().wait(2000, 100)).rejects.toMatchObject({ code: 'no-evidence' });
  });

  test('is read only where it is new', async () => {
    const watch = new Rehearsal();
    watch.write('step 1/1000 loss=0.5\n'.repeat(100_000));
    await watch.look();
    const reads = vi.spyOn(fs, 'readSync');
    onTestFinished(() => reads.mockRestore());
    await watch.work(2, 2);
    expect(watch.status.step).toBe(2);
    expect(reads.mock.results.reduce((bytes, { value }) => bytes + value, 0)).toBeLessThan(50_000);
  });

  test('is followed over ssh', async () => {
    const watch = new Rehearsal(() => ['run.log'], { ssh: 'cluster' });
    fakeSsh({ home: watch.folder, programs: {} });
    watch.write('step 1/1000 loss=0.5\n'.repeat(10_000));
    await watch.work(2, 3);
    watch.write(traceback());
    expect((await watch.wait(20, 10)).cause.evidence[0].line).toBe(10_006);
  });
});

describe('a scheduler', () => {
  function cluster() {
    const watch = new Rehearsal(() => ['700'], {});
    const { folder } = watch;
    const ask = `echo "$*" >> ${folder}/calls; case "$*" in *--jobs*parsable2*) exec /bin/cat ${folder}/sacct;; esac`;
    putOnPath({});
    vi.stubEnv('PATH', programFolder({ sacct: ask, scontrol: 'echo "Invalid job id specified" >&2; exit 1' }));
    const set = (row) => fs.writeFileSync(`${folder}/sacct`, sacct({ WorkDir: folder, StdOut: watch.log, ...row }));
    const calls = () => fs.readFileSync(`${folder}/calls`, 'utf8').match(/parsable2/g).length;
    return { watch, set, calls, stop: () => fs.rmSync(`${folder}/sacct`) };
  }
  const RUNNING = { State: 'RUNNING', End: 'Unknown', ExitCode: '0:0' };

  test('is waited for through PENDING, asked every 30 s, and ridden out while it is down', async () => {
    const { watch, set, calls, stop } = cluster();
    set({ ...RUNNING, State: 'PENDING', Start: 'Unknown', Reason: 'Priority' });
    await watch.wait(30);
    expect([watch.status.state, calls()]).toEqual(['pending', 1]);
    set({ ...RUNNING, Timelimit: '01:10:00' });
    await watch.work(1, 20);
    expect(calls()).toBe(3);
    expect(renderStatus(watch.status, 100)).toMatch(
      /^Job 700 \(fit\): running \| step 20\/1,000 .* will miss its time/,
    );
    stop();
    await watch.work(21, 30, { every: 30 });
    expect(watch.status).toMatchObject({ state: 'running', step: 30, problem: expect.stringMatching(/^sacct failed/) });
    set({ State: 'COMPLETED', ExitCode: '0:0' });
    expect((await watch.wait(30, 10)).outcome).toBe('succeeded');
  });

  test('that does not know the job ends the watch at once', async () => {
    const { watch } = cluster();
    fs.writeFileSync(`${watch.folder}/sacct`, '');
    await expect(watch.look()).rejects.toThrow('Slurm has no record of job 700');
  });
});

test('the status fits any width, and keeps what matters most', () => {
  const status = {
    ...{ label: 'Job 48139 (spinup_025)', state: 'running', step: 1200, total: 5000, secondsPerStep: 2 },
    ...{ remainingSeconds: 7600, allowedSeconds: 4000 },
  };
  expect([100, 80, 50, 20].map((width) => renderStatus(status, width))).toEqual([
    'Job 48139 (spinup_025): running | step 1,200/5,000 | 2s/step | will miss its time limit by 1h',
    'Job 48139 (spinup_…: running | step 1,200/5,000 | will miss its time limit by 1h',
    'running | will miss its time limit by 1h',
    'running',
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

  test('refuses a pipe', async () => {
    expect(await firstfault(['watch', '-'])).toMatchObject({ status: 2, stderr: expect.stringContaining('tee') });
  });

  test('is stopped by a signal in the library', async () => {
    const stop = new AbortController();
    const watching = watchToEnd(`${scratchFolder()}/run.log`, { signal: stop.signal, onStatus: () => stop.abort() });
    await expect(watching).rejects.toMatchObject({ name: 'AbortError' });
  });
});
