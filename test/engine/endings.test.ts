import { describe, expect, test } from 'vitest';
import { diagnose, renderReport } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';
import { reportOf, steps, traceback } from '../support/engine.js';

const recorded = (name, options) => diagnose(`test/fixtures/engine/${name}`, { offline: true, ...options });

describe('success needs the work’s own finish', () => {
  test.each(['de-killed', 'de-nospace', 'loop-oom', 'notcomplete', 'one-line'])('%s failed', async (name) => {
    expect((await recorded(`false-success/${name}.log`)).outcome).toBe('failed');
  });

  test.each(['pip-success', 'pytest', 'stage1-done-stage2-cut2'])('%s is not a success', async (name) => {
    expect((await recorded(`false-success/${name}.log`)).outcome).not.toBe('succeeded');
  });

  test.each([
    ['a trace of an echo', "+ echo 'Training finished'\n"],
    ['a status that is not 0', 'Training finished with exit code 3\n'],
    ['a bare word, far short of the last step', 'Done\n'],
    ["the script's closing line", 'Job finished at Tue Mar  4 10:00:00 UTC 2025\n'],
    ['a finish that more work follows', 'Training finished\nStarting the evaluation\n'],
  ])('and not %s', async (_, ending) => {
    expect((await reportOf(steps(1, 30) + ending)).outcome).not.toBe('succeeded');
  });

  test.each(['Training finished', 'End of the simulation!', 'Total training time: 4:49:16', '   JOB DONE.'])(
    'such as "%s"',
    async (line) => {
      expect((await reportOf(`${steps(1, 30)}${line}\nwandb: Synced 5 files\n`)).outcome).toBe('succeeded');
    },
  );

  test('which no closing echo can stand in for', async () => {
    expect((await recorded('closing-echo/run.log')).cause).toMatchObject({ category: 'gpu-memory-access', rank: 5 });
  });
});

test.each([
  ['', null],
  [traceback("KeyError: 'a'"), 'application'],
])('a command that was not found before the work began is only a remark', async (ending, category) => {
  const { cause } = await reportOf(`job.sh: line 5: gpustat: command not found\n${steps(1, 50)}${ending}`);
  expect(cause?.category ?? null).toBe(category);
});

describe('a stop from outside', () => {
  test.each([
    'Terminated',
    'Hangup',
    'INFO received SIGTERM, saving and leaving',
    ' 45%|████▌     | 450/1000 [01:27<01:18,  5.88it/s]Terminated',
  ])('%s', async (line) => {
    expect(await reportOf(`${steps(1, 9)}${line}\n`)).toMatchObject({
      outcome: 'failed',
      cause: { category: 'cancelled' },
    });
  });
});

describe('in another language', () => {
  test.each([
    ['run.sh: Zeile 12: 4242 Getötet                 python train.py\n', 'killed'],
    ['run.sh: 行 12: 4242 已杀死               python a.py\n', 'killed'],
    ['run.sh: ligne 3 : 4242 Erreur de segmentation  (core dumped) ./model\n', 'unknown'],
    [traceback("OSError: [Errno 28] Auf dem Gerät ist kein Speicherplatz mehr verfügbar: 'a.bin'"), 'disk-full'],
  ])('%s', async (log, category) => {
    expect((await reportOf(steps(1, 3) + log)).cause.category).toBe(category);
  });
});

