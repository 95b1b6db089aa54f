import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/index.js';
import { inputFolderOf } from '../../src/platforms/cromwell/records/script.js';
import { scratchFolder } from '../support/cli.js';
import { uuid } from '../support/terra-stand-in.mjs';

const RUN = 'test/fixtures/cromwell/run';
const CONSOLE = fs.readFileSync(`${RUN}/console.log`, 'utf8');
const offline = (...targets) => diagnose(targets, { offline: true });
const causes = ({ groups }) =>
  groups.map(({ category, members }) => `${category}: ${members.map(({ id }) => id)}`).sort();

const FROM_MESSAGES = [
  'disk-full: Align shard 2',
  'environment: Align shard 4',
  'host-oom: Align shard 1,Align shard 7',
  'input-data: Align shard 8',
  'input-data: Index shard 3',
  'missing-file: Align shard 6',
  'unknown: Align shard 9',
];
// Shard 9 ends on a line that the shards which passed never print.
const ALL = [...FROM_MESSAGES.slice(0, -1), 'application: Align shard 9', 'host-oom: Align shard 5'].sort();

describe("a workflow's own log", () => {
  const ID = '0a1b2c3d-1111-4222-8333-444455556666';
  const own = (text) => `INFO  - ${ID}-SubWorkflowActor-SubWorkflow-Prep:-1:1 [UUID(0a1b2c3d)]: ${text}`;
  const job = (attempt, text) =>
    `INFO  - PipelinesApiAsyncBackendJobExecutionActor [UUID(0a1b2c3d)Prep.Sort:NA:${attempt}]: ${text}`;
  const FAILS = job(1, 'Status change from Running to Failed');
  const FOREIGN = 'Either gs://b/a.fq exists on a filesystem not supported by this instance of Cromwell, or not';
  test.each([
    ['failed', 'unknown', [FAILS]],
    ['unknown', undefined, [FAILS, job(2, 'Status change from - to Running')]],
    ['succeeded', undefined, [FAILS, job(2, 'job id: 7'), own('Workflow Prep complete. Final Outputs:\n{\n}')]],
    ['failed', 'cancelled', [own('Aborting workflow')]],
    ['failed', 'config', [job(1, `Error attempting to Execute\njava.lang.IllegalArgumentException: ${FOREIGN}`)]],
  ])('ends as %s, %s', async (outcome, category, entries) => {
    const file = path.join(scratchFolder(), `workflow.${ID}.log`);
    const lines = [own('Starting Prep.Sort'), ...entries].map((entry) => `2024-03-01 10:00:00,123 ${entry}\n`);
    fs.writeFileSync(file, lines.join(''));
    const report = await offline(file);
    expect([report.outcome, report.cause?.category]).toEqual([outcome, category]);
  });
});

describe('a recorded `cromwell run` with eight causes', () => {
  test('yields to a batch job that ran in its project long after', async () => {
    const folder = scratchFolder({ 'slurm-8812.out': "cp: cannot stat 'x': Permission denied\n" });
    fs.cpSync(RUN, folder, { recursive: true });
    for (const name of fs.readdirSync(RUN, { recursive: true })) fs.utimesSync(path.join(folder, name), 1e9, 1e9);
    expect((await offline(folder)).cause.category).toBe('permission');
  });

  test.each(['', '/console.log', '/cromwell-executions', '/cromwell-executions/Main'])(
    'gives them from .%s',
    async (part) => {
      const report = await offline(RUN + part);
      expect(causes(report)).toEqual(ALL);
      expect(report.subject.members.byStatus).toEqual({ Done: 3, Failed: 9 });
      expect(report.groups[0].members.map(({ sample }) => sample)).toEqual(['NA1', 'NA7']);
      expect(JSON.stringify(report.groups.map(({ next }) => next))).not.toMatch(/slurm|sbatch|job script/i);
    },
  );

  test.each([
    ['as it is', CONSOLE],
    ['with CRLF and a BOM', `\ufeff${CONSOLE.replaceAll('\n', '\r\n')}`],
    ['after an earlier run', CONSOLE.replaceAll('2af3c3c4', '00000000').replaceAll('Align', 'Old') + CONSOLE],
  ])('gives them from a console that has no folders, %s', async (_, text) => {
    const report = await offline(`${scratchFolder({ 'run.out': text })}/run.out`);
    expect(causes(report)).toEqual([...FROM_MESSAGES, 'unknown: (unnamed call)'].sort());
    const { line, text: quote } = report.cause.evidence[0];
    expect(text.split('\n')[line - 1]).toContain(quote);
  });

  test("one shard's folder gives that shard", async () => {
    const [folder] = fs.readdirSync(`${RUN}/cromwell-executions/Main`);
    const report = await offline(`${RUN}/cromwell-executions/Main/${folder}/call-Align/shard-4`);
    expect(causes(report)).toEqual(['environment: Align shard 4']);
    expect(report.next.action).toContain('In the WDL');
  });
});

const script = (command) => `#!/bin/bash\n(\ncd /x\n\n${command}\n)  > "$out" 2> "$err"\necho $? > /x/rc.tmp\n`;
const FULL = 'sort: write failed: standard output: No space left on device\n';

/** `calls` maps a call's folder to the files of its execution. */
function runFiles(number, calls) {
  const root = `cromwell-executions/W/${uuid(number)}`;
  const entries = Object.entries(calls).flatMap(([call, files]) =>
    Object.entries({ 'script.submit': `bash /was/${root}/${call}/execution/script`, ...files }).map(([name, text]) => [
      `${root}/${call}/execution/${name}`,
      text,
    ]),
  );
  return Object.fromEntries(entries);
}

