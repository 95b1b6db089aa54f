import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { firstfault, scratchFolder } from '../support/cli.js';
import { freePort, hasTorchLab, startJob, TORCH_BIN, TORCH_ENV, torchrun } from './support/torch-lab.js';

async function report(args, env = TORCH_ENV) {
  const { stdout, stderr } = await firstfault([...args, '--json'], { env });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

/** train.py goes wrong in its fifth step. */
async function startAndReachFault(words, env) {
  const job = startJob(words, env);
  await job.waitForLine('step 4 ');
  await sleep(2000);
  return job;
}

describe.skipIf(!hasTorchLab())('a live process', () => {
  test('names the deadlocked rank, from its stacks, its evidence folder and its Flight Recorder', async () => {
    const job = await startAndReachFault(await torchrun(3, 'deadlock', '2'), {
      DUMP_AFTER: '3',
      TORCH_FR_BUFFER_SIZE: '2000',
    });
    const live = await report(['--pid', job.pid]);
    expect(live).toMatchObject({ outcome: 'hung', cause: { category: 'hang', rank: 2, stage: 'reward' } });
    expect(live.cause.owner).toEqual({
      layer: 'user-code',
      frame: expect.stringMatching(/^train\.py:\d+ in look_up$/),
    });
    expect(live.fallout[0].ranks).toEqual([0, 1]);

    const saved = path.join(scratchFolder(), 'evidence');
    expect(await firstfault(['collect', '--pid', job.pid, '-o', saved], { env: TORCH_ENV })).toMatchObject({
      status: 0,
    });
    const replayed = await report([saved, '--offline']);
    expect(replayed).toMatchObject({ outcome: 'hung', cause: { rank: 2, summary: live.cause.summary } });

    const recorded = await report([0, 1, 2].map((rank) => path.join(job.folder, `trace_${rank}`)));
    expect(recorded.cause).toMatchObject({ category: 'hang', rank: 2 });
  });

  test('finds the rank of a spawned worker, which has none in its environment', async () => {
    const env = { SPAWN: '2', MASTER_ADDR: '127.0.0.1', MASTER_PORT: String(await freePort()) };
    const job = await startAndReachFault(['python', 'train.py', 'network', '1'], env);
    const { cause } = await report(['--pid', job.pid, job.log]);
    expect(cause).toMatchObject({ rank: 1, summary: expect.stringContaining('waiting on I/O (the network)') });
  });

  test('names a rank that a signal has stopped, and leaves it stopped', async () => {
    const job = await startAndReachFault(await torchrun(2, 'stop', '1'));
    const { cause, next } = await report(['--pid', job.pid]);
    expect(cause).toMatchObject({ rank: 1, summary: expect.stringContaining('stopped by a signal') });
    const [, pid] = /^kill -CONT (\d+)$/.exec(next.command);
    expect(fs.readFileSync(`/proc/${pid}/status`, 'utf8')).toContain('T (stopped)');
  });

  test('calls a healthy run running, with py-spy or without', async () => {
    const job = await startAndReachFault(await torchrun(2, 'none'));
    expect(await report(['--pid', job.pid])).toMatchObject({ outcome: 'running', cause: null, missing: [] });
    const blind = await report(['--pid', job.pid], { PATH: scratchFolder() });
    expect(blind).toMatchObject({ outcome: 'running', cause: null });
    expect(blind.missing).toContainEqual({ what: expect.stringContaining('py-spy'), command: 'pip install py-spy' });
  });

  test('calls a run running although every look finds one rank asleep and the other waiting for it', async () => {
    const job = await startAndReachFault(await torchrun(2, 'slow', '1'));
    expect(await report(['--pid', job.pid])).toMatchObject({ outcome: 'running', cause: null });
  });

  test('follows a main thread to the threads that deadlocked', async () => {
    const script = [
      'import threading',
      'lock = threading.Lock()',
      'def work():',
      '    lock.acquire()',
      '    print("locked", flush=True)',
      '    lock.acquire()',
      'thread = threading.Thread(target=work)',
      'thread.start()',
      'thread.join()',
    ].join('\n');
    const job = startJob([`${TORCH_BIN}/python`, path.join(scratchFolder({ 'locks.py': script }), 'locks.py')]);
    await job.waitForLine('locked');
    const { outcome, cause } = await report(['--pid', job.pid]);
    expect([outcome, cause.rank, cause.owner.frame]).toEqual(['hung', null, 'locks.py:6 in work']);
  });
});
