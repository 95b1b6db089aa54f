import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { firstfault, scratchFolder } from '../support/cli.js';
import { corpusCases } from '../support/corpus.js';
import { NAMESPACE, uuid, WORKSPACE } from '../support/terra-stand-in.mjs';
import { buildWorkflow, ENDINGS, rowOf } from '../support/workflows.mjs';
import { missingText, openStandIn } from './support.js';

const UNRESOLVED = {
  inputName: 'Pipeline.bam',
  error: 'Expected single value for workflow input, but evaluated result set was empty',
};
const tally = ({ groups }) =>
  groups.map(({ category, members }) => [category, members.map(({ sample }) => sample).join()]);

function addMixed(standIn) {
  const inner = buildWorkflow(standIn, { Mark: ENDINGS.heap() }, { name: 'Inner' });
  return standIn.addSubmission([
    ...['alice', 'bob', 'a', 'NA7'].map((sample) => rowOf(standIn, sample, 'View', ENDINGS.truncated(sample))),
    ...['P1', 'P2', 'P3'].map((sample) => rowOf(standIn, sample, 'Align', ENDINGS.preempted())),
    ...['N1', 'N2'].map((sample) => ({ sample, status: 'Failed', inputResolutions: [UNRESOLVED] })),
    rowOf(standIn, 'I1', 'Call', ENDINGS.noImage()),
    rowOf(standIn, 'H1', 'Prepare', { subWorkflowMetadata: inner }),
    { sample: 'OK1', workflowId: uuid(1, 3), status: 'Succeeded' },
  ]);
}

const MIXED = [
  ['input-data', 'alice,bob,a,NA7'],
  ['preempted', 'P1,P2,P3'],
  ['config', 'N1,N2'],
  ['image-pull', 'I1'],
  ['host-oom', 'H1'],
];

test('a pasted link gives the failures by cause, with what is safe and what it cost', async () => {
  const { standIn, report } = await openStandIn({ command: firstfault });
  const found = await report(addMixed(standIn).link);
  expect(found.subject.members).toEqual({ noun: 'workflow', byStatus: { Failed: 11, Succeeded: 1 } });
  expect(tally(found)).toEqual(MIXED);
  expect(found.groups.map((group) => group.safeToRetry)).toEqual([false, true, false, false, false]);
  expect(found.groups[0].facts[0].value).toBe(
    'gs://cohort/alice.bam, gs://cohort/bob.bam, gs://cohort/a.bam, gs://cohort/NA7.bam',
  );
  expect(found.facts).toContainEqual({ label: 'Spent', value: '$0.90 on 9 failed attempts (4h 30m of VM time)' });
});

