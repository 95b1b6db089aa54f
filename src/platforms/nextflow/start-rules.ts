import type { Rule } from '../../model/rule.js';
import { FIND_PATH } from '../../rules/families/system/advice.js';
import { firstOf } from '../../rules/families/system/patterns.js';

const SCRIPT_FIXES: [said: RegExp, fix: string][] = [
  [/declares/, 'Call the process with one channel for each line of its `input:` block.'],
  [
    /^Not a valid path/,
    'Give that `path` input files only: drop names and ids from its channel with `map`, or wrap a string in `file()`.',
  ],
  [/outside the scope/, 'Declare the output by a relative path, and copy it to its place with `publishDir`.'],
  [
    /^No such variable/,
    "Define that variable, or declare it under the process's `input:`; put a backslash before its `$` if it is the shell's. If the pipeline is not yours, set NXF_VER to the version that it was written for.",
  ],
  [/collision/, 'Give the input files different names, or stage them apart with `stageAs: "?/*"`.'],
  [/already used/, 'Include the process again under another name, with `include { A as B }`.'],
];

/** What Nextflow says as it reads a workflow and plans its work. */
export const startRules: Rule[] = [
  {
    id: 'nextflow/started',
    role: 'noise',
    cues: ['n e x t f l o w', 'nextflow.cli.launcher - $>'],
    pattern: /N E X T F L O W|\$> \S*nextflow /,
    summary: 'Nextflow has started.',
    source: 'Nextflow',
    matches: ['N E X T F L O W  ~  version 24.10.4'],
  },
  {
    id: 'nextflow/bad-parameters',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['validation of pipeline param', 'invalid input values have been', 'unknown configuration profile'],
    pattern:
      /Validation of pipeline parameters failed|The following invalid input values have been detected|Unknown configuration profile(?:: '(?<profile>[^']+)')?/,
    summary: ({ profile }) =>
      profile
        ? `No configuration defines the profile ${profile}.`
        : "Nextflow refused the pipeline's parameters or configuration.",
    caveat: 'They may be right for another release of the pipeline or of Nextflow.',
    advice: {
      kind: 'fix',
      action: ({ profile }) =>
        profile
          ? `Correct ${profile} after -profile, or add the file that defines it with -c.`
          : 'Correct the parameter or sample sheet row that it names.',
      expect: 'The same command with -preview passes.',
    },
    source: 'Nextflow, nf-schema',
    matches: ['ERROR ~ Validation of pipeline parameters failed!', "Unknown configuration profile: 'cluster'"],
  },
  {
    id: 'nextflow/bad-config',
    role: 'start',
    category: 'config',
    layer: 'config',
    cues: ['unable to parse config file', 'config parsing failed', 'unknown config attribute'],
    pattern: /Unable to parse config file(?:: '(?<path>[^']+)')?|Config parsing failed|Unknown config attribute `/,
    summary: 'Nextflow could not read its configuration.',
    caveat: 'The slip may be in a file that this one includes.',
    advice: {
      kind: 'fix',
      action: ({ path = 'nextflow.config' }) =>
        `In ${path}, or a file that it includes, correct the setting or selector that the message names.`,
      expect: '`nextflow config` prints the settings.',
    },
    source: 'Nextflow',
    matches: ["ERROR ~ Unable to parse config file: '/proj/nextflow.config'"],
  },
  {
    id: 'nextflow/old-syntax',
    role: 'start',
    category: 'config',
    layer: 'user-code',
    cues: ['when using dsl 2', 'dsl1 is no longer'],
    pattern: /should not be provided when using DSL 2|Nextflow DSL1 is no longer supported/,
    summary: "The script is written in Nextflow's old syntax, DSL1.",
    caveat: 'Only part of it may be, if it is being converted.',
    advice: {
      kind: 'fix',
      action:
        'Drop `from` and `into`, and connect the processes in a `workflow` block. Or run it as it is, with NXF_VER=22.10.8 and -dsl1.',
      expect: 'Nextflow starts its tasks.',
    },
    source: 'Nextflow',
    matches: ['Process clause `into` should not be provided when using DSL 2'],
  },
  {
    id: 'nextflow/bad-sample-sheet',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: ['please check samplesheet', 'please check input samplesheet'],
    pattern: /Please check (?:input )?samplesheet(?: header)? -> (?<problem>.{1,200})/,
    summary: ({ problem }) => `The pipeline refused the sample sheet: ${problem}`,
    caveat: 'The columns differ between releases of a pipeline.',
    advice: {
      kind: 'fix',
      action: 'Correct that row or column of the sample sheet.',
      expect: "The sheet passes the pipeline's check.",
    },
    source: 'nf-core pipelines',
    matches: ['ERROR: Please check samplesheet -> Invalid number of columns (minimum = 3)!'],
  },
  {
    id: 'nextflow/script-error',
    role: 'start',
    category: 'config',
    layer: 'user-code',
    cues: [
      'on null object',
      'compilation error',
      'script compilation failed',
      'no such variable: ',
      'input file name collision',
      'has been already used',
      'not a valid path value',
      'outside the scope',
      'input channel',
    ],
    pattern:
      /(?<said>(?:Script|Module) compilation (?:error|failed)|No such variable: \w+|(?:Process `[^`]+` )?input file name collision|Process '\w+' has been already used|Not a valid path value(?:: '[^']{1,200}')?|(?:File `[^`]+` is )?outside the scope of the process work directory|(?:Process `[^`]+` )?declares \d+ input channels? but \d+ (?:was|were) specified|Cannot (?:invoke method \w+\(\)|get property \S+) on null object)/,
    summary: ({ said }) => `Nextflow stopped at the pipeline's script: ${said}.`,
    caveat: 'A script written for an older Nextflow can fail this way on a newer one.',
    advice: {
      kind: 'fix',
      action: ({ said = '' }) =>
        SCRIPT_FIXES.find(([form]) => form.test(said))?.[1] ??
        'Correct the line that the message names. If the pipeline is not yours, set NXF_VER to the version that it was written for.',
      expect: 'The same command with -stub-run passes.',
    },
    source: 'Nextflow',
    matches: [
      'ERROR ~ No such variable: reads_ch',
      'Process `MULTIQC` input file name collision -- There are multiple input files for each of the following file names: a.zip',
    ],
  },
  {
    id: 'nextflow/no-input',
    role: 'start',
    category: 'missing-file',
    cues: ['no files match pattern', "can't stage file"],
    pattern: firstOf(
      /No files match pattern `[^`]+` at path: (?<path>\S+)/,
      /Can't stage file (?<path>\S+) -- file does not exist/,
    ),
    summary: ({ path }) => `Nextflow found no input at ${path}.`,
    caveat: 'An unquoted glob is expanded by the shell before Nextflow sees it.',
    advice: FIND_PATH,
    source: 'Nextflow',
    matches: ['ERROR ~ No files match pattern `*_{1,2}.fq.gz` at path: /data/reads/'],
  },
  {
    id: 'nextflow/no-pipeline',
    role: 'start',
    category: 'missing-file',
    force: 'fatal',
    cues: ['cannot find script file', 'not a valid project name', 'make sure exists a'],
    pattern: firstOf(
      /(?:Cannot find script file|Not a valid project name): (?<path>\S+)/,
      /Cannot find `(?<path>[^`]+)` -- Make sure exists a \w+ repository/,
    ),
    summary: ({ path }) => `Nextflow found no pipeline at ${path}.`,
    caveat: 'A private repository looks the same as one that does not exist.',
    advice: {
      kind: 'fix',
      action: "Give the script's path from the folder that Nextflow is started in, or a repository's full name.",
      expect: 'Nextflow prints "Launching".',
    },
    source: 'Nextflow',
    matches: ['Cannot find script file: main.nf'],
  },
  {
    id: 'nextflow/session-locked',
    role: 'start',
    category: 'config',
    cues: ['acquire lock on session', "can't open cache db"],
    pattern: /Unable to acquire lock on session with ID|Can't open cache DB/,
    summary: 'Nextflow could not lock its cache.',
    caveat: 'Some shared file systems do not support the lock at all.',
    advice: {
      kind: 'check',
      action:
        'Check that no other run is using this launch folder. If none is, set NXF_CACHE_DIR to a file system with locks.',
      expect: 'An earlier Nextflow process is still alive, or the run starts from the new folder.',
    },
    source: 'Nextflow',
    matches: ['ERROR ~ Unable to acquire lock on session with ID 5d1e'],
  },
  {
    id: 'nextflow/wrong-version',
    role: 'start',
    category: 'environment',
    cues: ['workflow required version'],
    pattern: /Nextflow version (?<have>\S+) does not match workflow required version: (?<need>\S+)/,
    summary: ({ have, need }) => `The pipeline needs Nextflow ${need}, and this is ${have}.`,
    caveat: 'Unless the pipeline insists, Nextflow only warns and carries on.',
    advice: {
      kind: 'fix',
      action: 'Set NXF_VER to a version in that range.',
      expect: 'The warning is gone, and the pipeline starts.',
    },
    source: 'Nextflow',
    matches: ['Nextflow version 22.10.1 does not match workflow required version: >=23.04.0'],
  },
];
