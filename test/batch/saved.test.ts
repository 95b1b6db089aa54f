import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { collect, diagnose } from '../../src/index.js';
import { steps, traceback } from '../support/engine.js';
import { condorEvent, lsfReport, pbsFooter, qacct, seffFooter } from './reports.js';

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'saved-'));
afterAll(() => fs.rmSync(root, { recursive: true }));

function save(files) {
  const folder = fs.mkdtempSync(path.join(root, 'job-'));
  return Object.entries(typeof files === 'string' ? { 'job.out': files } : files).map(([name, text]) => {
    fs.writeFileSync(path.join(folder, name), text);
    return path.join(folder, name);
  });
}

const reportOn = (files, options) => diagnose(save(files), { offline: true, ...options });
const answerOf = ({ outcome, cause }) => (cause ? `${outcome} ${cause.category}` : outcome);
const WORK = 'Reading the table\nScaling it\nSplitting it\nBuilding the model\nFitting the model\n';
const CRASH = traceback('ValueError: bad shape');
const RUN_LIMIT = 'TERM_RUNLIMIT: job killed after reaching LSF run time limit.\nExited with exit code 140.';
const MEMORY_LIMIT = 'TERM_MEMLIMIT: job killed after reaching LSF memory usage limit.\nExited with exit code 130.';
const ANY_LIMIT = '37  : qmaster enforced h_rt, h_cpu, or h_vmem limit';
const submitted = (id) => condorEvent('000', id, 'Job submitted from host: <10.0.0.1:9618>');
const returned = (id, code) =>
  condorEvent('005', id, 'Job terminated.', `(1) Normal termination (return value ${code})`);
const held = (id, reason, code) => condorEvent('012', id, 'Job was held.', reason, `Code ${code} Subcode 0`);
const OVER_MEMORY =
  'Error from slot1@cn3: Job has gone over cgroup memory limit of 2048 megabytes. Peak usage: 2047 megabytes.';

test.each([
  ['LSF, time', WORK + lsfReport({ status: RUN_LIMIT }), 'time-limit', '-W 1:00,'],
  ['LSF, memory', WORK + lsfReport({ status: MEMORY_LIMIT }), 'host-oom', '-M 8000 and -R "rusage[mem=8000]"'],
  [
    'PBS, kill line',
    { 'fit.e4410': '=>> PBS: job killed: vmem 3101229056 exceeded limit 2147483648\n' },
    'host-oom',
    '-l vmem=5gb',
  ],
  ['PBS, CPU time', '=>> PBS: job killed: cput 3610 exceeded limit 3600\n', 'time-limit', '-l cput=2:00:00'],
  [
    'PBS, code',
    WORK + pbsFooter('-29 (Job failed due to exceeding walltime)', '02:00:41'),
    'time-limit',
    '-l walltime=4:00:00',
  ],
  ['PBS, SIGTERM at the limit', WORK + pbsFooter(271, '02:00:41'), 'time-limit', '-l walltime=4:00:00'],
  ['PBS, SIGKILL with memory full', WORK + pbsFooter(137), 'host-oom', '-l mem=16gb'],
  [
    'Torque, mail',
    'PBS Job Id: 640021\nAborted by PBS Server\nJob exceeded a memory resource limit (vmem, pvmem, etc.). Job was aborted\nExit_status=-10\nresources_used.vmem=4194304kb\nresources_used.walltime=00:07:41\n',
    'host-oom',
    '-l vmem=8gb',
  ],
  ['HTCondor, memory', submitted('12.000') + held('12.000', OVER_MEMORY, 34), 'host-oom', 'request_memory = 4GB'],
  ['Grid Engine, time', qacct({ failed: ANY_LIMIT, exit: 137, seconds: 3601 }), 'time-limit', '-l h_rt=2:00:00'],
  [
    'Grid Engine, memory',
    qacct({ failed: ANY_LIMIT, exit: 137, peak: '8.001G' }),
    'host-oom',
    '-l h_vmem=8G, which is per slot',
  ],
  ['Slurm, seff', WORK + seffFooter('OUT_OF_MEMORY (exit code 0)'), 'host-oom', '--mem=8G'],
  [
    'Slurm, a list of fields',
    `${WORK}Job ID              : 8812\nState               : TIMEOUT,CANCELLED\nExitCode            : 0:0\nReserved walltime   : 02:00:00\nUsed walltime       : 02:00:09\n`,
    'time-limit',
    '--time=04:00:00',
  ],
  [
    "Slurm, sacct's table",
    `${steps(1, 9)}       JobID      State    Elapsed  Timelimit\n------------ ---------- ---------- ----------\n8812            TIMEOUT   01:00:02   01:00:00\n8812.batch    CANCELLED   01:00:03\n`,
    'time-limit',
    '--time=02:00:00',
  ],
])("%s: a limit is raised in that scheduler's flags", async (_, files, category, flags) => {
  const report = await reportOn(files);
  expect(answerOf(report)).toBe(`failed ${category}`);
  expect(report.next.action).toContain(flags);
});

