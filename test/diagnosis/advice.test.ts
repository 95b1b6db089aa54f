import { describe, expect, test } from 'vitest';
import { word } from '../../src/model/rule.js';
import { renderReport } from '../../src/render/formats.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';
import { reportOf, steps, traceback } from '../support/engine.js';

const raised = (exception, source = 'work()') => traceback(exception, ['main']).replace('work()', source);
const actionOf = async (log) => (await reportOf(log)).next.action;
const textOf = async (log, options) => renderReport({ ...(await reportOf(log)), why: undefined }, options);
const SRUN_EXIT = 'srun: error: cn01: task 0: Exited with exit code 1\nsrun: Terminating StepId=71.0\n';

describe('the next step', () => {
  test.each([
    ["KeyError: 'label'", "y = row['label']", /keys or columns of `row` at train.py:10: 'label'/],
    ["KeyError: 'label'", "y = a['x'] + b['label']", /the dict or table that is read/],
    ["NameError: name 'Pad' is not defined", 'Pad()', /import Pad before train.py:10/],
    ["AttributeError: 'NoneType' object has no attribute 'shape'", 'n = img.shape', /why `img` is None/],
    ["AttributeError: 'Namespace' object has no attribute 'lr'", 'args.lr', /option for lr/],
    ["TypeError: fit() missing 1 required positional argument: 'y'", 'fit(x)', /Pass 'y' to fit\(\)/],
    ['TypeError: Object of type ndarray is not JSON serializable', 'json.dump(r, f)', /tolist/],
    ['IndexError: list index out of range', 'name = sys.argv[2]', /argument number 2/],
    ['IndexError: list index out of range', 'out[0] = files[0]', /length of `files`/],
    ['ZeroDivisionError: division by zero', 'mean = total / count / 2', /`count` is zero/],
    ['ZeroDivisionError: division by zero', 'mean = a / b + c / d', /the divisor is zero/],
    ['AssertionError', 'assert(len(parts) == 1)', /`len\(parts\) == 1` at train.py:10/],
    ['AssertionError: odd', 'assert (a == b) or (c), "odd"', /`\(a == b\) or \(c\)`/],
    ['ValueError: operands could not be broadcast together with shapes (4,2) (4,)', 'a + b', /shape of each operand/],
    ["TypeError: load() missing 1 required positional argument: 'Loader'", 'import weave', /Importing weave fails/],
    ["PermissionError: [Errno 13] Permission denied: '/0.pkl'", 'open(name)', /before \/0.pkl/],
    ['ValueError: window too wide', 'raise ValueError(why)', /test just above train.py:10/],
    ["FileNotFoundError: [Errno 2] No such file or directory: 'out/a.pt'", 'torch.save(s, f)', /Create the folder/],
    ["FileNotFoundError: [Errno 2] No such file or directory: 'in/a.pt'", 'torch.load(f)', /Check that in\/a.pt/],
  ])('for %s at %s', async (exception, source, action) => {
    expect(await actionOf(raised(exception, source))).toMatch(action);
  });

  test.each([
    ['ERROR: solver did not converge in 500 iterations', /raise the limit on them/],
    [
      'ERROR: the manifest was turned down by the archive. See the report for details: /work/out/report.txt',
      /^Read \/work\/out\/report.txt/,
    ],
    ['FATAL: error while writing to unit 12', /free space, quota/],
    ["ERROR: unknown keyword 'tolerence' in section solver", /where 'tolerence' comes from/],
    ["python: can't open file 'fit.py': [Errno 2] No such file or directory", /Check that fit.py exists/],
    ['job.sh: line 9: --epochs: command not found', /line before --epochs.*backslash/],
    ["cat: '$DATA/a.txt': No such file or directory", /holds \$DATA as written/],
    ['/opt/conda/etc/conda/deactivate.d/qt.sh: line 5: OLD_QT: unbound variable', /set \+u/],
    ['Error: Unable to access jarfile weave.jar', /full path of weave.jar/],
    ['ValueError: Weaver does not support gradient checkpointing.', /Turn off gradient checkpointing/],
    ['FileNotFoundError: File weights/best.pt does not exist.', /Check that weights\/best.pt/],
    ['tar (child): ref.tgz: Cannot open: No such file or directory', /Check that ref.tgz/],
    ['FATAL: the sprocket is askew', /^Look up "the sprocket is askew"/],
  ])('for %s', async (line, action) => {
    expect(await actionOf(`${line}\n`)).toMatch(action);
  });

  test.each([
    [
      'RuntimeError: out/ is taken.\nTo overwrite it, please use the -f option',
      'To overwrite it, please use the -f option',
    ],
    ['ValueError: Too few bins. Try setting nbins=20.', 'Try setting nbins=20'],
    [
      'ImportError: The plotter needs cairo. Please install it with `pip install cairo`.',
      'Please install it with `pip install cairo`',
    ],
  ])('is the remedy that a message states: %s', async (exception, remedy) => {
    const { next, cause } = await reportOf(raised(exception));
    expect(next.action).toContain(`"${remedy}"`);
    expect(next.command).toBeUndefined();
    expect(cause.evidence.some(({ text }) => text.includes(remedy))).toBe(true);
  });

  test('is not a way to a fuller message or a bug report', async () => {
    const log = raised('RuntimeError: No luck. Please run with --verbose for more. Please use the issue tracker.');
    expect(await actionOf(log)).not.toContain('remedy');
    const panic = "thread 'main' panicked at src/main.rs:4:5:\nno luck here\nnote: run with `RUST_BACKTRACE=1`\n";
    expect(await actionOf(panic)).not.toContain('remedy');
  });

  test('never repeats a secret from a remedy', async () => {
    const log = raised('RuntimeError: Refused. Please use --password hunter2hunter2 instead.');
    expect(await actionOf(log)).not.toContain('hunter2');
  });

  test('offers a checked build only for what the user may have compiled', async () => {
    const crash = (command) => actionOf(`job.sh: line 7: 4242 Segmentation fault      (core dumped) ${command}\n`);
    expect(await crash('./model 8')).toMatch(/\.\/model is your own code.*-fsanitize/);
    expect(await crash('samtools sort a.bam')).toMatch(/^Check the inputs of samtools(?!.*sanitize)/);
  });

  test('blames no absent rank when all entered the collective', async () => {
    const timeOut = (rank) =>
      `[rank${rank}]: [Rank ${rank}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE, NumelIn=1, NumelOut=1, Timeout(ms)=600000) ran for 600099 milliseconds before timing out.\n`;
    const { cause, next } = await reportOf([0, 1, 2].map(timeOut).join(''));
    expect(cause.summary).toBe('ALLREDUCE number 1 timed out after 10m.');
    expect(next.action).toMatch(/^All 3 ranks/);
    expect(await actionOf([0, 1, 3].map(timeOut).join(''))).not.toMatch(/^All/);
  });

  test('for a full GPU assumes no training, no shortfall and no CUDA that the log does not show', async () => {
    const full =
      'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 512.00 MiB. GPU 0 has a total capacity of 63.42 GiB of which 1.20 GiB is free.';
    expect(await actionOf(raised(full))).not.toMatch(/gradients/);
    expect(await actionOf(traceback(full, ['main', 'backward']))).toMatch(/accumulate gradients(?!.*short)/);
    expect(await textOf('GPUassert: hipErrorOutOfMemory lists.cu 336\n')).not.toContain('CUDA');
  });

  test('expects nothing of a command that it does not give', async () => {
    const { next } = await reportOf('qsub: script file:: No such file or directory\n');
    expect(next).toMatchObject({ command: undefined, expect: 'The job gets past this point.' });
  });

  test('has no placeholder in any rule', () => {
    const texts = BUILT_IN_RULES.filter(({ role }) => role === 'start').flatMap(({ advice, pattern, matches }) => {
      const found = pattern.exec(matches[0])?.groups ?? {};
      return [advice.action, advice.expect, advice.command ?? ''].map((each) => word(each, found) ?? '');
    });
    expect(texts.filter((text) => /(?<![\w$])(?:PROGRAM|PID|FOLDER|HOST)\b|\bundefined\b/.test(text))).toEqual([]);
  });
});

