import type { Rule } from '../../../model/rule.js';

export const pickleRules: Rule[] = [
  {
    id: 'python/pickled-elsewhere',
    role: 'start',
    category: 'environment',
    cues: ["can't get attribute"],
    pattern: /Can't get attribute '(?<name>[\w.]+)' on <module '(?<module>[\w.]+)' from '[^']*-packages\//,
    summary: ({ name, module }) => `A pickle needs ${name}, which the installed ${module} does not have.`,
    caveat: 'The pickle may be inside a checkpoint or a cached data set.',
    advice: {
      kind: 'fix',
      action: ({ module = 'the package' }) =>
        `Install the version of ${module.split('.')[0]} that wrote the file, or make the file again in this environment.`,
      expect: 'The file loads.',
    },
    source: 'pickle',
    matches: [
      "AttributeError: Can't get attribute 'new_block' on <module 'pandas.core.internals.blocks' from '/opt/py/lib/python3.8/site-packages/pandas/core/internals/blocks.py'>",
    ],
    rejects: ["AttributeError: Can't get attribute 'Net' on <module '__main__' from '/home/ada/eval.py'>"],
  },
  {
    id: 'python/not-a-pickle',
    role: 'start',
    category: 'input-data',
    cues: ['invalid load key'],
    pattern: /UnpicklingError: invalid load key, '(?![v<]')/,
    summary: 'A file that was read as a pickle is in another format, or is damaged.',
    caveat: 'A compressed pickle gives this too.',
    advice: {
      kind: 'check',
      action: 'Run `file` on what was loaded. Pass the right file, or read it with the library that wrote it.',
      expect: 'It is no plain pickle.',
    },
    source: 'pickle',
    matches: ["_pickle.UnpicklingError: invalid load key, '\\x1f'."],
    rejects: ["_pickle.UnpicklingError: invalid load key, 'v'."],
  },
  {
    id: 'python/not-picklable',
    role: 'start',
    category: 'application',
    layer: 'user-code',
    cues: ["can't pickle", 'cannot pickle', "can't get local", 'bootstrapping phase'],
    pattern: /Error: (?:Can't|cannot) (?:pickle|get local object) |finished its bootstrapping phase/,
    summary: 'Python could not hand an object or the main module to a worker process.',
    caveat: 'The same code works where workers are forked rather than spawned.',
    advice: {
      kind: 'fix',
      action:
        'Give workers only top-level functions and plain data, and start them under `if __name__ == "__main__":`.',
      expect: 'The workers start.',
    },
    source: 'multiprocessing',
    matches: ["TypeError: cannot pickle '_thread.lock' object"],
  },
];
