import { describe, expect, test } from 'vitest';
import { reportOf, steps, traceback } from '../support/engine.js';
import { factOf, reportOn, reportOnFiles, textOf } from './support.js';

describe('a log with no ending', () => {
  test.each([
    ['reward', /rollout ended at line 311; the reward function runs next/],
    ['rollout', /rollout began at line 308 and did not end; it had been taking 21s/],
  ])('says that it stops in %s', async (stage, account) => {
    const report = await reportOf(textOf(`areno-stall/${stage}.log`));
    expect(report).toMatchObject({ outcome: 'unknown', cause: null, concern: `it stops in ${stage} at step 29` });
    expect(factOf(report, 'Stage')).toMatch(account);
    expect(report.next.action).toContain('give `--pid` its process id');
  });

  test('sets its silence against its cadence', async () => {
    const endingAt = (end) =>
      steps(
        1,
        20,
        (step) => `${new Date(end - 10_000 * (20 - step)).toISOString().slice(0, 19)} step ${step} loss=0.5`,
      );
    const old = await reportOnFiles({ 'run.log': endingAt(Date.now() - 3.5 * 86_400_000) });
    expect(factOf(old, 'Last output')).toBe('3 days ago; until then a line came about every 10s');
    const fresh = await reportOnFiles({ 'run.log': endingAt(Date.now()) });
    expect(fresh).toMatchObject({ concern: 'it was last at step 20', next: { kind: 'wait' } });
  });

  test("quotes the odd rank's last line", async () => {
    const step = (at, ranks) => ranks.map((rank) => `[rank${rank}] step ${at} loss=0.5\n`).join('');
    const report = await reportOf(
      `${step(1, [0, 1, 2, 3])}${step(2, [0, 1, 2, 3])}[rank2] opening the next shard\n${step(3, [0, 1, 3])}`,
    );
    expect(factOf(report, 'Rank 2')).toBe('last wrote, at line 9: [rank2] opening the next shard');
    expect(factOf(report, 'Other ranks')).toMatch(/^\(0-1,3\)/);
  });
});

describe('"Reached"', () => {
  const bar = (label, total, unit, last = total - 1) =>
    steps(
      1,
      last,
      (done) =>
        `${label}${Math.floor((100 * done) / total)}%|###       | ${done}/${total} [00:01<00:02, 63.42${unit}/s]`,
    );
  const reached = async (log) => factOf(await reportOf(log + traceback('ValueError: bad shape')), 'Reached');

  test.each([
    ['stated once', 'Transferred 319/355 items from pretrained weights\n'],
    ['in a model’s printout', steps(0, 11, (index) => `Block ${index}: Attention(`)],
  ])('is never a figure %s', async (_, log) => {
    expect(await reached(log)).toBeUndefined();
  });

  test.each([
    ['Map: ', ' examples'],
    ['Downloading shards: ', 'it'],
    ['Loading checkpoint shards: ', 'it'],
    ['model.safetensors: ', 'MB'],
  ])('is never the bar of %s', async (label, unit) => {
    expect(await reached(bar(label, 50, unit))).toBeUndefined();
    expect(await reached(bar(label, 50, unit) + bar('', 900, 'it', 3))).toBe('step 3 of 900');
  });

  test("is not a solver's inner counter", async () => {
    const solve = (step) =>
      `${steps(1, 9, (cycle) => ` error= 2.16D-08 at cycle ${cycle} NSaved= 9.`)} Step number ${step} out of a maximum of 100`;
    expect(await reached(steps(1, 5, solve))).toBe('step 5 of 100');
  });

  test("is the training's counter during an evaluation, with its epoch", async () => {
    const training = steps(1, 4, (step) => `Epoch [7][${50 * step}/271] lr: 0.01, loss: 0.5`);
    expect(await reached(training + bar('Validation: ', 80, 'it', 40))).toBe(
      'step 200 of 271, in epoch 7, then 40 of 80 in an evaluation',
    );
  });
});

describe('advice', () => {
  const crashOf = (program) => `job.sh: line 9: 18840 Segmentation fault      (core dumped) ${program}\n`;

  test("for a crash under Python is the fault handler and the core, and for another program a compiler's flags", async () => {
    const { next } = await reportOf(crashOf('python3 train.py'));
    expect(next.command).toBe('export PYTHONFAULTHANDLER=1; ulimit -c unlimited');
    expect((await reportOf(`+ python3 prepare.py\n${crashOf('./model')}`)).next.action).toContain('-fcheck');
  });

  test("for AReno's lack of GPU memory names its own option", async () => {
    const { next } = await reportOn('test/corpus/training/areno-worker-oom-in-optimizer');
    expect(next.action).toContain('--adam-8bit');
  });
});
