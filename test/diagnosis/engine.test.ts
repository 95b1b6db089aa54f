import { describe, expect, test } from 'vitest';
import { recordEvent } from '../../src/model/record-event.js';
import { reportOf, steps, traceback } from '../support/engine.js';

const TIME_LIMIT = 'slurmstepd: error: *** JOB 7 ON cn1 CANCELLED AT 2026-03-01T11:00:00 DUE TO TIME LIMIT ***\n';
const stamped = (from, to, seconds = 1) =>
  steps(
    from,
    to,
    (step) => `${new Date(Date.UTC(2026, 2, 1, 10, 0, step * seconds)).toISOString()} step ${step}/900 loss=0.5`,
  );
const lineOfCause = async (log) => (await reportOf(log)).cause?.evidence[0].text;

describe('an error that no rule knows is found by its structure', () => {
  test.each([
    ['Python', traceback('lattice.KnotTangle: strand 4 crosses itself'), 'strand 4 crosses'],
    [
      'Java',
      'Exception in thread "main" a.b.Outer: wrapped\n\tat a.b.C.d(C.java:3)\nCaused by: a.b.KnotException: strand crosses\n\tat a.b.C.e(C.java:9)\n',
      'strand crosses',
    ],
    [
      'C++',
      "terminate called after throwing an instance of 'knot::tangle'\n  what():  strand crosses itself\nAborted (core dumped)\n",
      'strand crosses',
    ],
    ['R', 'Error in weave(x) : \n  strand crosses itself\nCalls: main -> weave\nExecution halted\n', 'strand crosses'],
    [
      'Julia',
      'ERROR: LoadError: strand crosses itself\nStacktrace:\n [1] weave()\nin expression starting at /j/a.jl:3\n',
      'strand crosses',
    ],
    ['MATLAB', 'Error using weave (line 3)\nStrand crosses itself.\n\nError in main (line 9)\n', 'Strand crosses'],
    [
      'Rust',
      "thread 'main' panicked at src/main.rs:4:5:\nstrand crosses itself\nnote: run with `RUST_BACKTRACE=1`\n",
      'strand crosses',
    ],
    [
      'TensorFlow',
      traceback(
        'ValueError: in user code:\n\n    /env/keras/training.py:805 train_function  *\n        return step(self)\n\n    ValueError: strand crosses itself',
      ),
      'strand crosses',
    ],
    ['Go', 'panic: strand crosses itself\n\ngoroutine 1 [running]:\nmain.main()\n', 'strand crosses'],
    ['a tool', 'weave: error: strand crosses itself\n', 'strand crosses'],
    ['a banner', '*************\n*** FATAL ERROR ***\n*************\nstrand crosses itself\n', 'strand crosses'],
  ])('%s', async (_, record, message) => {
    const { cause, outcome } = await reportOf(steps(1, 5) + record);
    expect(outcome).toBe('failed');
    expect(
      cause.evidence
        .slice(0, 2)
        .map(({ text }) => text)
        .join('\n'),
    ).toContain(message);
    expect(cause.category).toBe('application');
  });
});

describe('chained exceptions', () => {
  const chain = (inner, outer) =>
    `${traceback(inner, ['load'])}\nDuring handling of the above exception, another exception occurred:\n\n${traceback(outer)}`;

  test('the innermost is the fault', async () => {
    expect(await lineOfCause(chain('ZeroDivisionError: division by zero', 'RuntimeError: no result'))).toMatch(
      /^ZeroDivision/,
    );
  });

  test('unless it only probed for something', async () => {
    expect(await lineOfCause(chain("KeyError: 'mlp'", 'ValueError: no such layer'))).toMatch(/^ValueError/);
  });
});

