import { describe, expect, test } from 'vitest';
import { verify } from '../../src/features/verify/verify.js';
import { sacct } from '../slurm/support.js';
import { firstfault, scratchFolder } from '../support/cli.js';

function steps(to, { from = 1, seconds = 2, loss = (step) => (2 / step).toFixed(4) } = {}) {
  return Array.from({ length: to - from + 1 }, (_, index) => {
    const time = new Date(Date.UTC(2026, 0, 1, 10, 0, index * seconds)).toISOString().slice(0, 19).replace('T', ' ');
    return `${time} INFO step ${from + index}/100 loss ${loss(from + index)}\n`;
  }).join('');
}

const traceback = (name, message, line = 63) =>
  `Traceback (most recent call last):\n  File "/srv/train.py", line 120, in train\n  File "/srv/train.py", line ${line}, in ${name}\n${message}\n`;

const KEY_ERROR = traceback('compute_reward', "KeyError: 'solution'");
const OUT_OF_MEMORY = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';
const FAILED = steps(40) + KEY_ERROR;
const FINISHED = 'Training finished successfully\n';

function compare(before, after) {
  const folder = scratchFolder({ 'before.log': before, 'after.log': after });
  return verify(`${folder}/before.log`, `${folder}/after.log`, { offline: true });
}

describe('results', () => {
  const NAN = steps(90, { loss: (step) => (step < 20 ? '0.5' : 'nan') });

  test.each([
    ['it finishes', FAILED, steps(100) + FINISHED, 'fixed'],
    ['it gets past the step', FAILED, steps(60), 'fixed'],
    ['it has not got that far', FAILED, steps(25), 'not-reached'],
    ['it stands at the same step', FAILED, steps(40), 'not-reached'],
    ['a short run finishes', FAILED, steps(10) + FINISHED, 'not-reached'],
    [
      'it is cancelled first',
      FAILED,
      `${steps(10)}slurmstepd: error: *** JOB 7 ON cn01 CANCELLED AT 2026-01-01T10:00:21 ***\n`,
      'not-reached',
    ],
    [
      'a failure in the last save is gone',
      steps(100) + traceback('save_model', 'TypeError: bad'),
      steps(100) + FINISHED,
      'fixed',
    ],
    [
      'a failure at the start is gone',
      traceback('main', "ModuleNotFoundError: No module named 'peft'"),
      steps(5),
      'fixed',
    ],
    ['it gets past the first NaN', NAN, steps(50), 'fixed'],
    [
      'it fails alike on another line',
      FAILED,
      steps(40) + traceback('compute_reward', "KeyError: 'solution'", 70),
      'same-fault',
    ],
    [
      'the same line meets other data',
      FAILED,
      steps(70) + traceback('compute_reward', "KeyError: 'answer'"),
      'same-fault',
    ],
    [
      'memory runs out elsewhere',
      traceback('forward', OUT_OF_MEMORY),
      traceback('optimizer_step', OUT_OF_MEMORY),
      'same-fault',
    ],
    [
      'the same message comes from another function',
      FAILED,
      steps(50) + traceback('load_batch', "KeyError: 'solution'", 20),
      'new-fault',
    ],
    ['it fails in another way', FAILED, steps(50) + traceback('forward', OUT_OF_MEMORY), 'new-fault'],
    ['its log says nothing', traceback('main', 'ValueError: bad'), 'starting\n', 'inconclusive'],
  ])('%s', async (_name, before, after, result) => {
    expect(await compare(before, after)).toMatchObject({ result });
  });

  test('gives the step and the owning layer on each side, and says when the fix is untested', async () => {
    const { before, after, summary } = await compare(FAILED, steps(10) + traceback('forward', OUT_OF_MEMORY));
    expect(before).toMatchObject({ step: 40, cause: { owner: { layer: 'user-code' } } });
    expect(after).toMatchObject({ step: 10, cause: { owner: { layer: 'training-engine' } } });
    expect(summary).toContain('the fix is untested');
  });

  test('refuses a first run with no fault', async () => {
    await expect(compare(steps(100) + FINISHED, FAILED)).rejects.toThrow('swap them');
  });
});

