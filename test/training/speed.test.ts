import { describe, expect, test } from 'vitest';
import { renderReport, verify } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';
import { reportOf, steps } from '../support/engine.js';
import { factOf, fixture, marksOf, noise, reportOn, textOf } from './support.js';

const timed = (secondsAt, last = 40) =>
  `${steps(1, last, (step) => `step ${step} loss=0.5 step_time=${secondsAt(step) * noise(step)}s`)}Training complete\n`;
const slowsAt20 = timed((step) => (step < 20 ? 1 : 4));

describe('a slowdown', () => {
  test('in steps of many lines is timed, drawn and placed in its stage', async () => {
    const report = await reportOn(fixture('areno-slowdown/run.log'));
    expect(report).toMatchObject({ outcome: 'succeeded', cause: null, concern: 'it slowed down at step 15' });
    expect(factOf(report, 'Slowdown')).toMatch(/27s before, and 1m 42s by the end; rollout grew/);
    expect(marksOf(report)).toEqual([['slowdown', 15]]);
    expect(await renderReport(report, { format: 'html' })).toMatch(
      /Time per step, from 27s to 1m 42s; slowed down at step 15/,
    );
  });

  test('is timed by the stamps where no line states a time', async () => {
    const report = await reportOf(
      textOf('areno-slowdown/run.log').replace(/, 'step_rollout_time_s.*|time rollout=.*/g, ''),
    );
    expect(factOf(report, 'Slowdown')).toMatch(/^from step 15 on: each step took 2[67]s before, and 1m 4[12]s/);
  });

  test('is not a hiccup, nor the rate that a resumed bar first claims', async () => {
    expect((await reportOf(timed((step) => (step > 20 && step < 28 ? 9 : 1)))).concern).toBeUndefined();
    const bar = (step) =>
      ` 50%|#####     | ${step}/20000 [01:00<10:00, ${(8 / (1 + 4000 * 0.7 ** (step - 1e4))).toFixed(3)}s/it]`;
    expect(factOf(await reportOf(steps(10_001, 10_049, bar)), 'Slowdown')).toBeUndefined();
  });
});

describe('a straggler', () => {
  test('is named with the part of the step where it lags', async () => {
    const { concern, details } = await reportOn(fixture('straggler/console.log'));
    expect(concern).toBe('rank 2 lags in data');
    expect(details.lag.ranks[0]).toEqual({ rank: 2, seconds: 0.28 });
  });

  test('is not the rank that waits for it', async () => {
    const lines = (step) =>
      [0, 1].map((rank) => `[rank${rank}] step ${step} loss=1 backward_time=${rank ? 0.1 : 2}s step_time=2.2s`);
    expect(factOf(await reportOf(steps(1, 20, (step) => lines(step).join('\n'))), 'Straggler')).toBeUndefined();
  });
});

describe('verify', () => {
  const resultOf = async (before, after) => {
    const folder = scratchFolder({ 'before.log': before, 'after.log': after });
    return (await verify(`${folder}/before.log`, `${folder}/after.log`, { offline: true })).result;
  };

  test.each([
    ['keeps its speed', timed(() => 1), 'fixed'],
    ['slows again', timed((step) => (step < 25 ? 1 : 4)), 'same-fault'],
    ['is slow from its start', timed(() => 4), 'same-fault'],
    ['ends before that step', timed(() => 1, 15), 'not-reached'],
    ['times nothing', 'Training complete\n', 'inconclusive'],
  ])('of a slowdown, when the later run %s', async (_, after, result) => {
    expect(await resultOf(slowsAt20, after)).toBe(result);
  });

  test('of a straggler', async () => {
    const log = textOf('straggler/console.log');
    expect(await resultOf(log, log)).toBe('same-fault');
    expect(await resultOf(log, log.replace(/data_time=0\.[23]\d+/g, 'data_time=0.030'))).toBe('fixed');
  });
});