test.each([
  ['LSF, status 0', WORK + lsfReport(), 'succeeded'],
  ['LSF, status 0 after a crash', CRASH + lsfReport(), 'failed application'],
  ['LSF, a bare status', WORK + lsfReport({ status: 'Exited with exit code 2.' }), 'failed unknown'],
  [
    'LSF, a script that names errors',
    WORK + lsfReport({ script: 'cat <<END\nERROR: No space left on device\nSegmentation fault\nEND' }),
    'succeeded',
  ],
  ['PBS, status 0', WORK + pbsFooter(0), 'succeeded'],
  ['PBS, a crash with memory full', CRASH + pbsFooter(1), 'failed application'],
  [
    'HTCondor, a hold that was released',
    submitted('12.000') +
      held('12.000', OVER_MEMORY, 34) +
      condorEvent('013', '12.000', 'Job was released.') +
      returned('12.000', 0),
    'succeeded',
  ],
  ['HTCondor, an eviction', submitted('12.000') + condorEvent('004', '12.000', 'Job was evicted.'), 'pending'],
  [
    'HTCondor, a resubmission',
    submitted('12.000') + returned('12.000', 1) + submitted('13.000') + returned('13.000', 0),
    'succeeded',
  ],
  [
    'Grid Engine, a limit that the numbers do not show',
    qacct({ failed: ANY_LIMIT, exit: 137 }),
    'failed resource-limit',
  ],
  ['Slurm, completed', WORK + seffFooter('COMPLETED (exit code 0)'), 'succeeded'],
  ['Slurm, printed while running', WORK + seffFooter('RUNNING'), 'unknown'],
  [
    'Slurm, an error just above',
    `Disk quota exceeded: out.csv\n${seffFooter('FAILED (exit code 1)')}`,
    'failed disk-full',
  ],
  [
    'Slurm, an earlier job above',
    CRASH + seffFooter('FAILED (exit code 1)', 8811) + WORK + seffFooter('COMPLETED (exit code 0)'),
    'succeeded',
  ],
])('%s', async (_, files, answer) => {
  expect(answerOf(await reportOn(files))).toBe(answer);
});

test("a script's own echo of its job is no record", async () => {
  expect((await reportOn('Job ID: 8812\nElapsed time: 00:10:00\nExit code: 0\n')).subject.kind).toBe('log');
});

describe("LSF's appended reports", () => {
  const failed = { id: 500, status: 'Exited with exit code 1.' };

  test.each([
    ['after', CRASH + lsfReport(failed) + lsfReport()],
    ['before', lsfReport({ ...failed, isBefore: true }) + CRASH + lsfReport({ isBefore: true })],
  ])('the last counts, with reports %s the output', async (_, text) => {
    expect(await reportOn(text)).toMatchObject({
      outcome: 'succeeded',
      otherRuns: [{ label: 'LSF job 500 (fit)', outcome: 'failed', category: 'application' }],
    });
  });

  test("output below the last is another job's", async () => {
    const { cause, outcome } = await reportOn(WORK + lsfReport() + CRASH);
    expect([outcome, cause.evidence[0].line]).toEqual([
      'failed',
      `${WORK}${lsfReport()}${CRASH}`.split('\n').length - 1,
    ]);
  });

  test("an array's tasks are grouped", async () => {
    const text = [1, 2, 3].map(
      (task) => WORK + lsfReport({ id: `501[${task}]`, ...(task !== 2 && { status: RUN_LIMIT }) }),
    );
    const { groups } = await reportOn(text.join(''));
    expect(groups.map(({ category, members }) => [category, members.map(({ id }) => id)])).toEqual([
      ['time-limit', ['501[1]', '501[3]']],
    ]);
  });

  test('a long log gives the same answer', async () => {
    const report = await reportOn(steps(1, 200_000, (line) => `staged block ${line} of the input`) + lsfReport());
    expect(report).toMatchObject({ outcome: 'succeeded', subject: { kind: 'batch-job' } });
  });
});

test('the errors that a report names are read from beside it, and collected with it', async () => {
  const [out] = save({
    'fit.out': lsfReport({ status: 'Exited with exit code 1.', stderr: 'logs/fit.err' }),
    'fit.err': CRASH,
  });
  const output = path.join(root, 'evidence');
  await collect(out, { offline: true, output });
  for (const target of [out, output]) {
    const report = await diagnose(target, { offline: true });
    expect([report.subject.label, answerOf(report)]).toEqual(['LSF job 501 (fit)', 'failed application']);
  }
});

test("HTCondor's jobs are grouped by cause, each with its own errors", async () => {
  const ids = ['12.000', '12.001', '12.002', '12.003'];
  const endings = [
    held(ids[0], OVER_MEMORY, 34),
    held(ids[1], OVER_MEMORY, 34),
    returned(ids[2], 1),
    returned(ids[3], 0),
  ];
  const { groups, subject } = await reportOn({
    'fit.log': [...ids.map(submitted), ...endings].join(''),
    'fit_12_2.err': CRASH,
  });
  expect(subject.members.byStatus).toEqual({ failed: 3, succeeded: 1 });
  expect(groups.map(({ category, count }) => [category, count])).toEqual([
    ['host-oom', 2],
    ['application', 1],
  ]);
});

test("a site's advice on a kind of ruling holds for every scheduler", async () => {
  const [config] = save({
    'site.json': JSON.stringify({ advice: { 'scheduler/memory-limit': 'Use the big queue.' } }),
  });
  const { facts } = await reportOn(lsfReport({ status: MEMORY_LIMIT }), { config });
  expect(facts.map(({ value }) => value)).toContain('Use the big queue.');
});

test("--redact replaces a report's user and host", async () => {
  const report = await reportOn(`${WORK}u1001 on cn12\n${lsfReport({ status: RUN_LIMIT })}`, {
    redact: true,
    details: true,
  });
  expect(JSON.stringify(report)).not.toMatch(/u1001|cn12/);
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['colour', (text) => text.replace(/^Exited.*/m, '\x1b[31m$&\x1b[0m')],
  ['non-breaking spaces', (text) => text.replaceAll('with exit', 'with\u00a0exit')],
  ['a quote', (text) => text.replace(/^/gm, '> ')],
])('a report with %s reads as the clean one', async (_, dress) => {
  const { next } = await reportOn(dress(WORK + lsfReport({ status: RUN_LIMIT })));
  expect(next.action).toContain('-W 1:00');
});
