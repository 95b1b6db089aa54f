// Forms that real logs take, each in a short log of our own.
import { describe, expect, test } from 'vitest';
import { analyse } from '../../src/diagnosis/analyse.js';
import { diagnose } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';
import { digestOf, reportOf, rulebook, steps, traceback } from '../support/engine.js';

const SYNTAX = "job.sh: line 17: syntax error near unexpected token `fi'\n";
const frames = (...places) =>
  places.map(([file, name]) => `  File "${file}", line 7, in ${name}\n    work()\n`).join('');
const raised = (exception, ...places) => `Traceback (most recent call last):\n${frames(...places)}${exception}\n`;
const MAIN = ['/srv/job/main.py', '<module>'];

describe('what is no ending', () => {
  test('a running total of time, beside a counter', async () => {
    const log = steps(1, 9, (step) => `iter # ${step} total cpu time : ${step}.5 secs`);
    expect((await reportOf(log)).outcome).toBe('unknown');
  });

  test("a command that fails in the site's epilogue", async () => {
    const epilogue = `Begin Site Epilogue\nNodes: cn7\n${SYNTAX}End Site Epilogue\n`;
    expect((await reportOf(steps(1, 9) + epilogue)).cause).toBeNull();
    expect((await reportOf(steps(1, 9) + SYNTAX)).cause).toMatchObject({ rule: 'shell/syntax' });
  });

  test('a count of right answers', async () => {
    const { facts } = await reportOf(
      `${steps(1, 9, (step) => `Accuracy: ${40 + step}/90`)}${traceback('MemoryError')}`,
    );
    expect(facts.map(({ label }) => label)).not.toContain('Reached');
  });
});

test('a known fault that keeps coming, with no work after it, is the cause', async () => {
  const full = raised("OSError: [Errno 28] No space left on device: '/tmp/a'", ['/srv/job/feed.py', 'feed']);
  expect((await reportOf(steps(1, 9) + full.repeat(8))).cause).toMatchObject({ category: 'disk-full' });
});

test("a program's repeated banner parts runs, but not in a file that is named after one job", async () => {
  const run = `Weave, the loom solver\nReading the mesh\n${steps(1, 4)}JOB DONE.\n`;
  const otherRunsIn = async (file) => {
    const logs = [await digestOf(run + run, file)];
    return analyse({ subject: { kind: 'log', label: file }, logs }, rulebook).report.otherRuns?.length;
  };
  expect(await Promise.all(['loom.out', 'loom-20260301.out', 'loom.4357303.out'].map(otherRunsIn))).toEqual([
    1,
    1,
    undefined,
  ]);
});

describe('what no earlier failure brings about is not fallout', () => {
  test.each([
    ['job.sh: line 12: mpic++: command not found\n', SYNTAX],
    [
      "a.cpp:21:6: error: 'tuple' does not name a type\n",
      './a: error while loading shared libraries: libz.so.9: cannot open shared object file: No such file or directory\n',
    ],
  ])('%s', async (first, second) => {
    const { cause, fallout, otherFaults } = await reportOf(first + second);
    expect([cause.evidence[0].line, fallout, otherFaults.map(({ evidence }) => evidence.line)]).toEqual([1, [], [2]]);
  });
});

test("a build's first error leads, however many notes follow it", async () => {
  const notes = steps(1, 30, (index) => `Loom.H: note: candidate ${'weave'.repeat(index)}`);
  const error = (line) => `a.cpp:${line}:6: error: no match for 'operator[]' in call ${line}\n`;
  const { cause } = await reportOf(`${error(64)}${notes}${error(65)}make: *** [a.o] Error 1\n`);
  expect(cause.evidence[0].line).toBe(1);
});

