import type { Rule } from '../../../model/rule.js';
import { CHECK_INPUT, commandOn, FIND_PATH, INPUT_CAVEAT, MEMORY_CAVEAT, MORE_MEMORY } from './advice.js';
import { firstOf } from './patterns.js';

export const rRules: Rule[] = [
  {
    id: 'r/memory',
    role: 'start',
    category: 'host-oom',
    cues: ['cannot allocate vector', 'cannot allocate memory block', 'vector memory', 'could not allocate memory ('],
    pattern: firstOf(
      /cannot allocate (?:vector|memory block) of size (?<size>[\d.]+ \w+)/,
      /vector memory (?:exhausted|limit of)|could not allocate memory \(\d+/,
    ),
    summary: ({ size }) => `R could not allocate ${size ?? 'memory'}.`,
    caveat: `${MEMORY_CAVEAT} A huge size often means a sparse matrix made dense.`,
    advice: MORE_MEMORY,
    source: 'R',
    matches: ['Error: cannot allocate vector of size 37.3 Gb'],
  },
  {
    id: 'r/no-package',
    role: 'start',
    category: 'environment',
    cues: [
      'there is no package',
      'namespace load failed',

      'is being loaded, but',
      'is already loaded, but',
      'installed before r',
      'not an exported object',
      'was found, but',
    ],
    pattern: firstOf(
      /there is (?<absent>no) package called ['‘"](?<name>[\w.]+)/,
      /package or namespace load failed for ['‘"](?<name>[\w.]+)/,
      /(?:namespace|package) ['‘](?<name>[\w.]+)['’] (?:[\d.-]+ is (?:being|already) loaded, but|[\d.-]+ was found, but|was installed before R)/,
      /is not an exported object from 'namespace:(?<name>[\w.]+)/,
    ),
    summary: ({ name, absent }) =>
      absent
        ? `The R that the job ran has no package ${name}.`
        : `R cannot load a suitable version of the package ${name}.`,
    caveat: 'Each minor version of R has a library of its own.',
    advice: {
      kind: 'fix',
      action: ({ name, absent }) => `Install ${absent ? '' : 'or update '}${name} with the same R that the job runs.`,
      command: commandOn('name', (name) => `Rscript -e '.libPaths(); packageVersion(commandArgs(TRUE))' ${name}`),
      expect: 'Inside the job, this prints the libraries searched and a version.',
    },
    source: 'R',
    matches: ['Error in library(Seurat) : there is no package called ‘Seurat’'],
  },
  {
    id: 'r/no-file',
    role: 'start',
    category: 'missing-file',
    cues: ['cannot open file', 'cannot open compressed', 'cannot change working'],
    pattern:
      /\bcannot open (?:compressed )?file '(?<path>[^']+)'(?:: |, probable reason ')No such file or directory|cannot change working directory/,
    summary: ({ path }) => `${path ?? 'The folder given to `setwd`'} does not exist.`,
    caveat: 'For a file being written, it is the folder that is missing.',
    advice: FIND_PATH,
    source: 'R',
    matches: ["  cannot open compressed file 'fit.rds', probable reason 'No such file or directory'"],
  },
  {
    id: 'r/cannot-open',
    role: 'follow',
    cues: ['cannot open the connection'],
    pattern: /cannot open the connection(?! to)/,
    summary: 'R could not open a file.',
    fetch: { what: "The warning that gives the file's name and the reason: rerun with `options(warn = 1)`." },
    source: 'R',
    matches: ['Error in file(file, "rt") : cannot open the connection'],
  },
  {
    id: 'r/bad-input',
    role: 'start',
    category: 'input-data',
    cues: [
      'no lines available',
      'did not have',
      'more columns than',
      "duplicate 'row",
      'unknown input format',
      'bad restore file',
      'readrds',
    ],
    pattern:
      /no lines available in input|line \d+ did not have \d+ elements|more columns than column names|duplicate 'row\.names' are not allowed|unknown input format|bad restore file magic|readRDS\(.{0,200}?error reading from connection/,
    summary: 'R could not read the contents of a file.',
    caveat: INPUT_CAVEAT,
    advice: CHECK_INPUT,
    source: 'R',
    matches: ['Error in scan(file = file, what = what) : line 12 did not have 9 elements'],
  },
  {
    id: 'r/worker-died',
    role: 'start',
    category: 'killed',
    force: 'symptom',
    cues: ['did not deliver', 'unserialize(', 'serialize(data', 'failed to retrieve the'],
    pattern:
      /did not deliver (?:a )?results?|unserialize\((?:node\$con|socklist\S+)\) ?:|serialize\(data, node\$con.{0,20}\) ?:|Failed to retrieve the (?:value|result) of Multi\w+Future/,
    summary: 'An R worker process died without returning its result.',
    caveat: 'R cannot tell a kill for memory from a crash in native code.',
    advice: {
      kind: 'check',
      action:
        "Repeat it with fewer workers, since each holds its own copy of the data, and compare the job's peak memory with its limit.",
      expect: 'Success with fewer workers means memory. If one worker dies too, it is a crash.',
    },
    source: 'parallel, future',
    matches: ['  scheduled cores 2, 5, 9 did not deliver results, all values of the jobs will be affected'],
  },
  {
    id: 'r/future-globals',
    role: 'start',
    category: 'config',
    cues: ['future.globals'],
    pattern: /exceeds the maximum allowed size.{0,60}?future\.globals\.maxSize/,
    summary: 'The data sent to parallel workers is larger than `future.globals.maxSize`.',
    caveat: 'Each worker needs memory for its own copy.',
    advice: {
      kind: 'fix',
      action: 'Raise `options(future.globals.maxSize)` above the size in the message, or use `plan("sequential")`.',
      expect: 'The workers start.',
    },
    source: 'future',
    matches: ["This exceeds the maximum allowed size of 500.00 MiB (option 'future.globals.maxSize')."],
  },
  {
    id: 'r/chains-lost',
    role: 'follow',
    cues: ['no chains finished', 'finished unexpectedly'],
    pattern: /No chains finished successfully|[Cc]hains? (?:\d+ )?finished unexpectedly/,
    summary: "The sampler's chains ended without a result.",
    fetch: { what: "The chains' own output (`$output()`), and the job's peak memory" },
    source: 'cmdstanr',
    matches: ['Warning: Chain 2 finished unexpectedly!'],
  },
  {
    id: 'r/halted',
    role: 'follow',
    cues: ['execution halted'],
    pattern: /^Execution halted$/,
    summary: 'R stopped at an error.',
    fetch: { what: "R's error output, or the .Rout file that `R CMD BATCH` writes.", files: ['*.Rout'] },
    source: 'R',
    matches: ['Execution halted'],
  },
];
