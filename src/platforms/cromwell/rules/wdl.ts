import type { Advice, Rule } from '../../../model/rule.js';
import { MORE_MEMORY } from '../../../rules/families/system/advice.js';
import { firstOf } from '../../../rules/families/system/patterns.js';

const MEND_WDL: Advice = {
  kind: 'fix',
  action: 'Correct the WDL where the message points, and check it with `womtool validate` before you submit again.',
  expect: 'womtool prints "Success!".',
};

/** Left to the rule for the reason that the message goes on to quote. */
const NO_DEEPER_REASON =
  '(?!.*(?:FileNotFound|NoSuchFile|[Ff]ile not found|No such file|Permission denied|AccessDenied|Forbidden|does not have s(?:torage|erviceusage)|Bad array access glob|requester pays|No space left|Could not access object|Could not read from|Could not build the path))';

/** Faults in a workflow's definition, inputs and outputs, as Cromwell and Terra report them. */
export const wdlRules: Rule[] = [
  {
    id: 'wdl/invalid',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'user-code',
    cues: [
      'failed to process',
      'failed to import',
      'failed to resolve',
      'unexpected symbol',
      'unrecognized token',
      'finished parsing',
      'no more tokens',
    ],
    pattern:
      /Failed to process (?:workflow|task|struct) definition '.*|Failed to (?:import|resolve) '.*(?:\(reason \d|using resolver).*|Unexpected symbol \(line \d+, col \d+\).*|Unrecognized token on line \d+, column \d+|Finished parsing without consuming all tokens|ERROR: No more tokens/,
    summary: 'The WDL is not valid, so nothing ran.',
    caveat: 'Cromwell stops at the first mistake; there may be more.',
    advice: MEND_WDL,
    source: 'Cromwell, womtool',
    matches: [
      "Failed to process workflow definition 'Qc' (reason 1 of 1): Cannot lookup value 'Stat.report', it is never declared.",
      "Failed to import 'tasks.wdl' (reason 1 of 2): Failed to resolve 'tasks.wdl' using resolver: 'http importer' (reason 1 of 1): File not found",
      "ERROR: Unexpected symbol (line 12, col 5) when parsing '_gen10'.",
    ],
  },
  {
    id: 'wdl/input-not-given',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'config',
    cues: ['required workflow input', 'unexpected input provided'],
    pattern: firstOf(
      /Required workflow input '(?<name>[^']+)' not specified/,
      /Unexpected input provided: (?<extra>[\w.]+)/,
    ),
    summary: ({ name, extra }) =>
      name ? `The required input ${name} has no value.` : `The workflow has no input ${extra}.`,
    caveat: 'The input may be there under a misspelt name.',
    advice: {
      kind: 'fix',
      action: ({ name, extra }) =>
        name
          ? `Give ${name} a value in the workflow's inputs.`
          : `Correct or remove ${extra} in the workflow's inputs.`,
      expect: 'The workflow starts its first call.',
    },
    source: 'Cromwell',
    matches: ["Required workflow input 'Hello.name' not specified", 'Unexpected input provided: Hello.nmae'],
  },
  {
    id: 'wdl/expression',
    role: 'start',
    category: 'config',
    force: 'symptom',
    cues: ['failed to evaluate', 'bad output', 'no coercion defined'],
    pattern: firstOf(
      new RegExp(
        `^${NO_DEEPER_REASON}.*?(?:Failed to evaluate (?:input |'if_condition' )?|Bad output )'(?<name>[^']+)'`,
      ),
      /No coercion defined from /,
    ),
    summary: ({ name }) => `Cromwell could not work out ${name ?? 'a value of the declared type'}.`,
    caveat: 'The expression may be right, and the value or file that it was given wrong.',
    advice: {
      kind: 'check',
      action: ({ name }) =>
        `Compare the declaration of ${name ?? 'the value'} in the WDL with what the message says it was given.`,
      expect: 'The value is of another type, empty or unset.',
    },
    source: 'Cromwell',
    matches: [
      'Failed to evaluate input \'threads\' (reason 1 of 1): For input string: "four"',
      "Failed to evaluate 'x' (reason 1 of 1): Evaluating a[3] failed: Bad array access a[3]: Array size 1 does not have an index value '3'",
      'Bad output \'Count.n\': Failed to read_int("stdout") (reason 1 of 1): For input string: ""',
    ],
    rejects: ["Failed to evaluate input 'disk' (reason 1 of 1): java.nio.file.NoSuchFileException: gs://b/a.bam"],
  },
  {
    id: 'wdl/runtime-attribute',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'config',
    cues: ['runtime attribute', 'runtime attributes', 'disk strings should'],
    pattern:
      /Runtime attribute validation failed|has an invalid runtime attribute .*|Expecting \w+ runtime attribute .*|Disk strings should be of the format.*/,
    summary: "A value in the task's runtime section is not valid.",
    caveat: 'The value may come from an input or an expression.',
    advice: {
      kind: 'fix',
      action:
        'Correct the runtime attribute that the message names, as in memory: "4 GB" or disks: "local-disk 50 HDD".',
      expect: 'The task starts.',
    },
    source: 'Cromwell',
    matches: ['Task Sort has an invalid runtime attribute docker = !! NOT FOUND !!'],
  },
  {
    id: 'cromwell/input-missing',
    role: 'start',
    category: 'missing-file',
    force: 'fatal',
    layer: 'data',
    cues: ['could not localize', 'failed to evaluate'],
    pattern: firstOf(
      /Could not localize (?<path>\S+) -> (?!.*(?:Permission denied|AccessDenied|No space left)).*/,
      /Failed to evaluate .*(?:NoSuchFileException|[Ff]ile not found|FileNotFoundException|Could not read from(?!.*(?:larger than|denied))):? (?<path>(?:gs:\/)?\/[^\s,:]+).*/,
    ),
    summary: ({ path }) => `The input ${path} does not exist.`,
    caveat: 'A file that Cromwell may not see looks the same.',
    advice: {
      kind: 'fix',
      action: ({ path }) => `Correct the path ${path} in the workflow's inputs or data table, or put the file there.`,
      expect: "The task's command starts.",
    },
    source: 'Cromwell',
    matches: [
      "Could not localize /data/S9.bam -> /runs/call-Stat/inputs/27/S9.bam: /data/S9.bam doesn't exist",
      "Failed to evaluate input 'disk' (reason 1 of 1): java.nio.file.NoSuchFileException: gs://b/a.bam",
    ],
  },
  {
    id: 'cromwell/output-missing',
    role: 'start',
    category: 'missing-file',
    force: 'symptom',
    cues: ['could not process output', 'bad output'],
    pattern: firstOf(
      /Could not process output, file not found: (?<path>.+)/,
      /Bad output '.*Bad array access glob\("(?<path>[^"]+)"\).*/,
      /Bad output '.*(?:NoSuchFileException|[Ff]ile not found|FileNotFoundException|Could not read from(?!.*(?:larger than|denied))):? (?<path>(?:gs:\/)?\/[^\s,:]+).*/,
    ),
    summary: ({ path = '' }) =>
      `The command ended without writing its output ${path.slice(path.lastIndexOf('/') + 1)}.`,
    caveat: 'A step of the command may have failed without ending it.',
    advice: {
      kind: 'fix',
      action:
        'Make the name in the output section match the file that the command writes, or declare it optional (File?).',
      expect: "If the names already match, `set -euo pipefail` at the command's top shows which step fails.",
    },
    source: 'Cromwell',
    matches: [
      'java.io.FileNotFoundException: Could not process output, file not found: /runs/call-Sort/execution/out.bam',
      `Bad output 'Call.vcf': Bad array access glob("*.vcf")[0]: Array size 0 does not have an index value '0'`,
    ],
  },
  {
    id: 'cromwell/fail-on-stderr',
    role: 'start',
    category: 'config',
    force: 'symptom',
    layer: 'config',
    cues: ['failonstderr'],
    pattern: /stderr for job \S+ has length \d+ and 'failOnStderr' runtime attribute was true/,
    summary: 'The task failed only because it wrote to stderr while failOnStderr is true.',
    caveat: 'What it wrote may still be a real error.',
    advice: {
      kind: 'fix',
      action: 'Change failOnStderr: true to failOnStderr: false; many tools write their progress to stderr.',
      expect: 'The task passes with the same outputs.',
    },
    source: 'Cromwell',
    matches: ["stderr for job Qc.Index:NA:1 has length 212 and 'failOnStderr' runtime attribute was true."],
  },
  {
    id: 'cromwell/memory-retry',
    role: 'start',
    category: 'host-oom',
    force: 'symptom',
    cues: ['memory-retry-error-keys'],
    pattern: /stderr for job \S+ contained one of the `memory-retry-error-keys.*/,
    summary: "Cromwell found one of its out-of-memory words in the task's stderr.",
    caveat: 'Cromwell looks only for the word, which a healthy line may hold too.',
    advice: MORE_MEMORY,
    source: 'Cromwell',
    matches: [
      'stderr for job `Qc.Mark:NA:1` contained one of the `memory-retry-error-keys: [OutOfMemory,Killed]` specified in the Cromwell config. Job might have run out of memory.',
    ],
  },
  {
    id: 'cromwell/read-limit',
    role: 'start',
    category: 'resource-limit',
    force: 'fatal',
    cues: ['is larger than requested', 'attribute count of', 'exceeded the maximum', 'scatter width'],
    pattern:
      /File \S+ is larger than requested maximum of \d+ Bytes.*|Cannot save outputs to \w+ because workflow's attribute count of \d+ exceeds Terra maximum of \d+|Workflow (?:scatter width|has scatter width|tree exceeded the maximum).*/,
    summary: 'A value is larger than the workflow service accepts.',
    caveat: "The limit is the server's; the task itself may have worked.",
    advice: {
      kind: 'fix',
      action: 'Pass the data as one File instead of as many values, or split the work into smaller workflows.',
      expect: 'The workflow gets past this point.',
    },
    source: 'Cromwell, Terra',
    matches: [
      "Cannot save outputs to entity because workflow's attribute count of 12000 exceeds Terra maximum of 10000.",
    ],
  },
  {
    id: 'terra/input-expression',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'data',
    cues: ['expected single value'],
    pattern:
      /(?:(?<name>[\w.]+)(?::| -) )?Expected single value for workflow input, but evaluated result set (?<how>was empty|had multiple values)/,
    summary: ({ name, how }) =>
      `The data table has ${how === 'was empty' ? 'no value' : 'several values'} for ${name ?? 'an input'}.`,
    caveat: "The column may be filled, and misspelt in the workflow's configuration.",
    advice: {
      kind: 'fix',
      action: ({ name }) => `Give each of these rows one value in the column that ${name ?? 'the input'} reads.`,
      expect: 'Terra launches the workflow.',
    },
    source: 'Terra',
    matches: ['Qc.bam: Expected single value for workflow input, but evaluated result set was empty'],
  },
];
