// Each pair differs only in passing a bound, and must give the same answer.
import { expect, test } from 'vitest';
import { diagnose } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';
import { reportOf, steps, traceback } from '../support/engine.js';

const cleanUp = (count) => steps(1, count, (file) => `cleanup file f${file}`);
const wordFor = (index) => index.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);

test.each([64, 65])('%i ranks that outlive an exception succeed', async (count) => {
  const log = `${steps(1, 99)}${traceback("KeyError: 'label'")}${steps(100, 1000)}Training complete\n${steps(1, 12, (key) => `wandb: metric${key} 1.0`)}`;
  const files = Array.from({ length: count }, (_, rank) => [`rank${rank}.log`, log]);
  expect((await diagnose(scratchFolder(Object.fromEntries(files)), { offline: true })).outcome).toBe('succeeded');
});

test.each([100, 6000])('a bad status after %i good ones is seen', async (count) => {
  const log = `${steps(1, count, (task) => `task ${task} finished with exit code 0`)}task 7000 finished with exit code 9\n`;
  expect((await reportOf(log + cleanUp(3000))).cause.evidence[0].line).toBe(count + 1);
});

test.each([100, 6000])('a new exception after %i familiar tracebacks is seen', async (count) => {
  const storm = steps(
    1,
    count,
    (step) => `${traceback(`ValueError: bad image ${step}`, ['load'])}step ${step}/9000 loss=1.0`,
  );
  const { cause } = await reportOf(storm + traceback('MyDataProblem: shard is short', ['<module>']) + cleanUp(3000));
  expect(cause.summary).toContain('shard is short');
});

test.each([5, 300])('the fault between %i other messages on each side is kept', async (count) => {
  const others = (text, frame) =>
    steps(1, count, (index) => traceback(`ValueError: ${text} ${wordFor(index)}`, [frame]).trimEnd());
  const log =
    others('bad image', 'load') +
    steps(1, 300) +
    traceback('ValueError: the state is lost', ['step']) +
    others('closed handle', 'close');
  const { cause, missing } = await reportOf(log);
  expect([cause.summary, missing.length]).toEqual(['ValueError: the state is lost', count > 200 ? 1 : 0]);
});

test.each([100, 100_000])('a line that says it stops is found among %i others', async (count) => {
  const { cause } = await reportOf(`${steps(1, count)}input mesh is degenerate, stopping\n${cleanUp(count)}Done\n`);
  expect(cause.evidence[0].line).toBe(count + 1);
});
