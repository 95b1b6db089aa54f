import { describe, expect, test } from 'vitest';
import { reportOf, steps } from '../support/engine.js';
import { factOf, fixture, marksOf, noise, reportOn, reportOnFiles, textOf } from './support.js';

const run = (figures, last = 200) =>
  reportOf(`${steps(0, last, (step) => `step ${step} ${figures(step)}`)}Training complete\n`);
const falling = (step) => (2 + 9 / (1 + step / 10)) * noise(step);

describe('a run that diverges', () => {
  test('is blamed on the step where it left its range, and goes back to a checkpoint before that', async () => {
    const report = await reportOn(fixture('divergence/areno.log'));
    expect(report.cause).toMatchObject({ category: 'numerical', evidence: [{ line: 175 }, { line: 287 }] });
    expect(marksOf(report)).toEqual([
      ['divergence', 15],
      ['first-nan', 26],
    ]);
    expect(factOf(report, 'Checkpoint')).toContain('/ckpt/run1/step_000010');
    expect(report.next.action).toMatch(/`--lr`.*`--ckpt`/);
  });

  test('from its first update has no good checkpoint, and no rank is at fault', async () => {
    const report = await reportOn(fixture('divergence/real.log'));
    expect(report.cause).toMatchObject({
      rank: null,
      summary: expect.stringContaining('`loss` left its range at step 1,'),
    });
    expect(factOf(report, 'Checkpoint')).toMatch(/^none/);
  });

  test('needs no NaN', async () => {
    const { outcome, cause } = await run((step) => `loss=${falling(step) * 1.5 ** Math.max(0, step - 150)}`);
    expect(outcome).toBe('failed');
    expect(cause.summary).toMatch(/left its range at step 15[12],.*never came back/);
  });

  test('is only suspected where the loss falls back a little and nothing else moves', async () => {
    const loss = (step) => `loss=${step < 150 ? falling(step) : 7.5 * noise(step)}`;
    expect(await run(loss)).toMatchObject({ cause: null, concern: 'it may have diverged at step 150' });
    const { cause } = await run((step) => `${loss(step)} grad_norm=${(step < 150 ? 0.5 : 40) * noise(step)}`);
    expect(cause.summary).toContain('at step 150');
  });

  test('is placed between two steps where those between are not printed', async () => {
    const log = steps(1, 40, (tenth) => `step ${10 * tenth} loss=${tenth < 30 ? falling(tenth) : 1e5 * tenth}`);
    expect((await reportOf(log)).cause.summary).toContain('between step 290 and step 300');
  });

  test.each(['saved checkpoint ckpt/a.pt', 'Saving model checkpoint to ckpt/a.pt', 'checkpoint saved: ckpt/a.pt.'])(
    'reads the path in "%s"',
    async (saved) => {
      const log = steps(1, 40, (step) =>
        step === 9 ? saved : `step ${step} loss=${step < 25 ? falling(step) : 1e5 * step}`,
      );
      expect(factOf(await reportOf(log), 'Checkpoint')).toBe('the last good one is ckpt/a.pt (line 9)');
    },
  );

  test('does not go back to a file that was saved again afterwards', async () => {
    const line = (step) =>
      `step ${step} loss=${step < 25 ? falling(step) : 1e5 * step}${step % 10 ? '' : '\nsaved checkpoint to out/last.pt'}`;
    expect(factOf(await reportOf(steps(1, 40, line)), 'Checkpoint')).toMatch(/^none/);
  });
});

