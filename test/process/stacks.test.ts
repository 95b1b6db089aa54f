import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/features/diagnose/diagnose.js';
import { firstfault } from '../support/cli.js';
import { diagnoseFiles, FIXTURES } from './support.js';

const TRAIN = ['train (train.py:90)', '<module> (train.py:120)'];
const BACKWARD = [
  '_engine_run_backward (torch/autograd/graph.py:979)',
  'backward (torch/_tensor.py:623)',
  'step (train.py:70)',
];
const ALL_REDUCE = ['all_reduce (torch/distributed/distributed_c10d.py:2900)', 'step (train.py:75)'];
const BARRIER = ['barrier (torch/distributed/distributed_c10d.py:4800)', 'evaluate (train.py:40)'];
const LOCKED = ['lookup (cache.py:12)', 'load_batch (train.py:30)'];
const SAVING = [
  '_save (torch/serialization.py:1200)',
  'save (torch/serialization.py:960)',
  'save_checkpoint (train.py:50)',
];
const LOADING = [
  'wait (threading.py:359)',
  'get (queue.py:180)',
  '_try_get_data (torch/utils/data/dataloader.py:1250)',
];
const LOADER = ['fetch (torch/utils/data/_utils/fetch.py:52)', '_worker_loop (torch/utils/data/_utils/worker.py:349)'];
const BATON = ['wait (torch/utils/file_baton.py:50)', '_jit_compile (torch/utils/cpp_extension.py:2100)'];
const TUNING = [
  'synchronize (torch/cuda/__init__.py:1040)',
  'do_bench (triton/testing.py:120)',
  '_bench (triton/runtime/autotuner.py:160)',
];
const AGENT = [
  '_invoke_run (torch/distributed/elastic/agent/server/api.py:880)',
  'main (torch/distributed/run.py:900)',
];

/** A stack that starts with `*` is on a CPU. */
function dump(pid, stack) {
  const frames = [...stack.filter((frame) => frame !== '*'), ...TRAIN].map((frame) => `    ${frame}\n`).join('');
  const state = stack[0] === '*' ? 'active+gil' : 'idle';
  return `Process ${pid}: python train.py\nPython v3.12.1 (/usr/bin/python3.12)\n\nThread ${pid} (${state}): "MainThread"\n${frames}`;
}

function folder(stacks, later = stacks) {
  const round = (all, name) => all.map((stack, rank) => [`rank${rank}.${name}.txt`, dump(100 + rank, stack)]);
  return Object.fromEntries([...round(stacks, 'a'), ...round(later, 'b')]);
}

function fixture(name, pattern) {
  const files = fs.readdirSync(`${FIXTURES}/${name}`).filter((file) => pattern.test(file));
  return Object.fromEntries(files.map((file) => [file, fs.readFileSync(`${FIXTURES}/${name}/${file}`, 'utf8')]));
}

describe('recorded dumps', () => {
  test.each([/./, /txt$/, /json$/])('a deadlock, from the files that match %s', async (pattern) => {
    const report = await diagnoseFiles(fixture('deadlock', pattern));
    expect(report).toMatchObject({ outcome: 'hung', fallout: [{ ranks: [0, 1, 3] }] });
    expect(report.cause).toMatchObject({ category: 'hang', confidence: 'likely', rank: 2, stage: 'reward' });
    expect(report.cause.owner).toEqual({ layer: 'user-code', frame: 'train_lock.py:53 in cached_verdict' });
    expect(report.cause.evidence[0].text).toContain('cached_verdict (train_lock.py:53)');
  });

  test('one look gives the same rank with less confidence, and asks for another', async () => {
    const { cause, missing } = await diagnoseFiles(fixture('deadlock', /^rank\d\.txt$/));
    expect(cause).toMatchObject({ rank: 2, confidence: 'possible' });
    expect(missing[0].what).toContain('A second dump');
  });

  test("one file with srun's labels and CRLF", async () => {
    const labelled = Object.entries(fixture('deadlock', /^rank\d(\.later)?\.txt$/)).map(([name, text]) =>
      text.replace(/^(?=.*\n)/gm, `${name[4]}: `),
    );
    const { cause } = await diagnoseFiles({ 'stacks.out': labelled.join('').replaceAll('\n', '\r\n') });
    expect(cause).toMatchObject({ rank: 2, confidence: 'likely' });
  });

  test('a rank that py-spy could not read is the suspect when all the others wait', async () => {
    const { cause, missing } = await diagnoseFiles({ ...fixture('deadlock', /^rank[013].*txt$/), 'rank2.txt': '' });
    expect(cause).toMatchObject({ rank: 2, confidence: 'possible', stage: null });
    expect(missing[0].what).toContain('The stacks of rank 2');
  });

  test("a terminal's colours", async () => {
    const files = Object.entries(fixture('deadlock', /txt$/));
    const coloured = files.map(([name, text]) => [name, text.replace(/\d+/g, '\x1b[33m$&\x1b[0m')]);
    expect((await diagnoseFiles(Object.fromEntries(coloured))).cause.owner.frame).toContain('train_lock.py:53');
  });

  test('files that name no rank give the process', async () => {
    const files = Object.values(fixture('deadlock', /txt$/)).map((text, index) => [`dump-${index}`, text]);
    const { cause } = await diagnoseFiles(Object.fromEntries(files));
    expect(cause).toMatchObject({ rank: null, summary: expect.stringMatching(/^Process 26917 is blocked/) });
  });

  test.each([
    ['healthy', /./, 'working'],
    ['healthy', /^rank\d\.txt$/, 'working'],
    ['compiling', /./, 'compiling'],
    ['compiling', /^rank\d\.txt$/, 'compiling'],
  ])('%s is running, from the files that match %s', async (name, pattern, state) => {
    const report = await diagnoseFiles(fixture(name, pattern));
    expect(report).toMatchObject({ outcome: 'running', cause: null });
    expect(report.facts[0].value).toContain(state);
  });

  test('stacks and a Flight Recorder confirm each other', async () => {
    const { cause } = await diagnose([`${FIXTURES}/deadlock`, `${FIXTURES}/flight-recorder`], { offline: true });
    expect(cause).toMatchObject({ rank: 2, confidence: 'confirmed', stage: 'reward' });
  });
});