describe('a loop', () => {
  test('in which one sample died has failed, though the job completed', async () => {
    const report = await recorded('loop-succeeded/evidence');
    expect(report).toMatchObject({ outcome: 'failed', groups: [{ count: 1, members: [{ id: 'S4' }] }] });
    expect(report.cause.evidence.map(({ text }) => text)).toEqual(["KeyError: 'count'", 'Processing S4']);
    expect(await renderReport(report)).toContain('5 of 6 finished');
  });

  test('gives the first of the items that died alike', async () => {
    const { groups, cause, ruledOut } = await recorded('loop-only-last/evidence');
    expect(groups).toMatchObject([{ category: 'missing-file', count: 8 }]);
    expect([cause.summary, ruledOut]).toEqual(['data/S7.csv does not exist.', []]);
  });

  const item = (name, ending = `${name} written\n`) => `Processing sample ${name}\n${ending}`;

  test('has a group for each cause, and does not count the step after it', async () => {
    const merge = traceback("FileNotFoundError: [Errno 2] No such file or directory: 'out/gut.tsv'").replaceAll(
      'train',
      'merge',
    );
    const log =
      item('liver') +
      item('lung', traceback('MemoryError')) +
      item('gut', traceback("KeyError: 'x'")) +
      item('skin') +
      merge;
    const { groups, subject } = await reportOf(log);
    expect(groups.map(({ category, members }) => [category, members[0].id])).toEqual([
      ['host-oom', 'lung'],
      ['application', 'gut'],
    ]);
    expect(subject.members.byStatus).toEqual({ finished: 2, failed: 2 });
  });

  test.each([
    ['a banner', ['liver', 'gut', 'skin'].map((name) => `=== ${name} ===`), 'gut'],
    ['a count', ['a1', 'b2', 'c3'].map((name, index) => `[${index + 1}/3] ${name}`), 'b2'],
    ['a setting', ['lr=0.1', 'lr=0.01', 'lr=0.001'], 'lr=0.01'],
  ])('may head its items with %s, and count each from the start', async (_, headings, name) => {
    const log = headings.map(
      (heading, index) =>
        `${heading}\n${steps(1, index === 1 ? 5 : 20)}${index === 1 ? traceback('MemoryError') : 'Training finished\n'}`,
    );
    expect((await reportOf(log.join(''))).groups).toMatchObject([{ members: [{ id: name }] }]);
  });

  test('has no fault if the item that died was tried again', async () => {
    const log = item('S1') + item('S2', traceback('MemoryError')) + item('S2') + item('S3');
    expect((await reportOf(log)).cause).toBeNull();
  });

  test('is counted in full in a large log', async () => {
    const work = steps(1, 300);
    const log = steps(1, 60, (index) =>
      item(`S${index}`, index % 20 === 7 ? traceback('MemoryError') : work).trimEnd(),
    );
    expect((await reportOf(log)).subject.members.byStatus).toEqual({ finished: 57, failed: 3 });
  });
});

describe('one run is not taken for several', () => {
  const ofRank = (rank, exception) => traceback(exception, undefined, `[rank${rank}]: `);
  const noMemory = (detail) => ofRank(0, `torch.OutOfMemoryError: CUDA out of memory. ${detail}`);
  const mapping = (count) => steps(1, count, (step) => `Mapping the samples of this worker's share: ${step}/9000`);
  test.each([
    ['a plan that is headed like a site’s report', `Building DAG of jobs...\nJob stats:\n${traceback('MemoryError')}`],
    [
      'two processes that both take themselves for rank 0',
      `${noMemory('GPU 0 is full.')}${noMemory('Another process holds it.')}srun: error: cn1: task 0: Exited with exit code 1\n`,
    ],
    [
      'ranks that each count their own work',
      `Reading the mesh\nMesh is sound\n${mapping(10)}${ofRank(0, 'MemoryError')}${mapping(300)}${ofRank(1, 'MemoryError')}`,
    ],
  ])('%s', async (_, log) => {
    expect((await reportOf(log)).otherRuns).toBeUndefined();
  });
});

test('a known fault is not routine for beginning like the chatter before it', async () => {
  const log = `${'error in word 17 '.repeat(180_000)}torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.`;
  expect((await reportOf(log)).cause.category).toBe('gpu-oom');
});

test('a log that begins by printing its script is still a log', async () => {
  const folder = await scratchFolder({
    'slurm-7.out': `#!/bin/bash\n#SBATCH -n 1\n./solver\n${traceback('MemoryError')}`,
  });
  expect((await diagnose(folder, { offline: true })).cause.category).toBe('host-oom');
});