describe('a simulation that blows up with no NaN', () => {
  const rows = (values) => values.map((value) => `Max(alpha) = ${value}\n`).join('');
  const healthy = rows(['1.01', '1.02', '1.01', '1.03', '1.02', '1.04']);

  test('is a numerical failure, from where it left its range', async () => {
    const { cause } = await reportOf(healthy + rows(['4.6e+08', '8.1e+21', '3.3e+40']));
    expect(cause).toMatchObject({
      category: 'numerical',
      confidence: 'possible',
      evidence: [{ line: 7 }, { line: 9 }],
    });
  });

  test.each([
    ['a placeholder', rows(['1e+30', '1e+30'])],
    ['a spike that passed', rows(['8.1e+21', '3.3e+40', '1.02'])],
  ])('unlike %s', async (_, ending) => {
    expect((await reportOf(healthy + ending)).cause).toBeNull();
  });
});

test.each([
  ['', 'config'],
  [steps(1, 9), 'application'],
])("a solver's own check objects to its input only before the first step", async (work, category) => {
  const { cause } = await reportOf(`${work}Error in routine weave (3):\nodd warp\n`);
  expect(cause).toMatchObject({ category, confidence: 'possible' });
  expect(cause.evidence[1].text).toBe('odd warp');
});

describe('records', () => {
  test.each([
    [
      "an unknown library's error points at the user's call",
      raised('ValueError: odd warp', MAIN, ['/env/lib/python3.9/site-packages/loom/core.py', 'weave']),
      { owner: { frame: 'main.py:7 in <module>', layer: 'user-code' } },
    ],
    [
      "a Rust panic's message is the next line, whatever it starts with",
      "thread 'main' panicked at src/loom.rs:27:21:\n[DEBUG] odd warp\n",
      { summary: expect.stringContaining('odd warp'), owner: { frame: 'loom.rs:27' } },
    ],
    [
      'a Java stack belongs to its exception, past a long message',
      'Exception in thread "main" java.lang.AssertionError:\na\nb c\nd e\nf g\nh i\n\tat loom.Weave.run(Weave.java:46)\n',
      { owner: { frame: 'Weave.java:46 in loom.Weave.run' } },
    ],
    [
      "Keras's wrappers give way to the error inside them",
      `${raised('AttributeError: in user code:', MAIN)}
    File "/tmp/__autograph_generated_filex.py", line 22, in tf__call
        x = ag__.ld(x)

    AttributeError: Exception encountered when calling layer 'loom' (type Loom).

    in user code:

        File "/srv/job/model.py", line 24, in call  *
            x = self.warp(x)

        AttributeError: 'Loom' object has no attribute 'warp'
`,
      { summary: "AttributeError: 'Loom' object has no attribute 'warp'", owner: { frame: 'model.py:24 in call' } },
    ],
    [
      "a shell's error is one in any language",
      'job.sh: rad 13: /opt/loom/bin: Är en katalog\n',
      { evidence: [{ line: 1 }] },
    ],
    [
      'a pipe that another process closed is no reason',
      raised('EOFError', MAIN, ['/usr/lib/python3.10/multiprocessing/connection.py', '_recv']),
      { category: 'unknown' },
    ],
    [
      'a value that a reader of settings rejects is a setting',
      raised("ValueError: invalid literal for int() with base 10: '0.5'", MAIN, [
        '/usr/lib/python3.10/configparser.py',
        '_get',
      ]),
      { category: 'config' },
    ],
  ])('%s', async (_, log, cause) => {
    expect((await reportOf(log)).cause).toMatchObject(cause);
  });

  test("a program's text between two rulers was not wrapped by a mail program", async () => {
    const ruler = `${'-'.repeat(74)}\n`;
    const text = [
      'There are not enough slots available in the system to satisfy the 41',
      'slots that were requested by the application, which has asked for more',
      'than the loom has. Either ask for fewer of them when you start it, or',
      'make more of them available. Their number is set by the environment in',
      'which the processes are run, or else by the number of cores on the node.',
    ].join('\n');
    const report = await diagnose(scratchFolder({ 'job.err': `${ruler}${text}\n${ruler}\0` }), { offline: true });
    expect([report.cause.evidence[0].line, report.missing]).toEqual([2, []]);
  });
});