describe('the odd rank out', () => {
  const ITEM = ['*', 'log_loss (train.py:80)'];

  test.each([
    ['of two', [LOCKED, BACKWARD], [0], 'blocked at cache.py:12'],
    ['among peers that wait in different collectives', [BACKWARD, ALL_REDUCE, LOCKED, BARRIER], [2], 'blocked'],
    ['when there are two', [LOCKED, BACKWARD, LOCKED, BACKWARD], [0, 2], 'blocked'],
    ['among peers that spin on their GPUs', [ITEM, ITEM, LOCKED, ITEM], [2], 'blocked'],
    ['in another collective', [ALL_REDUCE, BARRIER, ALL_REDUCE], [1], 'wait elsewhere'],
    ['in an endless loop', [BACKWARD, ['*', 'retry (train.py:20)']], [1], 'spinning'],
    ['waiting for its data', [BACKWARD, LOADING], [1], 'waiting on I/O (the data loader)'],
    ['is nobody when all wait alike', [ALL_REDUCE, ALL_REDUCE], [], 'none of them is the odd one out'],
    ['is nobody behind a stale build lock', [BATON, BATON], [], 'build lock'],
  ])('%s', async (_name, stacks, ranks, summary) => {
    const { outcome, cause } = await diagnoseFiles(folder(stacks));
    expect([outcome, cause.ranks]).toEqual(['hung', ranks]);
    expect(cause.summary).toContain(summary);
  });

  test('is not the launcher, and leads to the loader process that is stuck', async () => {
    const extra = (round) => ({
      [`node.pid7.rank0.${round}.txt`]: dump(7, AGENT),
      [`node.pid8.rank1.${round}.txt`]: dump(8, ['__getitem__ (shards.py:33)', ...LOADER]),
    });
    const { cause } = await diagnoseFiles({ ...folder([BACKWARD, LOADING]), ...extra(1), ...extra(2) });
    expect(cause).toMatchObject({ ranks: [1], stage: 'data', owner: { frame: 'shards.py:33 in __getitem__' } });
  });

  test('is the one process there is, when its loader is blocked', async () => {
    const loader = dump(8, ['__getitem__ (shards.py:33)', ...LOADER]);
    const { cause } = await diagnoseFiles({ ...folder([LOADING]), 'rank0.w.a.txt': loader, 'rank0.w.b.txt': loader });
    expect(cause).toMatchObject({ category: 'hang', owner: { frame: 'shards.py:33 in __getitem__' } });
  });

  test('is not hidden by an idle compile pool that was forked during a compilation', async () => {
    const pool = [
      'get (multiprocessing/queues.py:102)',
      '_process_worker (concurrent/futures/process.py:240)',
      '_bootstrap (multiprocessing/process.py:314)',
      'warm_pool (torch/_inductor/codecache.py:2300)',
    ];
    const { cause } = await diagnoseFiles({ ...folder([BACKWARD, LOCKED]), 'node.pid8.rank0.txt': dump(8, pool) });
    expect(cause).toMatchObject({ ranks: [1], confidence: 'likely' });
  });

  test('gives way to a crash in the log', async () => {
    const log =
      '[rank1]: Traceback (most recent call last):\n[rank1]:   File "train.py", line 9, in step\n[rank1]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.\n';
    const { cause, fallout } = await diagnoseFiles({ ...folder([BACKWARD, LOCKED]), 'run.log': log });
    expect(cause).toMatchObject({ category: 'gpu-oom', rank: 1 });
    expect(fallout[0].summary).toContain('Rank 1 is blocked');
  });

  test("explains its peers' time-outs", async () => {
    const log =
      '[rank0]: RuntimeError: [gloo/transport/tcp/unbound_buffer.cc:78] Timed out waiting 25000ms for recv operation to complete\n';
    const { cause } = await diagnoseFiles({ ...folder([BACKWARD, LOCKED]), 'run.log': log });
    expect(cause).toMatchObject({ category: 'hang', rank: 1, stage: 'data' });
  });
});