describe('recovered is not fatal', () => {
  test.each([
    ['progress follows', `${steps(1, 3)}ERROR upload of metrics refused\n${steps(4, 9)}`],
    ['a retry follows', `ERROR: Connection reset by peer\nRetrying in 5s\nconnected\nfetched the index\nDone\n`],
    [
      'error is a quantity',
      'L2 error: 7.5e-02\nERROR = 0.001\nmax error 1e-9, 0 errors\nsolver finished successfully\n',
    ],
    ['it is quoted', `${steps(1, 3)}INFO completion="Segmentation fault (core dumped)"\n+ grep 'out of memory' log\n`],
    ['the work was restarted', `${steps(1, 6)}${traceback('RuntimeError: flaky')}${steps(4, 12)}`],
    [
      'the gradient overflowed once',
      `${steps(1, 3)}step 4/1000 loss=0.4 grad_norm=nan\nstep 5/1000 loss=0.4 grad_norm=0.2\n`,
    ],
  ])('when %s', async (_, log) => {
    expect((await reportOf(log)).cause).toBeNull();
  });

  test('but carrying on is not recovering', async () => {
    const log = `${traceback('MemoryError')}${steps(1, 9, (file) => `plotting chunk ${file}/9`)}All done\n`;
    expect(await reportOf(log, { outcome: 'succeeded', events: [] })).toMatchObject({
      outcome: 'failed',
      cause: { category: 'host-oom' },
    });
  });

  test('nor is output that was flushed after the crash', async () => {
    const log = `${traceback('MemoryError')}${steps(1, 40)}srun: error: cn1: task 0: Exited with exit code 1\n`;
    expect((await reportOf(log)).cause).toMatchObject({ category: 'host-oom', confidence: 'likely' });
  });

  test('and the last retry can fail', async () => {
    const log = `WARNING fetch failed (attempt 4/5), retrying\n${traceback('urllib.error.URLError: <urlopen error [Errno 104] Connection reset by peer>')}`;
    expect((await reportOf(log)).cause.category).toBe('network');
  });
});

describe("a shell's notice of a signal", () => {
  const notice = (signal) => `job.sh: line 12:  4321 ${signal}              ./sampler\n`;

  test('is no fault if it is SIGTERM, as the work finishes', async () => {
    const report = await reportOf(`${steps(1, 30)}${notice('Terminated')}Training finished\n`);
    expect(report).toMatchObject({ outcome: 'succeeded', cause: null });
  });

  test('leaves the outcome open after the finishing line, as a silent next step may have been stopped', async () => {
    const report = await reportOf(`${steps(1, 30)}Training finished\n${notice('Terminated')}`);
    expect(report).toMatchObject({ outcome: 'unknown', cause: null });
  });

  test('is only a possible one if it is SIGKILL', async () => {
    const { cause, hypotheses } = await reportOf(`${steps(1, 30)}Training finished\n${notice('Killed')}`);
    expect(cause).toMatchObject({ category: 'killed', confidence: 'possible' });
    expect(hypotheses[0].against.at(-1)).toContain('a helper of its own');
  });

  test('is a failure once other work has begun', async () => {
    const log = `Processing done\n${steps(1, 30)}`;
    expect((await reportOf(log + notice('Terminated'))).outcome).toBe('failed');
    expect((await reportOf(log + notice('Killed'))).cause.confidence).toBe('likely');
  });
});

describe('a time limit', () => {
  test('is the fault while the work goes on', async () => {
    expect((await reportOf(stamped(1, 359, 10) + TIME_LIMIT)).cause.category).toBe('time-limit');
  });

  test('is a hang after a long silence, which cites the last line', async () => {
    const { cause, outcome } = await reportOf(stamped(1, 50) + TIME_LIMIT);
    expect([outcome, cause.category, cause.evidence[0].line]).toEqual(['hung', 'hang', 50]);
  });

  test('is no hang when the log keeps another time zone', async () => {
    const log = stamped(1, 359, 10) + TIME_LIMIT.replace('T11', 'T13');
    expect((await reportOf(log)).cause.category).toBe('time-limit');
  });

  test('only ends the wait after a crash', async () => {
    const report = await reportOf(stamped(1, 50) + traceback('KeyError: 3', undefined, '[rank1]: ') + TIME_LIMIT);
    expect(report.cause).toMatchObject({ category: 'application', rank: 1 });
    expect(report.fallout).toHaveLength(1);
  });
});