test("a group's samples print as a set to rerun", async () => {
  const { standIn, run } = await openStandIn();
  const { target } = addMixed(standIn);
  const rows = ['P1', 'P2', 'P3'].map((sample) => `rerun_00000001_2_preempted\t${sample}\n`);
  expect((await run([target, '--samples', '2'])).stdout).toBe(`membership:sample_set_id\tsample\n${rows.join('')}`);
  expect(await run([target, '--samples', '6'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('from 1 to 5'),
  });
  const formula = standIn.addSubmission([rowOf(standIn, '=1+1', 'Align', ENDINGS.preempted())]);
  expect(await run([formula.target, '--samples', '1'])).toMatchObject({ status: 2, stdout: '' });
});

test('a workspace means its latest submission with failures', async () => {
  const { standIn, report } = await openStandIn();
  standIn.addSubmission([rowOf(standIn, 'old', 'Sort', ENDINGS.diskFull())]);
  standIn.addSubmission([rowOf(standIn, 'new', 'Sort', ENDINGS.diskFull())]);
  standIn.addSubmission([{ status: 'Succeeded' }]);
  expect(tally(await report(`terra:${NAMESPACE}/${WORKSPACE}`))).toEqual([['disk-full', 'new']]);
});

test('a workflow with a lasting fault is never in the group that is safe to resubmit', async () => {
  const { standIn, report } = await openStandIn();
  const metadata = buildWorkflow(standIn, {
    Align: ENDINGS.preempted(),
    Sort: ENDINGS.diskFull(),
    Mark: ENDINGS.heap(),
  });
  const found = await report(
    standIn.addSubmission([{ sample: 'X', metadata }, rowOf(standIn, 'P', 'Align', ENDINGS.preempted())]).target,
  );
  expect(tally(found)).toEqual([
    ['disk-full', 'X'],
    ['host-oom', 'X'],
    ['preempted', 'P'],
  ]);
  expect(found.subject.members.byStatus).toEqual({ Failed: 2 });
});

test('archived metadata and a cap are missing evidence, and requests are bounded', async () => {
  const { standIn, report } = await openStandIn({ latencyMs: 20 });
  const archived = { status: 'Failed', metadata: { id: uuid(1, 4), metadataArchiveStatus: 'ArchivedAndDeleted' } };
  const rows = Array.from({ length: 120 }, (_, index) => rowOf(standIn, `S${index}`, 'Sort', ENDINGS.diskFull()));
  const found = await report([standIn.addSubmission([archived, ...rows]).target, '--max-failures', '100']);
  expect(found.groups.map(({ category, count }) => [category, count])).toEqual([
    ['disk-full', 99],
    ['unknown', 1],
  ]);
  expect(missingText(found)).toMatch(/21 failed workflows were left unread[\s\S]*archived/);
  expect(standIn.mostInFlight).toBeLessThanOrEqual(64);
});

test.each([
  [['Succeeded', 'Succeeded'], 'succeeded', undefined],
  [['Succeeded', 'Running'], 'running', undefined],
  [['Queued'], 'pending', undefined],
  [['Succeeded', 'Aborted'], 'failed', 'cancelled'],
])('a submission of %s has %s', async (statuses, outcome, category) => {
  const { standIn, report } = await openStandIn();
  const found = await report(standIn.addSubmission(statuses.map((status) => ({ status }))).target);
  expect([found.outcome, found.cause?.category]).toEqual([outcome, category]);
});

test.each(corpusCases('cromwell').filter(({ name }) => name.includes('/batch-')))(
  '$name is diagnosed over HTTP',
  async ({ folder, expected }) => {
    const { standIn, report, submit } = await openStandIn();
    const [live, saved] = [await report(submit(standIn.addFolder(folder))), await report([folder, '--offline'])];
    expect(expected.category).toContain(live.cause.category);
    expect(live.cause.evidence[0].text).toBe(saved.cause.evidence[0].text);
  },
);

test.each(['submission', 'workflow'])('a collected %s replays offline, without the registry password', async (kind) => {
  const { standIn, run, report } = await openStandIn();
  const { target, submissionId } = addMixed(standIn);
  for (const { job, entries } of standIn.jobs.values()) {
    job.taskGroups = [{ taskSpec: { runnables: [{ container: { password: 'tr0ub4dor' } }] } }];
    entries?.unshift({ textPayload: 'agent: logging in with tr0ub4dor' });
  }
  const named =
    kind === 'submission' ? target : `${target}/${standIn.submissions.get(submissionId).workflows[9].workflowId}`;
  const folder = path.join(scratchFolder(), 'evidence');
  expect((await run(['collect', named, '-o', folder])).stderr).toBe('');
  const gist = (found) => [
    found.subject,
    found.next,
    found.facts,
    tally(found),
    found.groups.map((group) => group.evidence[0].text),
  ];
  expect(gist(await report([folder, '--offline']))).toEqual(gist(await report(named)));
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const everything = files.map((file) => fs.readFileSync(path.join(file.parentPath, file.name), 'utf8')).join();
  expect(everything).toContain('logging in with');
  expect(everything).not.toContain('tr0ub4dor');
});

test('--redact replaces samples, buckets and projects, in a report and in a folder that still replays', async () => {
  const { standIn, run, report } = await openStandIn();
  const { link } = addMixed(standIn);
  expect((await run([link, '--redact', '--verbose'])).stdout).not.toMatch(
    /alice|NA7|fc-secure|cohort|terra-0a1b|lab-billing/i,
  );
  const folder = path.join(scratchFolder(), 'evidence');
  await run(['collect', link, '--redact', '-o', folder]);
  expect((await report([folder, '--offline'])).groups.map(({ category }) => category)).toEqual(
    MIXED.map(([category]) => category),
  );
});
