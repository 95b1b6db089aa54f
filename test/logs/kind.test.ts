import { expect, test } from 'vitest';
import { reportOf } from '../support/engine.js';

const LIBRARY = '/env/lib/python3.11/site-packages';
const traceback = (source, raiser, message) =>
  `Traceback (most recent call last):
  File "/work/run.py", line 3, in <module>
    ${source}
  File "${raiser}", line 80, in inner
    raise problem
${message}
`;

test.each([
  ['disk-full', 'FATAL: dump gave ENOSPC'],
  ['permission', 'FATAL: dump gave errno=13'],
  ['host-oom', 'FATAL: grid: SOLVER_OUT_OF_MEMORY'],
  ['permission', traceback('go()', '/work/a.py', 'store.AccessDeniedException: lab/7')],
  ['input-data', traceback('go()', '/work/a.py', 'mesh.MeshFormatError: 7')],
  ['config', traceback('go()', `${LIBRARY}/transformers/training_args.py`, 'ValueError: these two clash')],
  ['input-data', traceback('go()', `${LIBRARY}/ase/io/formats.py`, 'ValueError: 7')],
  ['environment', traceback('import tool', `${LIBRARY}/tool/core.py`, 'TypeError: odd descriptor')],
  ['application', traceback('import mine', '/work/mine.py', 'TypeError: odd descriptor')],
  ['application', traceback('go()', `${LIBRARY}/ase/io/formats.py`, 'TypeError: odd descriptor')],
  ['application', traceback('go()', '/work/a.py', "NameError: name 'config' is not defined")],
  ['application', traceback('go()', '/work/a.py', "KeyError: 'nan'")],
])('an unknown message is %s: %s', async (category, text) => {
  expect((await reportOf(text)).cause.category).toBe(category);
});

test('a program that Python cannot start is missing from the environment', async () => {
  const spawning = (name) =>
    traceback(
      'go()',
      '/usr/lib/python3.11/subprocess.py',
      `FileNotFoundError: [Errno 2] No such file or directory: '${name}'`,
    ).replace('inner', '_execute_child');
  expect((await reportOf(spawning('ffmpeg'))).cause).toMatchObject({
    category: 'environment',
    summary: expect.stringContaining('ffmpeg'),
  });
  expect((await reportOf(spawning('./solver'))).cause.category).toBe('missing-file');
});

const PROGRESS = 'Reading the inputs\nblock 1 value 0.17\nblock 2 value 0.27\nblock 3 value 0.37\n';

test.each([
  'Stop time: Mon Jan 1 10:00:00',
  'STOP run completed',
  'Error on test set: 12.3%',
  'Error: 1e-05',
  'Failed reads: 12',
  'CUDA error: no error',
  'Config file not found, using defaults',
  'Directory out does not exist. Creating...',
  'DONE: Genome generation, EXITING',
  'HAVE I BEEN CRITICAL OF OTHERS',
  '2024-07-30 17:02:28 | ERROR | stderr | INFO:     Waiting for a request.',
  `Warning message:\nIn dir.create("out") :\n  cannot create dir 'out', reason 'No such file or directory'`,
  'Warning messages:\n1: In f(x) : NaNs produced\n2: In glm.fit(x) : algorithm did not converge',
])('a log that ends with this has no fault: %s', async (ending) => {
  expect((await reportOf(`${PROGRESS}${ending}\n`)).cause).toBeNull();
});

test.each([
  ['missing-file', 'data.dta', 'file data.dta not found\nr(601);\n\nend of do-file\nr(601);'],
  ['application', 'incompatible', 'Arrays have incompatible sizes for this operation.\n\nError in analyse (line 12)'],
  [
    'application',
    'Member',
    "tar: ../a: Member name contains '..'\ntar: Exiting with failure status due to previous errors",
  ],
  ['missing-file', 'a.fq', "Skipping 'a.fq' which didn't exist, or couldn't be read"],
  [
    'config',
    'consistency',
    '--- !ERROR\nsrc_file: a.F90\nsrc_line: 4\nmessage: |\n    Checking consistency of input data gave 2 problems.',
  ],
  [
    'gpu-oom',
    'out of memory',
    traceback('go()', '/work/a.py', 'RuntimeError: The following operation failed in the TorchScript interpreter.') +
      'Traceback of TorchScript (most recent call last):\n  File "<string>", line 3, in forward\nRuntimeError: CUDA out of memory.',
  ],
])('the reason is %s, and quotes %s', async (category, words, ending) => {
  const { cause } = await reportOf(`${PROGRESS}${ending}\n`);
  expect(cause.category).toBe(category);
  expect(cause.evidence.map(({ text }) => text).join('\n')).toContain(words);
});
