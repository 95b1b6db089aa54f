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
