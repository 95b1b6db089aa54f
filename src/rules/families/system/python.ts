import type { Rule } from '../../../model/rule.js';
import { commandOn, MEMORY_CAVEAT, MORE_MEMORY } from './advice.js';
import { firstOf } from './patterns.js';

export const pythonRules: Rule[] = [
  {
    id: 'python/no-module',
    role: 'start',
    category: 'environment',
    cues: ['no module named', 'no package metadata'],
    // Python 2 leaves the name unquoted, and goes on past the part that it cannot find.
    pattern: firstOf(
      /ImportError: No module named (?<name>\w+)/,
      /No (?:module named|package metadata was found for) '?(?<name>[\w.-]*\w)/,
    ),
    summary: ({ name }) => `The Python that the job ran cannot find ${name}.`,
    caveat: 'The package may be installed for another interpreter than the one that the job ran.',
    advice: {
      kind: 'fix',
      // Python names the first part of a dotted name that it cannot find.
      action: ({ name = '' }) =>
        /\._\w+$/.test(name)
          ? `Reinstall ${name.split('.')[0]} with the Python that the job runs: it was found, but its compiled part is missing or was built for another Python.`
          : name.includes('.')
            ? `Use a version of ${name.split('.')[0]} that has ${name}, or correct the import: the package was found, but not that part. A file or folder of your own with the package's name may also hide it.`
            : `Activate the environment that has ${name} in the job script, or install it there. If it is your own code, put its parent folder on PYTHONPATH.`,
      command: commandOn(
        'name',
        (name) => `python -c 'import sys; print(sys.executable); __import__(sys.argv[1])' ${name}`,
      ),
      expect: 'Run inside the job, this prints the interpreter that you meant and no error.',
    },
    source: 'Python',
    matches: ["ModuleNotFoundError: No module named 'scipy'", '/usr/bin/python3: No module named pip'],
  },
  {
    id: 'python/version-clash',
    role: 'start',
    category: 'environment',
    cues: ['cannot import name', 'has no attribute'],
    pattern: firstOf(
      /cannot import name '(?<name>\w+)' from '(?<module>[\w.]+)'/,
      /AttributeError: module '(?<module>[\w.]+)' has no attribute '(?<name>\w+)'/,
    ),
    summary: ({ module, name }) => `The ${module} that Python loaded has no ${name}.`,
    caveat: 'A misspelt name, or a local file named like the module, gives the same message.',
    advice: {
      kind: 'check',
      action: ({ module, name }) =>
        `Use a version of ${module?.split('.')[0]} that has ${name}, or correct the name in the code that asks for it.`,
      command: 'python -m pip check',
      expect:
        'It lists any conflict between packages. With none, compare the version with the one that the code was written for.',
    },
    source: 'Python',
    matches: [
      "ImportError: cannot import name 'triu' from 'scipy.linalg' (/env/lib/scipy/linalg/__init__.py)",
      "AttributeError: module 'numpy' has no attribute 'float'.",
    ],
  },
  {
    id: 'python/binary-mismatch',
    role: 'start',
    category: 'environment',
    cues: [
      'binary incompatibility',
      'compiled using numpy',
      'compiled against',
      'multiarray failed',
      'array_api not found',
      'bad magic number in',
    ],
    pattern:
      /Error: .{0,80}?may indicate binary incompatibility|compiled using NumPy 1\.x cannot be run|module compiled against A[BP]I version|multiarray failed to import|_ARRAY_API not found|ImportError: bad magic number in/,
    summary: 'A compiled Python package was built for another version of NumPy or Python.',
    caveat: 'Packages in ~/.local or on PYTHONPATH may be hiding those of the environment.',
    advice: {
      kind: 'fix',
      action: 'Reinstall the package in the last frame against the installed NumPy, and set PYTHONNOUSERSITE=1.',
      expect: 'The package imports.',
    },
    source: 'NumPy, Cython',
    matches: ['ValueError: numpy.dtype size changed, may indicate binary incompatibility. Expected 96 from C header'],
  },
  {
    id: 'python/import-error',
    role: 'start',
    category: 'environment',
    precision: 'broad',
    cues: ['importerror', 'modulenotfound', 'distributionnotfound', 'versionconflict', 'fatal python error'],
    pattern:
      /(?:ImportError|ModuleNotFoundError|DistributionNotFound|VersionConflict):(?! attempted relative|.{0,200}circular import)|Fatal Python error: (?:init_|Py_Initialize|Failed to import)/,
    summary: 'Python could not load a package.',
    caveat: 'The job may have run another interpreter than the one you tested with.',
    advice: {
      kind: 'check',
      action: "Repeat the import in the job's environment, and install or repair the package that the message names.",
      command: 'command -v python; python -m pip check',
      expect: 'Python is not the one you meant, or a package is missing or in conflict.',
    },
    source: 'Python',
    matches: ["ImportError: Missing optional dependency 'openpyxl'.  Use pip or conda to install openpyxl."],
    rejects: ['ImportError: attempted relative import with no known parent package'],
  },
  {
    id: 'python/memory',
    role: 'start',
    category: 'host-oom',
    cues: ['memoryerror', 'unable to allocate'],
    pattern: firstOf(
      /Unable to allocate (?<size>[\d.]+ \w+) for an array/,
      /(?:\b|Array|Arrow)MemoryError(?::|$|\(\))/,
    ),
    summary: ({ size }) => `Python could not allocate ${size ? `${size} for an array` : 'memory'}.`,
    caveat: `${MEMORY_CAVEAT} An absurd size points to a wrong shape.`,
    advice: MORE_MEMORY,
    source: 'Python, NumPy, Arrow',
    matches: [
      'MemoryError',
      'numpy._core._exceptions._ArrayMemoryError: Unable to allocate 74.5 GiB for an array with shape (100000, 100000)',
    ],
    rejects: ['torch.OutOfMemoryError: CUDA out of memory.'],
  },
  {
    id: 'python/syntax',
    role: 'start',
    category: 'application',
    layer: 'user-code',
    precision: 'broad',
    cues: ['syntaxerror', 'indentationerror', 'taberror'],
    pattern: /\b(?:Syntax|Indentation|Tab)Error: /,
    summary: 'The interpreter could not parse a source file.',
    caveat: 'Valid code fails this way under an older interpreter, such as the system one.',
    advice: {
      kind: 'check',
      action: "Correct the line that is quoted; if it looks right, print the interpreter's version inside the job.",
      expect: 'The file parses. A sound line fails when the interpreter is older than its syntax.',
    },
    source: 'Python, Node.js',
    matches: ['SyntaxError: invalid syntax'],
  },
  {
    id: 'python/unset-variable',
    role: 'start',
    category: 'config',
    precision: 'broad',
    cues: ['env var', 'environment var'],
    pattern: firstOf(
      /(?:Error|ERROR|error).{0,200}?[Ee]nv(?:ironment)? var(?:iable)? ['"`$]?(?<name>[A-Z][A-Z\d_]+)['"`]? (?:expected, but |is |was )?(?:not (?:set|found|defined)|must be set|required|missing)/,
      /(?:Error|ERROR|error).{0,200}?\b(?<name>[A-Z][A-Z\d_]+)['"`]? env(?:ironment)? var(?:iable)? (?:is |was )?(?:not (?:set|found|defined)|must be set|required|missing)/,
    ),
    summary: ({ name }) => `The environment variable ${name} is not set in the job.`,
    caveat: 'A launcher or module that should have set it may not have been used.',
    advice: {
      kind: 'fix',
      action: ({ name }) => `Export ${name} in the job script, or start the program with the launcher that sets it.`,
      expect: 'The program gets past start-up.',
    },
    source: 'many programs',
    matches: ['RuntimeError: environment variable DATA_ROOT is not set'],
  },
  {
    id: 'python/interrupted',
    role: 'start',
    category: 'cancelled',
    force: 'symptom',
    cues: ['keyboardinterrupt', 'keyboard interrupt'],
    pattern:
      /(?<!except |except \()\bKeyboardInterrupt:?\s*$|^KeyboardInterrupt: |\bDetected KeyboardInterrupt\b|\bKeyboard interrupt(?:ion)?(?: received| detected)?[.,!:] +(?:[Ee]xiting|[Ss]topping|[Ss]hutting)/,
    summary: 'Python was interrupted from outside, as by Ctrl-C.',
    caveat: 'Launchers also send SIGINT to stop the survivors of another failure.',
    advice: {
      kind: 'check',
      action: 'If you did not interrupt it yourself, look for a cancel command or a launcher that did.',
      expect: 'Left alone, it runs on past this point.',
    },
    source: 'Python',
    matches: ['Detected KeyboardInterrupt, attempting graceful shutdown ...', 'KeyboardInterrupt'],
    rejects: ['    except KeyboardInterrupt:'],
  },
  {
    id: 'python/worker-died',
    role: 'start',
    category: 'killed',
    force: 'symptom',
    cues: [
      'terminated abruptly',
      'terminatedworker',
      'killedworker',
      'workerlosterror',
      'unexpectedly terminated',
      'deadkernelerror',
    ],
    pattern:
      /(?:process pool was|child process) terminated abruptly|TerminatedWorkerError: |executor was unexpectedly terminated|KilledWorker: |WorkerLostError: |DeadKernelError: Kernel died/,
    summary: 'A worker process died without raising an exception.',
    caveat: 'The pool cannot tell a kill for memory from a crash in native code.',
    advice: {
      kind: 'check',
      action: "Compare the job's peak memory with its limit, or repeat it with fewer workers.",
      expect:
        'A peak near the limit, or success with fewer workers, means memory. If one worker dies too, it is a crash.',
    },
    source: 'concurrent.futures, joblib, Dask, Celery',
    matches: [
      'concurrent.futures.process.BrokenProcessPool: A process in the process pool was terminated abruptly while the future was running or pending.',
      'joblib.externals.loky.process_executor.TerminatedWorkerError: A worker process managed by the executor was unexpectedly terminated.',
    ],
  },
  {
    id: 'python/dask-memory',
    role: 'start',
    category: 'host-oom',
    force: 'omen',
    cues: ['memory budget'],
    pattern: /exceeded \d+% memory budget/,
    summary: 'A Dask worker passed its memory limit and was restarted.',
    caveat: 'Dask reruns the lost tasks, so one restart is not fatal.',
    advice: {
      kind: 'fix',
      action: 'Use smaller chunks or partitions, or fewer workers with a higher memory_limit each.',
      expect: 'No worker is restarted.',
    },
    source: 'Dask',
    matches: [
      'distributed.nanny.memory - WARNING - Worker tcp://10.0.0.4:40123 (pid=77) exceeded 95% memory budget. Restarting...',
    ],
  },
  {
    id: 'python/numba-cache',
    role: 'start',
    category: 'environment',
    layer: 'config',
    cues: ['no locator available'],
    pattern: /cannot cache function .{1,200}: no locator available/,
    summary: 'Numba found no folder in which it may write its cache.',
    caveat: 'This is usual in a read-only container with no home folder.',
    advice: {
      kind: 'fix',
      action: 'Set NUMBA_CACHE_DIR to a folder that the job can write in, such as /tmp, inside any container too.',
      expect: 'The package imports.',
    },
    source: 'Numba',
    matches: ["RuntimeError: cannot cache function 'rdist': no locator available for file '/opt/py/umap/layouts.py'"],
  },
  {
    id: 'python/no-terminal',
    role: 'start',
    category: 'config',
    cues: ['eof when reading', 'not a tty'],
    pattern: /EOFError: EOF when reading a line|the input device is not a TTY/,
    summary: 'The program wanted a terminal to ask for input, and a batch job has none.',
    caveat: 'It may have been reading piped input that ended early.',
    advice: {
      kind: 'fix',
      action: 'Give the answer as an option or on standard input, and drop options such as `-it` that need a terminal.',
      expect: 'The program runs with `< /dev/null`.',
    },
    source: 'Python, Docker',
    matches: ['EOFError: EOF when reading a line'],
  },
  {
    id: 'python/subprocess-failed',
    role: 'follow',
    cues: ['returned non-zero', 'died with <'],
    pattern: /returned non-zero exit status (?<code>\d+)|died with <Signals\.\w+: (?<signal>\d+)>/,
    summary: 'A command that Python ran failed.',
    fetch: { what: "That command's own error output, by running it by hand or printing the exception's `stderr`." },
    source: 'subprocess',
    matches: [
      "subprocess.CalledProcessError: Command '['sort', 'x']' returned non-zero exit status 2.",
      "subprocess.CalledProcessError: Command './sim' died with <Signals.SIGKILL: 9>.",
    ],
  },
];
