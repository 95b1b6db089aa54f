import { describe, expect, test } from 'vitest';
import { buildWorkflow, ENDINGS } from '../support/workflows.mjs';
import { missingText, openStandIn } from './support.js';

const retried = (ending, attempt = 1) => ({ ...ending, attempt, executionStatus: 'RetryableFailure' });
const KILLED = ENDINGS.exit(137, '/mnt/disks/cromwell_root/script: line 26:    17 Killed                  run-tool\n');
const QUOTA =
  "Batch Error: code - CODE_GCE_QUOTA_EXCEEDED, latest message example: Quota 'CPUS' exceeded.  Limit: 24.0 in region us-central1.";
const RAN = 'Job state is set from SCHEDULED to RUNNING for job j.';
const EMPTY_INPUT =
  'Traceback (most recent call last):\n  File "mean.py", line 3, in <module>\nZeroDivisionError: division by zero\n';

describe("the fix uses the task's own values", () => {
  const pull = (text, docker) => ({
    ...ENDINGS.stopped([`docker: Error response from daemon: ${text}`]),
    runtime: { docker },
  });
  test.each([
    ['host-oom', KILLED, 'change `memory: "4 GB"` to `memory: "8 GB"`'],
    [
      'host-oom',
      { ...ENDINGS.heap(), commandLine: 'java -Xmx512m -jar a.jar' },
      'change `-Xmx512m` to `-Xmx3200m`. More memory will not help',
    ],
    [
      'host-oom',
      { ...ENDINGS.heap(), commandLine: 'java -Xmx3g -jar a.jar' },
      '`memory: "8 GB"` and change `-Xmx3g` to `-Xmx6g`',
    ],
    ['host-oom', { ...KILLED, commandLine: 'java -Xmx4g -jar a.jar' }, '`-Xmx4g` lets the JVM outgrow 4G'],
    ['disk-full', ENDINGS.diskFull(), 'change `disks: "local-disk 100 HDD"` to `disks: "local-disk 200 HDD"`'],
    [
      'disk-full',
      pull('failed to register layer: write /usr/lib/a.so: no space left on device', 'big:1'),
      '`bootDiskSizeGb: 50`',
    ],
    ['preempted', ENDINGS.preempted(), 'change `preemptible: 2` to `preemptible: 0`'],
    [
      'node-failure',
      {
        says: 'The job was stopped before the command finished. GCP Batch task exited with VMReportingTimeout(50002). ',
      },
      '`maxRetries: 1`',
    ],
    ['image-pull', ENDINGS.noImage(), 'correct `docker: "lab/tools:4.2"`'],
    [
      'image-pull',
      pull('toomanyrequests: You have reached your pull rate limit.', 'ubuntu:22.04'),
      '`docker: "mirror.gcr.io/library/ubuntu:22.04"`',
    ],
    [
      'image-pull',
      pull('Head "https://gcr.io/v2/lab/a/manifests/1": unauthorized: authentication failed.', 'gcr.io/lab/a:1'),
      'the image is private',
    ],
    ['resource-limit', { ...ENDINGS.stopped([], [QUOTA]), runtime: { cpu: '32' } }, 'change `cpu: 32` to `cpu: 24`'],
    ['input-data', ENDINGS.truncated('NA12878'), 'Check the input of NA12878'],
    [
      'missing-file',
      { ...ENDINGS.stopped(["Required file output '/mnt/out.vcf' does not exist."]), returnCode: 0, stderr: '' },
      'output section',
    ],
  ])('%s %#', async (category, ending, advice) => {
    const { diagnosed, targetOf } = await openStandIn();
    const { cause, next } = await diagnosed(targetOf({ Align: ending }));
    expect([cause.category, next.action]).toEqual([category, expect.stringContaining(advice)]);
  });
});

test.each([
  ['a preemption', ENDINGS.preempted(), ['terra', 'terra']],
  ['a failed command', ENDINGS.diskFull(), ['terra', 'terra', 'gcs', 'gcs']],
  ['a kill', KILLED, ['terra', 'terra', 'gcs', 'gcs']],
])('%s is explained with few requests', async (_, ending, services) => {
  const { standIn, diagnosed, targetOf } = await openStandIn();
  await diagnosed(targetOf({ Check: ENDINGS.done(), Align: ending }));
  expect(standIn.requests.map(({ service }) => service)).toEqual(services);
});

test.each([
  [
    'image-pull',
    'PAPI error code 14. Execution failed: pulling image: docker pull: running ["docker" "pull" "a"]: exit status 1',
  ],
  ['unknown', 'PAPI error code 10. The assigned worker has failed to complete the operation'],
  [
    'input-data',
    'Job exit code 1. Check STDERR for more information.\n [First 3000 bytes]:gzip: a.fq.gz: unexpected end of file',
  ],
])('with no log, the message alone shows %s', async (category, says) => {
  const { diagnosed, targetOf } = await openStandIn();
  expect((await diagnosed(targetOf({ Align: { says } }))).groups).toMatchObject([{ category, safeToRetry: false }]);
});

test('a quota that only delayed the job is not its cause', async () => {
  const { diagnosed, targetOf } = await openStandIn();
  const { cause, ruledOut } = await diagnosed(targetOf({ Align: ENDINGS.stopped([], [QUOTA, RAN]) }));
  expect([cause.category, ruledOut[0].summary]).toEqual(['unknown', expect.stringContaining('only delayed')]);
});

