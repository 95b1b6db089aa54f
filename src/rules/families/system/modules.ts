import type { Rule } from '../../../model/rule.js';
import { commandOn } from './advice.js';
import { firstOf } from './patterns.js';

export const moduleRules: Rule[] = [
  {
    id: 'modules/unknown',
    role: 'start',
    category: 'environment',
    force: 'fatal',
    cues: ['module(s) are unknown', 'locate a modulefile', 'the following module(s) are'],
    pattern: firstOf(
      /The following module\(s\) are(?: unknown:(?: "(?<name>[^"]+)")?|$)/,
      /Unable to locate a modulefile for '(?<name>[^']+)'/,
    ),
    summary: ({ name }) => `The module ${name ?? 'that the job loads'} does not exist here.`,
    caveat: 'A failed load does not stop the script, which may not have needed the module.',
    advice: {
      kind: 'fix',
      action: ({ name }) => `Replace ${name ?? 'the module'} in the job script with a version that is installed.`,
      command: ({ name }) => commandOn('name', (stem) => `module avail ${stem}`)({ name: name?.split('/')[0] }),
      expect: 'It lists the versions that exist; with Lmod, `module spider` also finds hidden ones.',
    },
    source: 'Lmod, Environment Modules',
    matches: [
      'Lmod has detected the following error: The following module(s) are unknown: "netcdf-fortran/4.5.4"',
      'Lmod has detected the following error: The following module(s) are unknown:',
      "ERROR: Unable to locate a modulefile for 'gcc/9.1'",
    ],
  },
  {
    id: 'modules/not-loadable',
    role: 'start',
    category: 'environment',
    force: 'fatal',
    precision: 'broad',
    cues: [
      'lmod has detected',
      'cannot be loaded',
      'conflicts with the currently',
      'depends on one of the module',
      'load of requirement',
      'module evaluation aborted',
    ],
    pattern:
      /Lmod has detected the following error:|ERROR: (?:Module|\S+) cannot be loaded due to|Module '[^']+' (?:conflicts with the currently loaded|depends on one of the module)|ERROR: Module evaluation (?<refused>aborted)|ERROR: Load of requirement \S+ failed/,
    summary: ({ refused }) =>
      refused
        ? 'A module refused to load.'
        : 'A module could not be loaded: it needs another first, or conflicts with one that is loaded.',
    caveat: 'A job inherits the modules of the shell that submitted it.',
    advice: {
      kind: 'fix',
      action: ({ refused }) =>
        refused
          ? 'Meet the condition that the module prints above this line. `module show` gives what it checks.'
          : 'Begin the script with `module purge`, then load the compiler and MPI before the modules built on them.',
      expect: '`module list` inside the job shows every module that it asks for.',
    },
    source: 'Lmod, Environment Modules',
    matches: [
      'Lmod has detected the following error: These module(s) or extension(s) exist but cannot be loaded as requested: "R/4.2.1"',
      'ERROR: Module cannot be loaded due to a conflict.',
    ],
  },
  {
    id: 'modules/not-initialised',
    role: 'start',
    category: 'environment',
    force: 'fatal',
    cues: ['module: command not', 'module: not found'],
    pattern: /: module: (?:command )?not found/,
    summary: "The job's shell has no `module` command.",
    caveat: 'Containers, and jobs submitted with no environment, lack it too.',
    advice: {
      kind: 'fix',
      action: 'Begin the script with `#!/bin/bash -l`, or source /etc/profile before the first `module load`.',
      expect: '`module list` works inside the job.',
    },
    source: 'bash, dash',
    matches: ['job.sh: line 9: module: command not found'],
  },
  {
    id: 'modules/chatter',
    role: 'noise',
    cues: ['were not unloaded', 'lmod is automatically', 'have been reloaded'],
    pattern: /The following modules were not unloaded|Lmod is automatically replacing|The following have been reloaded/,
    summary: 'Lmod reports a routine change of modules.',
    source: 'Lmod',
    matches: ['The following modules were not unloaded:'],
  },
];