test('a project gives its newest run', async () => {
  const folder = scratchFolder({
    ...runFiles(1, { 'call-Sort': { rc: '0\n', stderr: '' } }),
    ...runFiles(2, { 'call-Sort': { rc: '1\n', stderr: FULL } }),
  });
  const age = (number, seconds) => fs.utimesSync(`${folder}/cromwell-executions/W/${uuid(number)}`, seconds, seconds);
  age(2, 1000);
  expect(await offline(folder)).toMatchObject({ outcome: 'succeeded', otherRuns: [{ outcome: 'failed' }] });
  age(1, 10);
  expect((await offline(folder)).cause.category).toBe('disk-full');
});

test.each([
  ['is not called failed or succeeded', 'sorting\n', 'unknown', undefined],
  [
    'has failed if Slurm ended it',
    'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-05T10:00:00 DUE TO TIME LIMIT ***\n',
    'failed',
    'time-limit',
  ],
])('a call with no return code %s', async (_, stderr, outcome, category) => {
  const report = await offline(scratchFolder(runFiles(1, { 'call-Trim': { rc: '0\n' }, 'call-Sort': { stderr } })));
  expect([report.outcome, report.cause?.category]).toEqual([outcome, category]);
});

test('a refused submission is told from stderr.submit', async () => {
  const refusal =
    'sbatch: error: Batch job submission failed: Invalid account or account/partition combination specified\n';
  const { outcome, cause } = await offline(scratchFolder(runFiles(1, { 'call-Sort': { 'stderr.submit': refusal } })));
  expect([outcome, cause.evidence[0].text]).toEqual(['failed', refusal.trim()]);
});

test('a call that exited 0 is blamed for the input that it made', async () => {
  const hash = inputFolderOf(`/was/cromwell-executions/W/${uuid(1)}/call-Extract/execution`);
  const folder = scratchFolder(
    runFiles(1, {
      'call-Extract': {
        rc: '0\n',
        script: script('extract | sort > t.tsv'),
        stderr: 'script: line 24: extract: command not found\n',
      },
      'call-Mean': { rc: '2\n', stderr: 'expr: division by zero\n', [`../inputs/${hash}/t.tsv`]: '' },
    }),
  );
  expect((await offline(folder)).cause).toMatchObject({ category: 'environment', unit: 'Extract' });
  expect(inputFolderOf('hello')).toBe('99162322');
});

test("a link out of the run's folder is not read", async () => {
  const folder = scratchFolder({ ...runFiles(1, { 'call-Sort': { rc: '1\n' } }), 'private/notes': `SECRET ${FULL}` });
  fs.symlinkSync(
    `${folder}/private/notes`,
    path.join(folder, `cromwell-executions/W/${uuid(1)}/call-Sort/execution/stderr`),
  );
  expect(JSON.stringify(await offline(folder))).not.toContain('SECRET');
});

describe('the job around a run', () => {
  const said = (...lines) => lines.map((line) => `[2026-01-05 10:00:00,00] [info] ${line}\n`).join('');
  const START = said(`WorkflowManagerActor: Starting workflow ${uuid(1)}`);
  const FINISH = said("SingleWorkflowRunnerActor workflow finished with status 'Succeeded'.");
  const ABORT = said(`WorkflowExecutionActor-${uuid(1)} [00000001]: Aborting workflow`);
  test.each([
    ['succeeded', undefined, `${FINISH}copied the results\n`],
    ['failed', 'environment', `${FINISH}job.sh: line 9: multiqc: command not found\n`],
    ['failed', 'cancelled', ABORT],
    [
      'failed',
      'time-limit',
      `slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-05T10:00:00 DUE TO TIME LIMIT ***\n${ABORT}`,
    ],
  ])('%s: %s', async (outcome, category, rest) => {
    const report = await offline(`${scratchFolder({ 'run.out': START + rest })}/run.out`);
    expect([report.outcome, report.cause?.category]).toEqual([outcome, category]);
  });
});

test('metadata finds its logs in a copy of the folder', async () => {
  const call = { executionStatus: 'Failed', callRoot: `/gone/W/${uuid(1)}/call-Sort` };
  const metadata = JSON.stringify({ id: uuid(1), workflowName: 'W', status: 'Failed', calls: { 'W.Sort': [call] } });
  const files = runFiles(1, { 'call-Sort': { rc: '1\n', stderr: FULL } });
  const copied = Object.fromEntries(Object.entries(files).map(([name, text]) => [`copy/${name}`, text]));
  for (const others of [files, copied])
    expect((await offline(scratchFolder({ 'metadata.json': metadata, ...others }))).cause.category).toBe('disk-full');
});

test("a workflow's folder copied from its bucket is read too", async () => {
  const call = `${uuid(1)}/call-Sort`;
  const folder = scratchFolder({
    [`${call}/shard-0/rc`]: '0\n',
    [`${call}/shard-1/Sort-1.log`]: 'localizing\n',
    [`${call}/shard-1/attempt-2/rc`]: '1\n',
    [`${call}/shard-1/attempt-2/stderr`]: '',
    [`${call}/shard-1/attempt-2/Sort-1.log`]: FULL,
    [`${call}/shard-1/attempt-2/pipelines-logs/output`]: '',
  });
  const { cause, subject } = await offline(`${folder}/${uuid(1)}`);
  expect(cause).toMatchObject({ category: 'disk-full', unit: 'Sort shard 1, attempt 2' });
  expect(subject.members.byStatus).toEqual({ Done: 1, Failed: 1 });
});