test('a preemption that was retried is context', async () => {
  const { diagnosed, targetOf } = await openStandIn();
  const failed = await diagnosed(
    targetOf({ Align: [{ ...ENDINGS.diskFull(), attempt: 2 }, retried(ENDINGS.preempted())] }),
  );
  expect(failed.cause).toMatchObject({ category: 'disk-full', unit: 'Align, attempt 2' });
  expect(failed.ruledOut[0].summary).toBe('Attempt 1 was retried (preempted)');
  const passed = await diagnosed(
    targetOf({ Align: [retried(ENDINGS.preempted()), { ...ENDINGS.done(), attempt: 2 }] }),
  );
  expect(passed).toMatchObject({
    outcome: 'succeeded',
    cause: null,
    ruledOut: [{ summary: 'Align was preempted, then passed on attempt 2' }],
  });
});

test('a preemption after a real fault is not safe to resubmit', async () => {
  const { diagnosed, targetOf } = await openStandIn();
  const { groups, otherFaults, next } = await diagnosed(
    targetOf({ Align: [retried(ENDINGS.diskFull()), { ...ENDINGS.preempted(), attempt: 2 }] }),
  );
  expect(groups).toMatchObject([{ category: 'preempted', safeToRetry: false }]);
  expect(otherFaults[0].summary).toContain('disk full');
  expect(next.action).toContain('local-disk 200 HDD');
});

test('walks only the failed subworkflows, and waits for Terra to learn of them', async () => {
  const { standIn, diagnosed, targetOf, asked } = await openStandIn();
  const inner = [ENDINGS.done(), ENDINGS.diskFull()].map((ending) =>
    buildWorkflow(standIn, { Sort: ending }, { name: 'Inner' }),
  );
  const late = [{ status: 404 }];
  standIn.intercept = ({ path }) => path.endsWith(inner[1].id) && late.pop();
  const { cause } = await diagnosed(
    targetOf({ Each: inner.map((subWorkflowMetadata, shardIndex) => ({ subWorkflowMetadata, shardIndex })) }),
  );
  expect(cause).toMatchObject({ category: 'disk-full', unit: 'Sort shard 1' });
  expect(
    asked('terra').filter(({ path, query }) => path.endsWith(inner[0].id) || query.has('expandSubWorkflows')),
  ).toEqual([]);
});

describe('a call marked Done', () => {
  const chain = async (hidden, error) => {
    const { standIn, diagnosed, submit } = await openStandIn();
    const metadata = buildWorkflow(standIn, {
      Extract: ENDINGS.done(hidden),
      Filter: ENDINGS.done(),
      Mean: ENDINGS.exit(1, error),
    });
    const [[extract], [filter], [mean]] = Object.values(metadata.calls);
    extract.commandLine = 'samtools depth a.bam | sort > depth.tsv';
    filter.inputs = { table: `${extract.callRoot}/depth.tsv` };
    mean.inputs = { table: `${filter.callRoot}/kept.tsv` };
    return diagnosed(submit(metadata));
  };
  const HIDDEN = 'script: line 24: samtools: command not found\n';

  test('is the cause when it hid a fault, two calls back', async () => {
    const { cause, fallout, next } = await chain(HIDDEN, EMPTY_INPUT);
    expect(cause).toMatchObject({ category: 'environment', unit: 'Extract' });
    expect(fallout[0].evidence.text).toContain('ZeroDivisionError');
    expect(next.action).toContain('pipefail');
  });

  test.each([
    ['only warned', '[W::hts_idx_load3] The index file is older than the data file: a.bai\n', EMPTY_INPUT],
    ['cannot explain the failure', HIDDEN, EMPTY_INPUT.replace(/Zero.*/, "NameError: name 'mean' is not defined")],
  ])('is not the cause when it %s', async (_, hidden, error) => {
    expect((await chain(hidden, error)).cause.unit).toBe('Mean');
  });
});

test('a cap reads from every task, and says how many it left', async () => {
  const { diagnosed, targetOf } = await openStandIn();
  const wide = Array.from({ length: 9 }, (_, shardIndex) => ({ ...ENDINGS.diskFull(), shardIndex }));
  const found = await diagnosed(targetOf({ Sort: wide, Mark: ENDINGS.heap() }), { maxFailures: 4 });
  expect(found.groups.map(({ category, count }) => [category, count])).toEqual([
    ['disk-full', 3],
    ['host-oom', 1],
  ]);
  expect(missingText(found)).toContain('6 failed shards were left unread');
});

test.each([
  ['failed', 'disk-full', ENDINGS.diskFull()],
  ['running', undefined, { executionStatus: 'Running' }],
  ['pending', 'resource-limit', { executionStatus: 'Running', backendStatus: 'AwaitingCloudQuota' }],
])('a running workflow can be %s', async (outcome, category, ending) => {
  const { diagnosed, targetOf } = await openStandIn();
  const found = await diagnosed(targetOf({ Sort: ending }, { status: 'Running' }));
  expect([found.outcome, found.cause?.category]).toEqual([outcome, category]);
});

test('Terra can fail a workflow that Cromwell ran well', async () => {
  const { standIn, diagnosed, submit } = await openStandIn();
  const messages = [
    "Cannot save outputs to entity because workflow's attribute count of 12000 exceeds Terra maximum of 10000.",
  ];
  const found = await diagnosed(
    submit(buildWorkflow(standIn, { Sort: ENDINGS.done() }), { status: 'Failed', messages }),
  );
  expect(found).toMatchObject({ outcome: 'failed', cause: { category: 'resource-limit' } });
});
