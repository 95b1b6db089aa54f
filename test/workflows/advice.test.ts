import { describe, expect, test } from 'vitest';
import * as nf from './nextflow-logs.mjs';
import { factOf, groupsOf, reportOn } from './support.js';

const UNEXPANDED = `.command.run: line 297: \${params.db}:/db: bad substitution`;

const failed = (name, options) => nf.ran(name, options.code ?? 1) + nf.logged(nf.taskReport(name, options));
const reportOfLog = (log, files = {}) => reportOn({ '.nextflow.log': nf.opening() + log, ...files });
const reportOfTask = (options, files) => reportOfLog(failed('ALIGN (s1)', options), files);

describe("a Nextflow task's step", () => {
  test.each([
    [UNEXPANDED, /^Find \$\{params\.db\} among the container options/],
    [".command.run: line 12: syntax error near unexpected token `)'", /pastes into \.command\.run/],
    ['.command.sh: line 2: unexpected EOF while looking for matching `"\'', /^Correct the `script:` of process ALIGN/],
    ['.command.run: line 299: docker: command not found', /^Load or install docker on the machines/],
    ["env: 'singularity': No such file or directory", /^Load or install singularity on the machines/],
    ['/bin/bash: .command.sh: No such file or directory', /see the work folder/],
    ["touch: cannot touch '.command.trace': Permission denied", /write in the work folder/],
    ['cat: ref.fa: No such file or directory', /Declare ref\.fa as a `path` input of process ALIGN/],
    ['cat: /data/ref.fa: No such file or directory', /^Check that \/data\/ref\.fa/],
    ["touch: cannot create regular file 'out/a.txt': No such file or directory", /^Create the folder/],
    ['Usage: align [options] <reads>', /^Compare the command in the `script:` of process ALIGN/],
    ['align: error: unrecognized arguments: --fast', /comes from the `script:` of process ALIGN/],
  ])('after %s', async (line, action) => {
    expect((await reportOfTask({ stderr: [line] })).next.action).toMatch(action);
  });
});

describe("a task's script", () => {
  const REFUSED = ['align: error: unrecognized arguments: --fast'];
  test.each([
    ['mkdir out\nsort a \\\n    --fast\ngzip out/a', REFUSED, 'sort a --fast'],
    ['mkdir out\nalign reads.fq', ['Usage: align [options] <reads>'], 'align reads.fq'],
    ['sort a\ncat <<-END_VERSIONS > versions.yml\nsort: 9\nEND_VERSIONS', [], 'sort a'],
    ['mkdir out\nalign reads.fq', [], undefined],
    ['a --fast\nb --fast', REFUSED, undefined],
  ])('%j shows the command that failed only if it can be told', async (script, stderr, command) => {
    expect(factOf((await reportOfTask({ script, stderr })).groups[0], 'Command')).toBe(command);
  });

  test.each([
    ['align reads.fq 2> s1.log', 'disk-full'],
    ['align reads.fq 2>> s1.log', 'unknown'],
  ])('%s leads to %s', async (script, category) => {
    const files = { [`work/${nf.folderOf('ALIGN (s1)')}/s1.log`]: 'align: write error: No space left on device\n' };
    expect((await reportOfTask({ script }, files)).cause.category).toBe(category);
  });

  test('a lone warning on stderr is quoted as its last words', async () => {
    const { lastWords } = await reportOfTask({ stderr: ['Warning: nothing was asked for.'] });
    expect(lastWords.at(-1).text).toBe('Warning: nothing was asked for.');
  });
});

describe('tasks whose output is not here', () => {
  const REFUSED = { code: 2, stderr: ['align: error: unrecognized arguments: --fast'] };

  test('join the task of their process that exited alike, and the report says so', async () => {
    const report = await reportOfLog(
      nf.ran('A (s2)', 2) + nf.ran('A (s3)', 1) + nf.ran('B (s4)', 2) + failed('A (s1)', REFUSED),
    );
    expect(groupsOf(report)).toEqual([
      ['A', 'config', ['s1', 's2']],
      ['A', 'unknown', ['s3']],
      ['B', 'unknown', ['s4']],
    ]);
    expect(factOf(report.groups[0], 'Includes')).toBe(
      '1 whose output is not here, but which also exited with status 2.',
    );
  });

  test("join any process's, if it died in the wrapper that all share", async () => {
    const stderr = [UNEXPANDED];
    const report = await reportOfLog(nf.ran('B (s2)', 1) + failed('A (s1)', { stderr }));
    expect(groupsOf(report)).toEqual([[null, 'application', ['s1', 's2']]]);
  });
});

test.each([
  ['@unknown\njava.nio.charset.MalformedInputException: Input length = 1', 'input-data', /UTF-8/],
  [
    'Premature EOF\njava.io.IOException: Premature EOF\n\tat nextflow.k8s.K8sDriverLauncher.printK8sPodOutput(K8sDriverLauncher.groovy:261)',
    'network',
    /kubectl get pods/,
  ],
  [
    '@unknown\njava.lang.IllegalStateException: Unable to lookup Kubernetes cluster configuration',
    'config',
    /KUBECONFIG/,
  ],
  [
    "Unable to parse config file: '/p/a.config'\n\n  No signature of method: withLabel()",
    'config',
    /^In \/p\/a\.config/,
  ],
  [
    "Script compilation error\n- file : /p/main.nf\n- cause: Unexpected input: '{' @ line 3, column 9.",
    'config',
    /inside the block that opens at line 3/,
  ],
  ["Unknown configuration profile: 'gpu'", 'config', /^Correct gpu after -profile/],
  ['Process clause `into` should not be provided when using DSL 2', 'config', /`workflow` block/],
])("Nextflow's own %j", async (message, category, action) => {
  const { cause, next } = await reportOfLog(nf.launcher('ERROR', message));
  expect([cause.category, next.action]).toEqual([category, expect.stringMatching(action)]);
});