test.each([
  [
    'Fatal error:\nThe group scheme has been removed. Please use the\nVerlet scheme.\n',
    /"Please use the Verlet scheme"/,
  ],
  [traceback("ModuleNotFoundError: No module named 'loom.core._warp'"), /^Reinstall loom /],
  [traceback("ModuleNotFoundError: No module named 'loom.legacy'"), /version of loom that has loom.legacy/],
  [traceback("ValueError: invalid literal for int() with base 10: '0.01'"), /as a float/],
  [traceback("ValueError: could not convert string to float: ''"), /is empty/],
  [traceback(`KeyError: "None of [Index(['a'], dtype='object')] are in the [index]"`), /^Print the index of the table/],
  [traceback('LoomError: In /srv/a.cas missing file for MESH: wing.msh'), /^Check that wing.msh exists/],
  ["sh: 0: Can't open train.sh\n", /^Check that train.sh exists/],
  ['execvp error on file prog1 (Permission denied)\n', /mode of prog1 /],
  ['job.sh: line 26: 9197782: command not found\n', /9197782 is a value/],
  ["crt1.o: undefined reference to `main'\n", /^Add the file that holds `main`/],
  ['ERROR: Cannot open input script ~/loom/in.warp\n', /holds ~ as written/],
  ['*** ERROR ***\nYOU MUST RUN\nWITH MORE SHUTTLES.\n', /"YOU MUST RUN WITH MORE SHUTTLES/],
  [traceback('ImportError: No module named loom.core.warp'), /^Activate the environment that has loom /],
  [traceback('ValueError: The truth value of a Series is ambiguous.'), /used as a condition/],
  ['Error in library(loom) : there is no package called ‘loom’\n', /^Install loom /],
  ['dyld[7]: Library not loaded: @rpath/libloom.dylib\n', /this Mac/],
  ['Fatal error:\nThe number of ranks (6) is not a multiple of the number of simulations (4)\n', /is a multiple of/],
  ['WARNING:torch.distributed.elastic.agent.server.api:Received 2 death signal, shutting down workers\n', /Ctrl-C/],
  ['job.sh: line 4:  42 Bus error               python train.py\n', /dev.shm/],
  ['License checkout failed.\n', /Slurm's option/],
])('the next step for %j', async (log, action) => {
  expect((await reportOf(log)).next.action).toMatch(action);
});

describe('an error that the line above says is handled', () => {
  const MIRROR = 'Failed to download (trying next):\nHTTP Error 403: Forbidden\n\n';

  test('is no fault', async () => {
    expect((await reportOf(MIRROR.repeat(2))).outcome).not.toBe('failed');
  });

  test('is the fault when no mirror is left', async () => {
    const { cause } = await reportOf(MIRROR.repeat(2) + traceback('RuntimeError: Error downloading warp.gz'));
    expect(cause.category).toBe('permission');
  });

  test('is not blamed once another mirror has served', async () => {
    const served =
      'Downloading https://b/warp.gz\nDownloading it to data/warp.gz\nExtracting data/warp.gz\nBuilding the loom\n';
    const { cause } = await reportOf(MIRROR + served + traceback('RuntimeError: the warp snapped'));
    expect(cause.summary).toBe('RuntimeError: the warp snapped');
  });

  test('does not hide a later one', async () => {
    const { cause } = await reportOf(MIRROR + traceback('AssertionError: negative deviation'));
    expect(cause.summary).toBe('AssertionError: negative deviation');
  });
});

describe('a script that could not enter its folder', () => {
  const CD = 'job.sh: line 3: cd: /srv/loom: No such file or directory\n';
  const missing = (path) => traceback(`FileNotFoundError: [Errno 2] No such file or directory: '${path}'`);

  test.each([
    ['misses its makefile', 'make: *** No targets specified and no makefile found.  Stop.\n', 1],
    ['misses a file beside it', missing('warp.csv'), 1],
    ['would have missed a full path anyway', missing('/data/warp.csv'), 7],
  ])('%s', async (_, later, line) => {
    expect((await reportOf(CD + later)).cause.evidence[0].line).toBe(line);
  });
});

test('a story in which someone panicked is no panic', async () => {
  expect((await reportOf('The weaver panicked at the sight of the loom.\n')).outcome).toBe('unknown');
});

test('what MATLAB rubs out around its errors is not part of them', async () => {
  const error = 'Error using weave (line 4)\nERROR: The warp is too short.\n';
  const [marked, plain] = await Promise.all([`{\b${error}}\b \n`, error].map((log) => reportOf(log)));
  expect(marked.cause).toEqual(plain.cause);
  expect(plain.cause.summary).toContain('too short');
});

describe('the last of several runs in a file is told apart', () => {
  const died = traceback('ValueError: no such loom');
  const work = steps(1, 9);

  test('though its settings changed', async () => {
    const settings = (flag, path) => `"fast": ${flag},\n"save": "./${path}",\n"data": "warp.txt",\n`;
    const log = settings(true, 'a') + died + settings(false, 'b') + work;
    expect((await reportOf(log)).outcome).toBe('unknown');
  });

  test('but files that are taken in turn are no runs', async () => {
    const log = ['a', 'b', 'c'].map((name) => `Processing file:/srv/${name}\nProcessing file Ended: /srv/${name}\n`);
    const report = await diagnose(scratchFolder({ 'job.out': log.join('') }), { offline: true });
    expect(report.otherRuns ?? []).toEqual([]);
  });

  test('though each prints code whose comments look like the headings of a loop', async () => {
    const run = (name) => `Loom trainer\nWorking tree is dirty\n${'warp and weft\n'.repeat(9)}# x = ${name}.y\n`;
    const log = run('a') + died + run('b') + died + run('c') + traceback('KeyboardInterrupt');
    expect((await reportOf(log)).cause.category).toBe('cancelled');
  });
});

test("a worker's traceback is read out of the KeyError that quotes it", async () => {
  const quoted = raised("KeyError: \\'warp\\'", ['/srv/job/data.py', '__getitem__']).replaceAll('\n', '\\n');
  const { cause } = await reportOf(raised(`KeyError: '${quoted}'`, MAIN));
  expect([cause.summary, cause.owner.frame]).toEqual(["KeyError: 'warp'", 'data.py:7 in __getitem__']);
});

test.each([
  ['ERROR: Support for writing images in JPEG format not included\n', 'environment'],
  ["FATAL ERROR: on line 1 expected 'WARP' but found 'WEFT'\n", 'input-data'],
  [
    'Fatal error in MPI_Init: Other MPI error, error stack:\nMPI_Init(170): Cannot call MPI_INIT or MPI_INIT_THREAD more than once\n',
    'application',
  ],
  ['Error code: 0\nOut:\nError:\n', 'unknown'],
])('the kind of %j', async (log, category) => {
  expect((await reportOf(log)).cause.category).toBe(category);
});

test('a figure that is stated twice is no progress', async () => {
  const { facts } = await reportOf(`${'Generated 0 of 28 mixed terms\nwarp\n'.repeat(2)}ERROR: no loom\n`);
  expect(facts.map(({ label }) => label)).not.toContain('Reached');
});

test.each([
  ['that its output buffer can hold', '10:08:00', 'time-limit'],
  ['far longer than that', '11:08:00', 'hang'],
])('a silence before the time limit %s', async (_, end, category) => {
  const clock = (step) => new Date(Date.UTC(2024, 0, 1, 10, 0, step)).toISOString().slice(0, 19);
  const work = steps(1, 300, (step) => `${clock(step)} step ${step}/9000 loss 0.5`);
  const limit = `slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2024-01-01T${end} DUE TO TIME LIMIT ***\n`;
  expect((await reportOf(work + limit)).cause.category).toBe(category);
});

test('a set-up script that is missing explains the command that it defines', async () => {
  const setUp =
    'job.sh: line 5: /opt/etc/profile.d/conda.sh: No such file or directory\njob.sh: line 6: conda: command not found\n';
  const { cause } = await reportOf(setUp + traceback("ModuleNotFoundError: No module named 'loom'"));
  expect(cause.evidence[0].line).toBe(1);
});

describe('what a report says beside its cause', () => {
  const CANCELLED = 'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2024-01-01T10:00:00 ***\n';

  test("the cancellation that carries out Slurm's ruling is routine", async () => {
    const { fallout } = await reportOf(
      `slurmstepd: error: Job 7 exceeded memory limit (9 > 4), being killed\n${CANCELLED}`,
    );
    expect(fallout.map(({ routine }) => routine)).toEqual([true]);
  });

  test("the task that passes on a whole job's cancellation is not blamed", async () => {
    expect((await reportOf(`0: warp\n1: weft\n0: ${CANCELLED}`)).cause.ranks).toEqual([]);
  });

  test('no command is promised where there is none', async () => {
    const { next } = await reportOf('srun: error: n1: task 0: Out Of Memory\n');
    expect([next.command, next.action.includes('command')]).toEqual([undefined, false]);
  });

  test("the end of Open MPI's backtrace is not a clue", async () => {
    const log = '[n1:42] Signal: Segmentation fault (11)\nwarp\n[n1:42] *** End of error message ***\n';
    expect((await reportOf(log)).ruledOut).toEqual([]);
  });

  test("a slip at the script's end does not hide the error before it", async () => {
    const report = await reportOf(`ERROR: the warp snapped\n${SYNTAX}`);
    expect(report.cause.confidence).toBe('possible');
    expect(report.ruledOut).toMatchObject([{ open: true, evidence: { line: 1 } }]);
  });
});

test.each([
  ['srun: forcing job termination\nsrun: error: n1: task 0: Killed\n', 'cancelled'],
  ['job.sh: line 20: --threads: command not found\n', 'config'],
  ['Exception in thread "main" java.lang.RuntimeException: Unknown shuttle: FLYING\n', 'config'],
  [traceback("ValueError: Can't read looms/jacquard.json"), 'missing-file'],
])('the kind of %j', async (log, category) => {
  expect((await reportOf(log)).cause.category).toBe(category);
});

test('a fault in the evaluation after the last step is placed there', async () => {
  const evaluation = steps(1, 4, (step) => `Evaluation: [${step}/9] eta: 0:00:41`);
  const { facts, next } = await reportOf(steps(1, 20) + evaluation + traceback('ValueError: no rows'));
  expect(facts).toContainEqual({ label: 'Reached', value: 'step 20 of 1,000, then 4 of 9 in an evaluation' });
  expect(next.cost).toContain('and its evaluation');
});

test("a tool's help is no fault when its run then finishes", async () => {
  const help = 'Usage:\n       PE [-version] [-threads <threads>] [-phred33|-phred64]\n   or:\n       -version\n';
  const run = 'TrimmomaticPE: Started with arguments:\nInput Read Pairs: 100\nTrimmomaticPE: Completed successfully\n';
  expect((await reportOf(help + run)).outcome).toBe('succeeded');
});

test('a completed job may have stopped an srun of its own', async () => {
  const folder = scratchFolder({
    'slurm-71.out': `${steps(1, 6)}srun: forcing job termination\nsrun: error: n1: task 0: Killed\n`,
    'sacct.txt': 'JobID|State|ExitCode\n71|COMPLETED|0:0\n71.batch|COMPLETED|0:0\n71.0|CANCELLED by 1000|0:9\n',
  });
  expect((await diagnose(folder, { offline: true })).outcome).toBe('succeeded');
});

test('a buffer that UCX could not register does not fail a run that finishes', async () => {
  const notice = 'ucp_mm.c:161  UCX  ERROR failed to register address 0x7f: Input/output error\n';
  expect((await reportOf(`${notice}${steps(1, 9)}Training completed successfully\n`)).outcome).toBe('succeeded');
});