describe('warnings', () => {
  const kinds = ({ warnings }) => warnings.map(({ kind }) => kind);

  test.each([
    `${OUT_OF_MEMORY} Falling back to CPU.`,
    'WARNING flash attention is not available, falling back to eager attention',
    '2026-01-01 10:00:00 WARNING skipping decode CUDA graph capture after OOM: bucket=8 free_gib=0.4 fallback=eager',
  ])('a pass after %j', async (line) => {
    const verification = await compare(FAILED, `${line}\n${steps(100)}${FINISHED}`);
    expect(verification).toMatchObject({ result: 'fixed', warnings: [{ kind: 'fallback', evidence: { line: 1 } }] });
    expect(verification.next.action).toContain('fallback');
    expect(kinds(await compare(`${line}\n${FAILED}`, `${line}\n${steps(100)}${FINISHED}`))).toEqual([]);
  });

  test('a pass on fewer ranks', async () => {
    const verification = await compare(`world_size=8\n${FAILED}`, `world_size=1\n${steps(100)}${FINISHED}`);
    expect(kinds(verification)).toEqual(['fewer-ranks']);
  });

  test('a much slower pass', async () => {
    expect(kinds(await compare(FAILED, steps(100, { seconds: 9 }) + FINISHED))).toEqual(['slower']);
  });

  test('an error that is now only caught', async () => {
    expect(kinds(await compare(FAILED, FAILED + steps(100, { from: 41 }) + FINISHED))).toEqual(['tolerated']);
  });

  test('a run that resumed beyond the step', async () => {
    expect(kinds(await compare(FAILED, steps(100, { from: 80 }) + FINISHED))).toEqual(['skipped']);
  });
});

test('the command prints text or JSON, masks secrets, and can exit with 1', async () => {
  const token = `hf_${'a1B2'.repeat(9)}`;
  const log = traceback('login', `ValueError: bad token ${token}`);
  const cwd = scratchFolder({ 'a.log': log, 'b.log': log });
  const text = await firstfault(['verify', 'a.log', 'b.log', '--offline', '--exit-status'], { cwd });
  expect(text).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^The same fault\..*\n\nBefore .*user code.*\nAfter .*user code/s),
  });
  const json = await firstfault(['verify', 'a.log', 'b.log', '--offline', '--json'], { cwd });
  expect([json.status, JSON.parse(json.stdout).result]).toEqual([0, 'same-fault']);
  expect(text.stdout + json.stdout).not.toContain(token);
});

describe('a fault that is now hidden', () => {
  const NAN = steps(90, { loss: (step) => (step < 20 ? '0.5' : 'nan') });
  const OOM = steps(40) + traceback('forward', OUT_OF_MEMORY);
  const saying = (line) => `${steps(19)}${line}\n${steps(100, { from: 21 })}${FINISHED}`;

  test.each([
    ['[rank 0] WARNING non-finite grad norm at step 20, skipping update', NAN],
    ['Loss is NaN; batch dropped', NAN],
    ['WARNING: ran out of memory, skipping batch', OOM],
  ])('%s', async (line, before) => {
    const { summary, warnings, next } = await compare(before, saying(line));
    expect(warnings).toMatchObject([{ kind: 'tolerated', evidence: { line: 20, text: line } }]);
    expect([summary, next.kind]).toEqual([expect.stringContaining('stepping over the fault'), 'check']);
  });

  test.each([
    'INFO skipping evaluation',
    'config: skip_nan=True',
    'number of skipped iterations:   0 | number of nan iterations:   0 |',
    'Gradient overflow (inf). Skipping step, reducing loss scale to 32768',
  ])('is not: %s', async (line) => {
    expect(await compare(NAN, saying(line))).toMatchObject({ result: 'fixed', warnings: [], next: null });
  });
});

describe('a rerun of some members', () => {
  const array = (id, states) =>
    scratchFolder({
      'sacct.txt': sacct(
        ...Object.entries(states).map(([task, State]) => ({
          JobID: `${id}_${task}`,
          State,
          ExitCode: State === 'COMPLETED' ? '0:0' : '0:15',
        })),
      ),
    });
  const rerun = (...tasks) =>
    verify(
      array(700, { 1: 'COMPLETED', 2: 'OUT_OF_MEMORY', 3: 'OUT_OF_MEMORY', 4: 'TIMEOUT' }),
      array(800, Object.fromEntries(tasks.map((task) => [task, 'COMPLETED']))),
      { offline: true },
    );
  const left = ({ untested }) => untested.map(({ members }) => members.map(({ id, sample }) => sample ?? id));

  test("of an array is matched by each task's index", async () => {
    expect(await rerun(2, 3, 4)).toMatchObject({ result: 'fixed', untested: [] });
    expect(left(await rerun(1, 2, 3))).toEqual([['700_4']]);
    const one = await rerun(2);
    expect([one.result, left(one)]).toEqual(['inconclusive', [['700_3'], ['700_4']]]);
  });

  test('of a submission is matched by sample', async () => {
    const folder = 'test/fixtures/verify-partial';
    const verification = await verify(`${folder}/before`, `${folder}/after`, { offline: true });
    expect(verification.result).toBe('inconclusive');
    expect(verification.summary).toContain('7 of the 8 failed workflows are untested');
    expect(left(verification).flat().sort()).toEqual(['mon0', 'oom1', 'oom2', 'pull0', 'pull1', 'qc0', 'qc1']);
  });
});