describe('the default text', () => {
  test('keeps a cost only where it is worth weighing', async () => {
    const failure = raised("KeyError: 'label'");
    expect(await textOf(failure)).not.toContain('Cost');
    expect(await textOf(failure, { verbose: true })).toContain('Cost');
    expect(await textOf(failure, { format: 'markdown' })).toContain('Cost');
    const hourly = (step) => `2026-01-05 ${10 + step}:00:00 step ${step}/100 loss=0.5`;
    expect(await textOf(steps(1, 9, hourly) + failure)).toMatch(/Cost +One rerun through step 10 \(about 10h/);
  });

  test("leaves out a launcher's notices, and the rank of a lone task", async () => {
    const log = raised("KeyError: 'label'") + SRUN_EXIT;
    const text = await textOf(log);
    expect(text).not.toMatch(/Fallout|Not shown|rank 0/);
    expect(text).toMatch(/Where +on cn01/);
    expect(await textOf(log, { verbose: true })).toContain('srun shut the step down');
  });

  test('points only at a frame, and does not call it the platform', async () => {
    const quota = 'OSError: [Errno 122] Disk quota exceeded';
    expect(await textOf(raised(quota))).toMatch(/Look in +train.py:10 in main: work\(\)/);
    expect(await textOf(`${quota}\n`)).not.toContain('Look in');
  });

  test('gives a long path in full only where it is quoted or run', async () => {
    const path = '/scratch/projects/ocean/spin-up/member-0042/restart/fields.nc';
    const text = await textOf(raised(`FileNotFoundError: [Errno 2] No such file or directory: '${path}'`));
    expect(text.split(path)).toHaveLength(3);
    expect(text).toContain('…/restart/fields.nc does not exist');
  });

  test("heads a guessed kind with the program's own words", async () => {
    const text = await textOf('FATAL: parameter nsteps must be positive\n');
    expect(text).toMatch(/^run.log failed: "parameter nsteps must be positive" +possible/);
  });

  test('does not both quote a line and list it as fallout', async () => {
    const log =
      "g++: /lib64/libc.so.6: version `GLIBC_2.38' not found (required by g++)\njob.sh: line 6: ./a.out: No such file or directory\n";
    const text = await textOf(log);
    expect(text).toMatch(/Fallout +\.\/a\.out does not exist/);
    expect(text).not.toContain('No such file');
  });

  test('does not rule out the cause in other dress', async () => {
    const message = 'A run with this name was started before';
    const report = await reportOf(
      `2026-01-05 10:00:00 ERROR:runner ${message}\nTidying up\n${raised(`BatchError: ${message}`)}`,
    );
    expect([report.ruledOut, report.fallout, report.otherFaults]).toEqual([[], [], []]);
  });

  test('says of an unexplained error only that it was seen', async () => {
    const log =
      'Error, the counter gave up on its table\nslurmstepd: error: *** JOB 71 ON cn01 CANCELLED AT 2025-06-01T12:00:00 DUE TO TIME LIMIT ***\n';
    expect(await textOf(log)).toMatch(/Also seen +Error, the counter gave up on its table \(line 1\)/);
  });
});