test.each([
  ['a spike that recovers', (step) => `loss=${falling(step) * (step > 100 && step < 110 ? 1e4 : 1)}`],
  ['a spike in its last two steps', (step) => `loss=${falling(step) * (step > 198 ? 1e3 : 1)}`],
  ['a spike that is on its way down', (step) => `loss=${falling(step) + (step > 170 ? 20 * 0.95 ** (step - 170) : 0)}`],
  ['a KL that grows from zero', (step) => `reward=${step / 200} loss=${1e-8 * step ** 3} kl=${1e-5 * step ** 2}`],
  ['a gradient that grows slowly', (step) => `loss=${falling(step)} grad_norm=${0.1 * 1.02 ** step * noise(step)}`],
  ['a loss that is a running sum', (step) => `loss=${3 * (step + 1)}`],
  ['a likelihood that falls below zero', (step) => `loss=${5 - step ** 2}`],
  [
    'a loss scaler that skips steps',
    (step) => `loss=${falling(step)} grad_norm=${step % 50 ? noise(step) : 'inf'} loss_scale=${2 ** (step >> 3)}`,
  ],
  ['a validation loss that rises', (step) => `loss=${falling(step)} val loss=${1.1 ** step} eval_loss=${1.1 ** step}`],
  ['a physical loss and a ratio', (step) => `energy loss=${1.1 ** step} ratio=${1.1 ** step}`],
])('%s is no divergence', async (_, figures) => {
  const { outcome, cause, concern, hypotheses } = await run(figures);
  expect({ outcome, cause, concern, hypotheses }).toEqual({ outcome: 'succeeded', cause: null, hypotheses: [] });
});

test('a second model, trained after the first, is no divergence', async () => {
  const phase = (scale) => steps(1, 60, (step) => `step ${step} loss=${scale * noise(step)}`);
  expect((await reportOf(`${phase(0.05)}${phase(300)}Training complete\n`)).cause).toBeNull();
});

test('a run whose reward and gradient stay zero learnt nothing', async () => {
  const idle = await run(() => "{'loss': 0.0, 'reward': 0.0, 'grad_norm': 0.0}", 20);
  expect(idle).toMatchObject({
    concern: 'it learnt nothing',
    next: { action: expect.stringContaining('reward function') },
  });
  const late = await run(
    (step) => `{'loss': 0.0, 'reward': ${step > 18 ? 0.1 : 0}, 'grad_norm': ${step > 18 ? 0.3 : 0}}`,
    20,
  );
  expect(late.concern).toBeUndefined();
});

describe("a NaN's rank", () => {
  const log = textOf('nan-rank/console.log');

  test('is the one whose loss broke before the all-reduce spread it', async () => {
    const report = await reportOf(log);
    expect(report.cause).toMatchObject({ rank: 2, evidence: [{ line: 42 }] });
    expect(factOf(report, 'First seen')).toMatch(/^in the loss; .* ranks 0-1/);
  });

  test("is found across the ranks' own logs", async () => {
    const own = (rank) => [`rank${rank}.log`, log.replace(new RegExp(`^.*\\[rank [^${rank}]\\].*\n`, 'gm'), '')];
    const { cause, otherFaults } = await reportOnFiles(Object.fromEntries([0, 1, 2].map(own)));
    expect(cause).toMatchObject({ rank: 2, evidence: [{ file: 'rank2.log' }] });
    expect(otherFaults).toEqual([]);
  });

  test('is none when all break in one step', async () => {
    expect((await reportOf(log.replace(/(step 12\/40 loss=)[\d.]+/g, '$1nan'))).cause.rank).toBeNull();
  });
});

test.each([
  [
    'Megatron',
    ' iteration 7/ 100 | elapsed time per iteration (ms): 1500.0 | lm loss: 2.5E+00 | loss scale: 1.0 | grad norm: 0.75 |',
    { loss: 2.5, gradientNorm: 0.75, stepSeconds: 1.5 },
  ],
  ['nanoGPT', 'iter 7: loss 2.5000, time 120.00ms, mfu 30.1%', { loss: 2.5 }],
  [
    'verl',
    'step:7 - actor/ppo_kl:np.float64(0.25) - actor/grad_norm:0.7512345678901234 - critic/score/mean:0.5 - critic/score/max:1.0 - timing_s/gen:3.0 - timing_s/step:4.0',
    { kl: 0.25, reward: 0.5, stepSeconds: 4, stageSeconds: { gen: 3 } },
  ],
])("%s's line gives its figures", async (_, line, figures) => {
  const { details } = await reportOf(steps(5, 7, (step) => line.replace('7', step)));
  expect(details.series.at(-1)).toMatchObject({ step: 7, ...figures });
});
