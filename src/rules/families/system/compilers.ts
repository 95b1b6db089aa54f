import type { Rule } from '../../../model/rule.js';
import { firstOf } from './patterns.js';

export const compilerRules: Rule[] = [
  {
    id: 'compiler/no-header',
    role: 'start',
    category: 'compilation',
    force: 'fatal',
    cues: ['fatal error', 'open source file', 'open module file', 'compiled module file', 'open included file'],
    pattern: firstOf(
      /fatal error: (?<name>[\w./+-]+): No such file or directory/,
      /fatal error: '(?<name>[\w./+-]+)' file not found/,
      /(?:cannot|could not) open source file "(?<name>[^"]+)"/,
      /(?:Cannot|Can't) open (?:module|included) file ['‘](?<name>[^'’]+)['’].*/,
      /Error in opening the compiled module file.{0,40}\[(?<name>\w+)\]/,
    ),
    summary: ({ name }) => `The compiler cannot find ${name}.`,
    caveat: 'Compute nodes often lack development packages that login nodes have.',
    advice: {
      kind: 'fix',
      action: ({ name }) =>
        name === 'Python.h'
          ? "Use a Python that comes with its headers (from conda or a module), or install the system's python3-dev."
          : `Load or install the development files that hold ${name}, and add their folder with -I or CPATH.`,
      expect: 'The file compiles on a compute node.',
    },
    source: 'GCC, Clang, Intel compilers',
    matches: [
      '/tmp/tmpa1/main.c:5:10: fatal error: Python.h: No such file or directory',
      "Fatal Error: Cannot open module file 'netcdf.mod' for reading at (1): No such file or directory",
    ],
  },
  {
    id: 'compiler/source-error',
    role: 'start',
    category: 'compilation',
    force: 'fatal',
    cues: ['error:', 'error #'],
    pattern:
      /(?<![^\s])(?<path>[^\s:(]{1,300}\.(?:[ch](?:c|h|pp|xx|\+\+)?|[CH]|cuh?|inl|[it]pp|tcc|[fF](?:90|95|03|08|or)?))(?::(?<line>\d+):\d+|\(\d+\)): (?:catastrophic )?error(?: #\d+(?:-D)?)?:/,
    summary: ({ path, line }) => `${path} does not compile${line ? ` at line ${line}` : ''}.`,
    caveat: 'Code that builds elsewhere fails under another compiler, language standard or library version.',
    advice: {
      kind: 'check',
      action:
        "Mend the compiler's first error, and if the code is not yours, compare the compiler and library versions with those that it supports.",
      expect: 'The line has a slip, or uses something that these versions lack. Later errors often follow from it.',
    },
    source: 'GCC, Clang, nvcc, Intel compilers',
    matches: [
      "src/grid.cpp:88:14: error: 'optional' is not a member of 'std'",
      "createFields.H:12:3: error: 'rho' was not declared in this scope",
      'physics.f90(212): error #6404: This name does not have a type, and must have an explicit type.',
    ],
  },
  {
    id: 'compiler/unsuitable',
    role: 'start',
    category: 'compilation',
    force: 'fatal',
    cues: [
      'unrecognized command',
      'unsupported gnu version',
      'cannot create executables',
      'not able to compile a simple',
      'no such instruction',
      'different version of gnu',
      'error trying to exec',
      'cannot execute ',
      'switch',
    ],
    pattern:
      /error: unrecognized command[- ]line option|unsupported GNU version|compiler cannot create executables|is not able to compile a simple test program|Error: no such instruction|created by a different version of GNU Fortran|error(?: trying to exec|: cannot execute) ['‘](?:cc1\w*|f951).*|error: bad value .{1,60} for ['‘]?-m(?:arch|tune)=['’]? switch/,
    summary: 'The compiler that the job found does not suit this build.',
    caveat: "The system's own compiler is used whenever no module puts another ahead of it.",
    advice: {
      kind: 'fix',
      action: 'Load a compiler that the code supports, set CC, CXX and FC to it, and build from clean.',
      expect: 'The build names that compiler, and gets past this file.',
    },
    source: 'GCC, nvcc, autoconf, CMake',
    matches: ["g++: error: unrecognized command line option '-std=c++17'"],
  },
  {
    id: 'compiler/killed',
    role: 'start',
    category: 'host-oom',
    force: 'fatal',
    cues: ['killed signal terminated', 'killed (program', 'out of memory allocating'],
    pattern:
      /Killed signal terminated program|internal compiler error: Killed \(program|out of memory allocating \d+ bytes/,
    summary: 'The compiler was killed, most likely for lack of memory.',
    caveat: 'Any SIGKILL gives this message.',
    advice: {
      kind: 'fix',
      action: 'Compile fewer files at once (`make -j2`, MAX_JOBS=2), or give the job more memory.',
      expect: 'The build gets past this file.',
    },
    source: 'GCC',
    matches: ['c++: fatal error: Killed signal terminated program cc1plus'],
  },
  {
    id: 'compiler/internal-error',
    role: 'start',
    category: 'compilation',
    force: 'fatal',
    layer: 'compiler',
    cues: ['internal compiler error'],
    pattern: /internal compiler error(?!: Killed).*/i,
    summary: 'The compiler itself crashed.',
    caveat: 'A small stack or a lack of memory can crash a sound compiler.',
    advice: {
      kind: 'fix',
      action: 'Compile this file with less optimisation, or with another version of the compiler.',
      expect: 'The file compiles.',
    },
    source: 'GCC, Intel compilers',
    matches: ['dyn.f90:310:0: internal compiler error: Segmentation fault'],
  },
  {
    id: 'linker/unresolved',
    role: 'start',
    category: 'compilation',
    force: 'fatal',
    cues: [
      'undefined reference',
      'cannot find -l',
      'unable to find library',
      'error: undefined symbol',
      'multiple definition of',
      'relocation truncated',
      'recompile with -f',
      'dso missing',
    ],
    pattern: firstOf(
      /(?:cannot find|unable to find library) (?<name>-l[\w+.-]+)(?:: No such file or directory)?/,
      /undefined reference to (?:symbol )?[`'‘](?<name>[^'’]{1,120})/,
      /error: undefined symbol: (?<name>\S+)/,
      /multiple definition of [`'‘]|relocation truncated to fit|recompile with -fPI[CE]|DSO missing from command line/,
    ),
    summary: ({ name }) => (name ? `The linker cannot find ${name}.` : 'The linker cannot put the program together.'),
    caveat: 'A library must come after the objects that use it, and be built by a compatible compiler.',
    advice: {
      kind: 'fix',
      action: ({ name }) =>
        name === 'main'
          ? 'Add the file that holds `main` to the link line, or pass `-c` if this step should only compile.'
          : name
            ? `Load the module that provides ${name}, and put its folder on the link line with -L or in LIBRARY_PATH.`
            : 'Rebuild every object with the flag that the message calls for: -fPIC, -mcmodel=medium or -fcommon.',
      expect: 'The program links.',
    },
    source: 'ld, lld',
    matches: [
      "main.f90:(.text+0x1a): undefined reference to `dgemm_'",
      '/usr/bin/ld: cannot find -lcuda: No such file or directory',
    ],
  },
  {
    id: 'build/no-dependency',
    role: 'start',
    category: 'environment',
    cues: ['could not find', 'compiler could be found', 'or higher is required', 'pkg-config search path'],
    pattern: firstOf(
      /^(?!-- )\s*Could NOT find (?<name>\w+)/,
      /^\s*Could not find a package configuration file provided by "(?<name>[^"]+)"/,
      /No (?<name>CMAKE_\w+_COMPILER) could be found/,
      /(?<name>CMake [\d.]+) or higher is required/,
      /Package (?<name>\S+) was not found in the pkg-config search path/,
    ),
    summary: ({ name }) => `The build cannot find ${name}.`,
    caveat: 'CMake remembers a failed search in CMakeCache.txt.',
    advice: {
      kind: 'fix',
      action: ({ name }) => `Load the module that provides ${name}, then configure again in an empty build folder.`,
      expect: 'The configure step completes.',
    },
    source: 'CMake, pkg-config',
    matches: ['  Could NOT find MPI (missing: MPI_C_FOUND MPI_CXX_FOUND)'],
    rejects: ['-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)'],
  },
  {
    id: 'build/no-rule',
    role: 'start',
    category: 'missing-file',
    force: 'fatal',
    cues: ['no rule to make', 'no makefile found', 'no known rule'],
    pattern: firstOf(
      /\*\*\* No rule to make target [`'‘](?<path>[^'’]+)/,
      /and no makefile found|missing and no known rule to make it/,
    ),
    summary: ({ path }) => `The build needs ${path ?? 'a file'}, which is missing and which it cannot make.`,
    caveat: 'An earlier configure step may have failed.',
    advice: {
      kind: 'check',
      action: "Check the job's working directory, and that the source was fetched in full and configured.",
      expect: 'The file is absent, or the build was started in another folder.',
    },
    source: 'make, ninja',
    matches: ["make: *** No rule to make target 'mesh.o', needed by 'solver'.  Stop."],
  },
  {
    id: 'build/stopped',
    role: 'follow',
    cues: [
      'make:',
      'make[',
      'gmake',
      'build stopped',
      'ld returned',
      'compilation terminated',
      'compilation aborted',
      'linker command failed',
      'configuring incomplete',
    ],
    pattern:
      /make(?:\[\d+\])?: \*\*\* (?:\[.{0,400}\] Error \d+|Waiting for unfinished)|ninja: build stopped|ld returned \d+ exit status|^compilation (?:terminated\.|aborted for)|linker command failed with exit code \d+|Configuring incomplete, errors occurred/,
    summary: 'The build stopped because one of its commands failed.',
    fetch: { what: "That command's own output: build again with one job at a time." },
    source: 'make, ninja, CMake, GCC',
    matches: ['make[2]: *** [Makefile:40: grid.o] Error 1', 'collect2: error: ld returned 1 exit status'],
  },
  {
    id: 'build/ignored-error',
    role: 'noise',
    cues: ['ignored)', 'performing test', 'could not find'],
    pattern: /\] Error \d+ \(ignored\)|^-- (?:Performing Test \S+ - Failed|Could NOT find .*)/,
    summary: 'The build tried something optional, and went on without it.',
    source: 'make, CMake',
    matches: ['make: [Makefile:12: clean] Error 1 (ignored)', '-- Performing Test HAVE_AVX512 - Failed'],
  },
];