describe('confidence', () => {
  const kill = 'slurmstepd: error: Detected 1 oom-kill event(s) in StepId=7.batch.\n';
  const citation = { file: 'sacct', line: null, text: '7|OUT_OF_MEMORY' };

  test('is confirmed when the records agree with the log', async () => {
    const verdict = {
      outcome: 'failed',
      events: [recordEvent({ category: 'host-oom', summary: 'Out of memory.', citation })],
    };
    expect((await reportOf(kill)).cause.confidence).toBe('likely');
    expect((await reportOf(kill, verdict)).cause.confidence).toBe('confirmed');
  });

  test('a bare SIGKILL leaves memory a hypothesis', async () => {
    const { cause, hypotheses } = await reportOf(`${steps(1, 4)}Killed\n`);
    expect(cause.category).toBe('killed');
    expect(hypotheses).toMatchObject([
      { claim: expect.stringMatching(/memory/), for: { length: 1 }, against: { length: 1 } },
    ]);
  });

  test.each(['ERROR: step align failed, see align.log', 'srun: error: cn1: task 0: Exited with exit code 1'])(
    'only fallout is unknown, and asks for evidence: %s',
    async (line) => {
      const report = await reportOf(`${steps(1, 4)}${line}\n`);
      expect(report).toMatchObject({
        outcome: 'failed',
        cause: { category: 'unknown' },
        next: { kind: 'fetch' },
        missing: { length: 1 },
      });
    },
  );
});

test('independent faults are reported as such', async () => {
  const log =
    traceback("PermissionError: [Errno 13] Permission denied: '/data/x'", undefined, '[rank0]: ') +
    traceback('MemoryError', undefined, '[rank1]: ');
  const { cause, otherFaults } = await reportOf(log);
  expect([cause.category, otherFaults[0].evidence.line]).toEqual(['permission', 12]);
});

describe('GPU memory', () => {
  const message = (asked, free, held, unused) =>
    traceback(
      `torch.OutOfMemoryError: CUDA out of memory. Tried to allocate ${asked} GiB. GPU 0 has a total capacity of 80.00 GiB of which ${free} GiB is free. Of the allocated memory ${held} GiB is allocated by PyTorch, and ${unused} GiB is reserved by PyTorch but unallocated.`,
      ['<module>', 'train', 'optimizer_step'],
    );

  test.each([
    ['a shortfall gets the knob of its stage', message(4, 1, 77, 1), /optimizer state.*2G short/],
    ['fragmentation gets the allocator', message(2, 1, 60, 18), /expandable_segments/],
    ['a shared GPU gets nvidia-smi', message(2, 1, 20, 1), /nvidia-smi --query/],
    ['one huge tensor gets its shape', message(300, 60, 18, 1), /one tensor 300G/],
  ])('%s', async (_, log, advice) => {
    const { next } = await reportOf(steps(1, 3) + log);
    expect(`${next.action} ${next.command}`).toMatch(advice);
  });
});

test('a NaN is placed on the path, with the last good checkpoint', async () => {
  const bad = steps(7, 12, (step) => `step ${step}/1000 reward_mean=nan loss=nan`);
  const { cause, facts, details } = await reportOf(
    `${steps(1, 5)}saved checkpoint 5\n${steps(6, 6)}${bad}saved checkpoint 12\n`,
  );
  expect(cause).toMatchObject({ category: 'numerical', evidence: [{ line: 8 }] });
  expect(facts.map(({ value }) => value).join('\n')).toMatch(/in the rewards[\s\S]*line 6; do not trust later ones/);
  expect(details.tail).toHaveLength(14);
});

describe('a slow run', () => {
  const run = (seconds) =>
    steps(1, 40, (step) => `step ${step} loss=0.5 step_time=${seconds(step) + 1}s data=${seconds(step)}s forward=1s`);

  test('gets its onset, its lagging stage and a probe that fits', async () => {
    const { facts, next, cause } = await reportOf(run((step) => (step < 20 ? 0.1 : 3)));
    expect(cause).toBeNull();
    expect(facts.at(-1).value).toMatch(/from step 20 on.*; data grew most, from 0.1s to 3s/);
    expect(next.command).toMatch(/^py-spy record/);
    const unstaged = await reportOf(steps(1, 40, (step) => `step ${step} loss=0.5 step_time=${step < 20 ? 1.1 : 4}s`));
    expect(unstaged.next.command).toMatch(/^nsys profile .*--duration=12 /);
  });

  test('gets no capture while it still slows', async () => {
    const { next } = await reportOf(
      steps(1, 40, (step) => `step ${step} loss=0.5 step_time=${1 + 1.3 ** step / 100}s`),
    );
    expect(next.action).toMatch(/keeps changing/);
  });
});
