import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Post } from '../../src/features/watch/post.js';
import { Watcher } from '../../src/features/watch/watcher.js';
import { renderStatus } from '../../src/render/watch-status.js';
import { sacct } from '../slurm/support.js';
import { fakeSsh, programFolder, putOnPath } from '../ssh/fake-ssh.js';
import { singleLogCases } from '../support/corpus.js';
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

describe('a restart that prints no work for minutes', () => {
  const BANNER = 'Loading the model from base.pt\n';
  const WORKER_FAILED =
    'E0514 09:14:07.927000 5100 torch/distributed/elastic/multiprocessing/api.py:869] failed (exitcode: 1) local_rank: 0 (pid: 5201) of binary: /usr/bin/python\n';
  const GIVES_UP = `torch.distributed.elastic.multiprocessing.errors.ChildFailedError:
============================================================
train.py FAILED
------------------------------------------------------------
Root Cause (first observed failure):
[0]:
  time      : 2026-05-14_09:14:07
  host      : cn01
  rank      : 0 (local_rank: 0)
  exitcode  : 1 (pid: 5201)
  error_file: <N/A>
============================================================
`;
  async function died(opening, after) {
    const watch = new Rehearsal();
    watch.write(opening);
    await watch.work(1, 6);
    watch.write(traceback() + after);
    return watch;
  }

  test.each([
    ['it opens as before', `Job started on cn01\n${BANNER}`, BANNER],
    ['its launcher has not given up', BANNER, WORKER_FAILED],
    ['its command allows it', '+ torchrun --max-restarts=3 train.py\n', ''],
  ])('is waited for where %s, but not for ever', async (_, opening, after) => {
    const watch = await died(opening, after);
    expect(await watch.wait(200, 10)).toBeUndefined();
    expect(await watch.work(7, 30)).toBeUndefined();
    expect((await (await died(opening, after)).wait(640, 20)).cause.summary).toContain('KeyError');
  });

  test('is waited for where a script says so', async () => {
    expect(await (await died('', 'retrying\n')).wait(200, 10)).toBeUndefined();
  });

  test.each([
    ['the launcher gives up', '+ torchrun --max-restarts=3 train.py\n', WORKER_FAILED + GIVES_UP],
    ['none is allowed', '+ torchrun --max-restarts=0 train.py\n', ''],
    ['only the date comes again', 'Thu May 14 09:00:01 UTC 2026\n', 'Thu May 14 09:14:07 UTC 2026\n'],
    ['the second life dies too', `Job started on cn01\n${BANNER}`, BANNER + traceback().replace('label', 'text')],
  ])('is not, where %s', async (_, opening, after) => {
    expect((await (await died(opening, after)).wait(22)).outcome).toBe('failed');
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

test('a lost ssh connection is made again, and the log is read on', async () => {
  const watch = new Rehearsal(() => ['run.log']);
  const run = `for last; do :; done; cd ${watch.folder}; echo $$ > pid; exec sh -c "$last"`;
  putOnPath({ ssh: run });
  const post = await Post.open({ ssh: 'cluster' });
  onTestFinished(() => post.close());
  const look = async (seconds) => (await post.look(watch.watcher, Date.now() + 1000 * seconds)).status;
  watch.write('step 1/9\nstep 2/9\n');
  expect(await look(0)).toMatchObject({ state: 'running', step: 2 });
  process.kill(Number(fs.readFileSync(`${watch.folder}/pid`, 'utf8')));
  watch.write('step 3/9\n');
  expect(await look(2)).toMatchObject({ state: 'waiting', problem: expect.stringContaining('cluster') });
  expect(await look(4)).toMatchObject({ state: 'running', step: 3 });
});

test('a task that Nextflow ignores does not end the watch, and the end of the run does', async () => {
  const { text } = singleLogCases('field').find(({ name }) => name.endsWith('nextflow-process-time-limit'));
  const cut = text.indexOf('\n', text.indexOf('Error is ignored')) + 1;
  const watch = new Rehearsal();
  watch.write(text.slice(0, cut));
  expect(await watch.wait(1500, 100)).toBeUndefined();
  watch.write(text.slice(cut));
  expect((await watch.wait(200, 100)).cause.category).toBe('time-limit');
});

describe('a scheduler', () => {
  function cluster() {
    const watch = new Rehearsal(() => ['700'], {});
    const { folder } = watch;
    const ask = `echo "$*" >> ${folder}/calls; case "$*" in *--jobs*parsable2*) exec /bin/cat ${folder}/sacct;; esac`;
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('PATH', programFolder({ sacct: ask, scontrol: 'echo "Invalid job id specified" >&2; exit 1' }));
    const set = (row) => fs.writeFileSync(`${folder}/sacct`, sacct({ WorkDir: folder, StdOut: watch.log, ...row }));
    const calls = () => fs.readFileSync(`${folder}/calls`, 'utf8').match(/--jobs=700 --parsable2/g).length;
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
      /^Job 700 \(fit\): running \| step 20\/1,000 \| 2s\/step \| will miss its time/,
    );
    stop();
    await watch.work(21, 30, { every: 30 });
    expect(watch.status).toMatchObject({ state: 'running', step: 30, problem: expect.stringMatching(/^sacct failed/) });
    set({ State: 'COMPLETED', ExitCode: '0:0' });
    expect((await watch.wait(30, 10)).outcome).toBe('succeeded');
  });

  test('is asked once more before a fault is reported, as the job may have ended with it', async () => {
    const { watch, set, calls } = cluster();
    set(RUNNING);
    await watch.work(1, 3);
    watch.write(traceback());
    set({ State: 'FAILED' });
    expect([(await watch.wait(20)).outcome, calls()]).toEqual(['failed', 2]);
  });

  test('tells the cadence of a job that fell silent before its log was first seen', async () => {
    const { watch, set } = cluster();
    watch.watcher = new Watcher(['700'], 30_000);
    set({ ...RUNNING, Elapsed: '00:00:12' });
    for (let step = 1; step <= 6; step++) watch.write(`step ${step}/8\n`);
    expect((await watch.wait(50, 10)).outcome).toBe('hung');
  });

  test('shows that a fault in the log is from before the job started', async () => {
    const { watch, set } = cluster();
    set({ ...RUNNING, Elapsed: '00:00:05' });
    watch.write(traceback());
    fs.utimesSync(watch.log, new Date(), new Date(Date.now() - 600_000));
    expect(await watch.wait(40, 10)).toBeUndefined();
  });

  test('that does not know the job ends the watch at once', async () => {
    const { watch } = cluster();
    fs.writeFileSync(`${watch.folder}/sacct`, '');
    await expect(watch.look()).rejects.toThrow('Slurm has no record of job 700');
  });
});
