import { describe, expect, test } from 'vitest';
import { buildWorkflow, ENDINGS } from '../support/workflows.mjs';
import { openStandIn } from './support.js';

const shards = (...endings) => endings.map((ending, shardIndex) => ({ shardIndex, ...ending }));
const samples = ({ groups }) => groups.map(({ members }) => members.map(({ sample }) => sample));

test('tasks with no known error are grouped by their status and last words, and named by their inputs', async () => {
  const { standIn, diagnosed } = await openStandIn();
  const endings = [
    ENDINGS.exit(3, 'FREEMIX 0.21 is above 0.05\n'),
    ENDINGS.exit(3, 'FREEMIX 0.33 is above 0.05\n'),
    ENDINGS.exit(3, 'Sample sex is female but 41% of reads map to chrY\n'),
    ENDINGS.exit(1, 'FREEMIX 0.40 is above 0.05\n'),
  ].map((ending, at) => ({ ...ending, inputs: { s: 'abcd'[at] } }));
  const metadata = buildWorkflow(standIn, { Check: shards(...endings) });
  const { target } = standIn.addSubmission([{ metadata }]);
  const report = await diagnosed(`${target}/${metadata.id}`);
  expect(samples(report)).toEqual([['a', 'b'], ['c'], ['d']]);
  expect(report.groups[1].evidence[0].text).toContain('chrY');
});

describe('what the failed members share', () => {
  const given = (reference, sample) => ({ inputs: { reference, bam: `gs://cohort/${sample}.bam` } });
  const failed = (sample, reference = 'hg19.fa') => ({ ...ENDINGS.exit(3, ''), ...given(reference, sample) });
  const passed = (sample) => ({ ...ENDINGS.done(), ...given('hg38.fa', sample) });
  const traits = ({ groups }) =>
    groups[0].facts.filter(({ value }) => value.includes('unlike')).map(({ value }) => value);

  test('is told for shards, unless a passing one has it too', async () => {
    const { diagnosed, targetOf } = await openStandIn();
    expect(traits(await diagnosed(targetOf({ Align: shards(failed('a'), failed('b'), passed('c')) })))).toEqual([
      'reference="hg19.fa" (not reference="hg38.fa"), unlike the 1 compared that passed',
    ]);
    const alike = shards(failed('a', 'hg38.fa'), passed('b'), passed('c'));
    expect(traits(await diagnosed(targetOf({ Align: alike })))).toEqual([]);
  });

  test('is told for workflows from a few that passed, with secrets masked', async () => {
    const { standIn, diagnosed, asked } = await openStandIn();
    const row = (ending, db_password) => ({
      metadata: buildWorkflow(standIn, { Align: ending }, { inputs: { db_password } }),
    });
    const old = (sample) => row({ ...failed(sample, 'hg38.fa'), runtime: { docker: 'lab/tools:1' } }, 'hunter2');
    const good = Array.from({ length: 40 }, (_, at) => row(passed(`S${at}`), 'hunter3'));
    const [fact] = traits(await diagnosed(standIn.addSubmission([old('a'), old('b'), ...good]).target));
    expect(fact).toContain('docker="lab/tools:1"');
    expect(fact).not.toContain('hunter');
    expect(asked('terra')).toHaveLength(1 + 2 + 5);
  });
});

test.each([
  ['disk-full', ENDINGS.exit(1, ''), 40, 100],
  ['host-oom', ENDINGS.exit(137, ''), 97, 20],
  ['host-oom', { says: 'GCP Batch task exited with VMReportingTimeout(50002). ' }, 99, 20],
  ['unknown', ENDINGS.exit(1, ''), 97, 20],
  ['input-data', ENDINGS.truncated('NA12878'), 97, 99],
])('with a monitoring log, %s %#', async (category, ending, memory, disk) => {
  const { standIn, diagnosed, targetOf } = await openStandIn();
  const reading = (used, filled) =>
    `[Mon Jan 5 10:00:00 UTC 2026]\n* CPU usage: 100%\n* Memory usage: 3.9 GiB ${used}%\n* Disk usage: ${filled}%\n`;
  standIn.objects.set('gs://logs/monitoring.log', reading(99, 99) + reading(memory, disk));
  const { cause } = await diagnosed(targetOf({ Align: { ...ending, monitoringLog: 'gs://logs/monitoring.log' } }));
  expect(cause.category).toBe(category);
  if (/disk|oom/.test(category))
    expect(cause).toMatchObject({ confidence: 'possible', summary: expect.stringContaining('% full') });
});

test.each([
  ['missing-file', 'gzip: a.fq.gz: No such file or directory\n'],
  ['config', 'counting\n'],
])("an output that cannot be read is explained by the command's error, if it has one: %s", async (category, stderr) => {
  const { diagnosed, targetOf } = await openStandIn();
  const failures = [
    { message: `Bad output 'Count.n': Failed to read_int("stdout") (reason 1 of 1): For input string: "NA"` },
  ];
  const { cause, next } = await diagnosed(
    targetOf({ Count: { failures, stderr, returnCode: 0, commandLine: 'zcat a.fq.gz | wc -l' } }),
  );
  expect([cause.category, next.action.includes('pipefail')]).toEqual([category, category !== 'config']);
});

test.each([
  ['Unexpected input provided: W.nmae (expected inputs: [W.name, W.depth])', {}, 'rename W.nmae to W.name'],
  ["Required workflow input 'W.reference' not specified", { 'W.referense': 'secret-value' }, 'They have W.referense'],
  ["Required workflow input 'W.fastq_2' not specified", { 'W.fastq_1': 'a', 'W.depth': 3 }, /inputs\.$/],
])('%s', async (message, inputs, advice) => {
  const { standIn, diagnosed, targetOf } = await openStandIn();
  const fields = { status: 'Failed', failures: [{ message }], submittedFiles: { inputs: JSON.stringify(inputs) } };
  const target = targetOf({}, fields);
  standIn.intercept = ({ path }) => path.includes('/workflows/') && { body: [...standIn.workflows.values()][0] };
  expect((await diagnosed(target)).next.action).toMatch(advice);
});

describe('a submission whose calls have no VM', () => {
  const QUOTA =
    "Batch Error: code - CODE_GCE_QUOTA_EXCEEDED, latest message example: Quota 'CPUS' exceeded.  Limit: 24.0 in region us-central1.";
  const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
  test.each([
    [600, QUOTA, 'pending', /CPUS quota of 24/],
    [
      600,
      'Batch Error: code - CODE_GCE_ZONE_RESOURCE_POOL_EXHAUSTED, description - error count is 3',
      'pending',
      /zone/,
    ],
    [600, 'Job state is set from QUEUED to SCHEDULED for job j.', 'running', /^$/],
    [5, QUOTA, 'running', /^$/],
  ])('after %i minutes %#', async (minutes, event, outcome, why) => {
    const { standIn, diagnosed } = await openStandIn();
    const call = { executionStatus: 'Running', backendStatus: 'Initializing', start: ago(minutes), events: [event] };
    const metadata = buildWorkflow(standIn, { Align: call }, { status: 'Running' });
    for (const { job } of standIn.jobs.values()) job.status.state = 'SCHEDULED';
    const { target } = standIn.addSubmission([{ metadata }], { status: 'Submitted', submissionDate: ago(minutes) });
    for (const each of [target, `${target}/${metadata.id}`]) {
      const report = await diagnosed(each);
      expect([report.outcome, report.cause?.summary ?? '']).toEqual([outcome, expect.stringMatching(why)]);
    }
  });
});
