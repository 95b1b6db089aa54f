import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/index.js';
import { jobIdInName } from '../../src/platforms/slurm/records/recognise.js';
import { scratchFolder } from '../support/cli.js';
import { steps, traceback } from '../support/engine.js';

const PEER_LOST = traceback('RuntimeError: [gloo/transport/tcp/pair.cc:553] Connection closed by peer [10.0.0.5]:4312');

function diagnoseRanks(logOf, options) {
  const files = Array.from({ length: 80 }, (_, rank) => [`rank${rank}.log`, logOf(rank)]);
  return diagnose(scratchFolder(Object.fromEntries(files)), { offline: true, ...options });
}

describe('the logs of more than 64 ranks', () => {
  test("have the odd rank's read in full", async () => {
    const logOf = (rank) => steps(1, 200) + (rank === 57 ? traceback('MemoryError') : PEER_LOST);
    const { cause, details } = await diagnoseRanks(logOf, { details: true });
    expect(cause).toMatchObject({ category: 'host-oom', rank: 57 });
    expect(details.tail).toHaveLength(80);
    expect(details.tail[0].file).toBe('rank57.log');
  });

  test('show an error that has no cue and is not among the last lines', async () => {
    const own = `shard table is missing its index, stopping\n${'  closing a worker\n'.repeat(12)}`;
    const { cause } = await diagnoseRanks((rank) => steps(1, 200) + (rank === 57 ? own : PEER_LOST));
    expect(cause.evidence[0]).toMatchObject({ file: 'rank57.log', line: 201 });
  });

  test('give the step at which the run slowed, and the rank that lags', async () => {
    const secondsOf = (rank, step) => (step < 150 ? 1 : rank === 9 ? 8 : 3);
    const { facts } = await diagnoseRanks((rank) =>
      steps(1, 250, (step) => `step ${step} loss=0.5 step_time=${secondsOf(rank, step)}s`),
    );
    expect(facts.find(({ label }) => label === 'Slowdown').value).toMatch(/from step 150 on/);
    expect(facts.find(({ label }) => label === 'Straggler').value).toMatch(/rank 9 spends 8s/);
  });
});

test("one rank's fallout is not taken for the cause of another's fault", async () => {
  const log =
    traceback('_pickle.UnpicklingError: pickle data was truncated') +
    traceback("FileNotFoundError: [Errno 2] No such file or directory: 'out/scores.csv'").replaceAll('train', 'score');
  const { cause } = await diagnose(scratchFolder({ 'rank0.log': log, 'rank1.log': log }), { offline: true });
  expect(cause.category).toBe('input-data');
});

test("a rank's number is not taken for a job id", () => {
  expect(['rank1000.log', 'rank_12345.out', 'train_12345.out'].map(jobIdInName)).toEqual([
    undefined,
    undefined,
    '12345',
  ]);
});

test('GPU memory shows only the figures that the message gives', async () => {
  const message =
    'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 5 has a total capacity of 80.00 GiB of which 1.00 GiB is free.';
  const { facts } = await diagnose(scratchFolder({ 'run.log': traceback(message) }), { offline: true });
  expect(facts).toContainEqual({ label: 'GPU memory', value: '2G asked, 1G of 80G free' });
});