describe('a rank that left', () => {
  test('with status 0 is named, and no log is asked for', async () => {
    expect(await recorded('rank-left-early/exit0.log')).toMatchObject({
      cause: { rank: 2 },
      missing: [],
      next: { kind: 'check' },
    });
  });

  test('for the last barrier is named by its stack', async () => {
    expect((await recorded('rank-left-early/uneven.log')).cause).toMatchObject({ category: 'hang', rank: 2 });
  });

  test('is the one task that was not terminated', async () => {
    expect(await recorded('failed-done-at')).toMatchObject({ outcome: 'failed', cause: { rank: 21 } });
  });
});

test('an abort that is printed above the flushed reason is its fallout', async () => {
  const { cause, fallout, ruledOut, otherFaults } = await recorded('mpi-abort/evidence');
  expect([cause.evidence[0].line, ruledOut, otherFaults]).toEqual([13, [], []]);
  expect([...cause.evidence, ...fallout.map(({ evidence }) => evidence)].map(({ line }) => line)).toContain(2);
});

describe('several runs', () => {
  test('in one file give the last, and list the rest', async () => {
    const run = (ending) => `Loading the data\nModel has 4 layers\n${steps(1, 20)}${ending}`;
    const report = await reportOf(
      run(traceback('MemoryError')) + run(traceback("KeyError: 'x'")) + run('Training finished\n'),
    );
    expect(report).toMatchObject({ outcome: 'succeeded', cause: null });
    expect(report.otherRuns.map(({ category }) => category)).toEqual(['application', 'host-oom']);
  });

  test.each([90, 101])('of a job that was preempted and resumed at step %i end well', async (step) => {
    const preempted = 'slurmstepd: error: *** JOB 7 ON cn1 CANCELLED AT 2026-03-01T11:00:00 DUE TO PREEMPTION ***\n';
    const report = await reportOf(`${steps(1, 100)}${preempted}${steps(step, 1000)}Training finished\n`);
    expect(report).toMatchObject({ outcome: 'succeeded', otherRuns: [{ category: 'preempted' }] });
  });

  test('trace a restart to what the first attempt broke', async () => {
    const { cause } = await recorded('elastic-restart/logs');
    expect(cause).toMatchObject({ category: 'disk-full', rank: 1 });
    expect(cause.evidence[0].file).toContain('attempt_0');
  });

  test('are not what a rotated log holds', async () => {
    const files = {
      'a.log.2': steps(1, 99) + traceback('TimeoutError: timed out', ['fetch']),
      'a.log.1': steps(100, 599),
    };
    const good = await diagnose(scratchFolder({ ...files, 'a.log': `${steps(600, 1000)}Training complete\n` }), {
      offline: true,
    });
    const bad = await diagnose(scratchFolder({ ...files, 'a.log': steps(600, 601) + traceback('MemoryError') }), {
      offline: true,
    });
    expect(good).toMatchObject({ outcome: 'succeeded', cause: null });
    expect(bad.cause.evidence[0]).toMatchObject({ file: 'a.log', line: 8 });
  });
});

describe('the reasons', () => {
  test('are given only when asked for', async () => {
    expect((await recorded('closing-echo/run.log')).why).toBeUndefined();
    const report = await recorded('mpi-abort/evidence', { why: true });
    expect(report.why[0]).toMatchObject({ citation: { line: 13 }, links: [{ name: 'reports-exit' }] });
    for (const format of ['text', 'markdown', 'html'])
      expect(await renderReport(report, { format })).toMatch(/reports.{1,2}exit/);
  });

  test('include the last words of a failure with no error', async () => {
    const report = await reportOf(
      `${steps(1, 9)}mesh has 3 open faces\n${steps(10, 11)}srun: error: cn1: task 0: Exited with exit code 1\n`,
    );
    expect(report).toMatchObject({ cause: { category: 'unknown' }, lastWords: [{ line: 10 }] });
  });
});