describe('no fault', () => {
  const FORWARD = ['*', 'forward (torch/nn/modules/linear.py:134)', 'forward (model.py:20)'];

  test.each([
    ['one rank saves while the rest wait', [SAVING, BARRIER, BARRIER]],
    ['one rank autotunes while the rest wait', [TUNING, ALL_REDUCE]],
    ['one rank builds while the rest wait for its lock', [['run (subprocess.py:550)', BATON[1]], BATON]],
    [
      'both looks land in a busy backward pass',
      [
        ['*', ...BACKWARD],
        ['*', ...BACKWARD],
      ],
    ],
    ['both looks land in one heavy layer', [FORWARD, ALL_REDUCE]],
    ['all ranks wait for data', [LOADING, LOADING]],
  ])('%s', async (_name, stacks) => {
    expect(await diagnoseFiles(folder(stacks))).toMatchObject({ outcome: 'running', cause: null });
  });

  test('a stall that the run outlived', async () => {
    const report = await diagnoseFiles({
      ...folder([LOCKED, BACKWARD]),
      'run.log': 'Training finished successfully\n',
    });
    expect(report).toMatchObject({ outcome: 'succeeded', cause: null, facts: [{ label: 'Earlier' }] });
  });

  test('a rank that moves while the rest wait is only a hypothesis', async () => {
    const report = await diagnoseFiles(folder([FORWARD, BARRIER], [['*', 'evaluate (train.py:44)'], BARRIER]));
    expect(report).toMatchObject({
      outcome: 'running',
      cause: null,
      hypotheses: [{ claim: 'Rank 0 holds up the others' }],
    });
  });
});

describe('--pid', () => {
  test('explains a process that does not exist', async () => {
    const { status, stderr } = await firstfault(['--pid', '999999999']);
    expect([status, stderr]).toEqual([3, expect.stringContaining('There is no process 999999999')]);
  });

  test.each([
    ['futex_wait', 0, 'hung', 'idle'],
    ['futex_wait', 9, 'running', 'idle'],
    ['hrtimer_nanosleep', 0, 'running', 'asleep'],
    ['pipe_read', 0, 'running', 'waiting on I/O'],
  ])('without stacks, ranks in %s that woke %i times are %s', async (sleepsIn, wakeups, outcome, state) => {
    const rank = (rank) => ({
      pid: 8 + rank,
      parent: 7,
      rank,
      command: 'python train.py',
      states: 'SSS',
      sleepsIn,
      wakeups,
    });
    const processes = [{ pid: 7, command: 'torchrun train.py', states: 'SSS', wakeups: 99 }, rank(0), rank(1)];
    const snapshot = { firstfaultProcesses: 1, watchedSeconds: 10, processes, stackProblem: 'py-spy is not installed' };
    const report = await diagnoseFiles({ 'processes.json': JSON.stringify(snapshot) });
    expect(report).toMatchObject({ outcome, next: { command: 'pip install py-spy' } });
    expect(report.cause?.summary ?? report.facts[0].value).toContain(state);
  });

  test('a saved watch says how to allow py-spy, and what the GPUs were at', async () => {
    const process = { pid: 7, parent: 1, command: 'python train.py', states: 'RR', cpuSeconds: 2 };
    const gpu = (index, busyPercent) => ({ index, busyPercent, usedBytes: 2 ** 30, totalBytes: 2 ** 32 });
    const snapshot = {
      firstfaultProcesses: 1,
      watchedSeconds: 2,
      processes: [process],
      gpus: [gpu(0, 100), gpu(1, 0)],
      stackProblem: 'py-spy failed: Permission Denied: Try running again with elevated permissions',
    };
    const { outcome, facts, missing } = await diagnoseFiles({ 'processes.json': JSON.stringify(snapshot) });
    expect(outcome).toBe('running');
    expect(facts).toContainEqual({ label: 'GPUs', value: '0 busy; 1 idle; at most 1G of 4G in use' });
    expect(missing[0]).toEqual({
      what: expect.stringContaining('ptrace_scope'),
      command: expect.stringContaining('sudo'),
    });
  });
});
