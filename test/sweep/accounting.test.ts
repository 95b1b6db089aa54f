import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { periodOf } from '../../src/model/period.js';
import { formatMoment } from '../../src/model/time.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { countsOf, fakeAccounting, jsonOf, LOGS, onOneThread } from './support.js';

function record(JobID, State, End, more = {}) {
  const Start = formatMoment(Date.parse(`${End}Z`) - 7_200_000);
  const owner = { User: 'ravi', UID: process.getuid(), Account: 'chem', Partition: 'main', JobName: 'md' };
  const size = {
    Elapsed: '02:00:00',
    AllocCPUS: 8,
    AllocTRES: 'cpu=8,node=1',
    NodeList: 'cn01',
    WorkDir: '/nonexistent',
  };
  return {
    JobID,
    JobIDRaw: JobID,
    State,
    ExitCode: State === 'FAILED' ? '1:0' : '0:0',
    Submit: Start,
    Start,
    End,
    ...owner,
    ...size,
    ...more,
  };
}

function week(options) {
  const WorkDir = scratchFolder({
    'slurm-1.out': LOGS.environment,
    'slurm-2.out': LOGS['gpu-oom'],
    'slurm-6.out': LOGS['disk-full'],
  });
  const records = [
    record('1', 'FAILED', '2025-06-10T11:00:00', { WorkDir }),
    record('2', 'NODE_FAIL', '2025-06-08T03:00:00', { WorkDir }),
    record('2', 'FAILED', '2025-06-09T23:00:00', { WorkDir, AllocTRES: 'cpu=8,gres/gpu=2,node=1' }),
    record('3', 'COMPLETED', '2025-06-09T09:00:00'),
    record('4', 'COMPLETED', '2025-06-09T09:00:00', { Start: '2025-06-01T00:00:00', Elapsed: '8-09:00:00' }),
    record('4.0', 'OUT_OF_MEMORY', '2025-06-01T09:00:00', { ExitCode: '0:125' }),
    record('5', 'FAILED', '2025-05-01T00:00:00'),
    record('6', 'FAILED', '2025-06-09T10:00:00', { WorkDir, UID: process.getuid() + 1, Elapsed: '00:01:00' }),
  ];
  return fakeAccounting(records, options);
}

const windowsOf = (calls) =>
  calls.map((args) =>
    ['--starttime=', '--endtime='].map((flag) => args.find((arg) => arg.startsWith(flag)).slice(flag.length)),
  );

describe.runIf(process.platform !== 'win32')('a sweep of accounting', () => {
  it('counts each attempt once, looks under COMPLETED, and reads only the logs of their owner', async () => {
    const report = await jsonOf(['sweep', '--since', '3d'], { ...week(), command: firstfault });
    expect(countsOf(report)).toEqual([
      ['host-oom', 1],
      ['gpu-oom', 1],
      ['environment', 1],
      ['node-failure', 1],
      ['unknown', 1],
    ]);
    expect(report.totals).toMatchObject({ jobs: 6, succeeded: 1, missingEvidence: 2, lost: { gpuHours: 4 } });
    expect(report.source).toBe('Jobs that ended from 2025-06-07T12:00:00 to 2025-06-10T12:00:00');
  });

  it('asks in windows of at most a day, with no gap', async () => {
    const sacct = week();
    await jsonOf(['sweep', '--account', 'chem'], sacct);
    const windows = windowsOf(sacct.calls().filter((args) => !args[0].startsWith('--jobs')));
    expect(windows.map(([, to]) => to)).toEqual(['2025-06-10T12:00:00', ...windows.slice(0, -1).map(([from]) => from)]);
    expect(windows.at(-1)[0]).toBe('2025-06-03T12:00:00');
    expect(Math.max(...windows.map(([from, to]) => Date.parse(`${to}Z`) - Date.parse(`${from}Z`)))).toBe(86_400_000);
    expect(sacct.calls()[0]).toEqual(expect.arrayContaining(['--accounts=chem', '--allusers']));
  });

  it("narrows its windows to the site's limit, and gives up when that does not help", async () => {
    expect((await jsonOf(['sweep', '--since', '3d'], week({ widestHours: 12 }))).totals.jobs).toBe(6);
    const { status, stderr } = await onOneThread(['sweep'], week({ widestHours: 0 }));
    expect([status, stderr]).toEqual([3, expect.stringContaining('Accounting cannot be read (sacct failed')]);
  });

  it('is asked only for the plan, which is private and must be whole', async () => {
    const sacct = week();
    const options = { env: sacct.env, cwd: scratchFolder() };
    const plan = path.join(options.cwd, 'plan');
    const whole = await jsonOf(['sweep', '--since', '3d'], options);
    await onOneThread(['sweep', '--since', '3d', '--save-plan', 'plan'], options);
    const asked = sacct.calls().length;
    for (const at of [1, 2]) await onOneThread(['sweep', 'plan', '--shard', `${at}/2`, '-o', `${at}.json`], options);
    expect(await jsonOf(['merge', '1.json', '2.json'], options)).toEqual(whole);
    expect(sacct.calls()).toHaveLength(asked);
    expect(fs.statSync(plan).mode & 0o777).toBe(0o600);
    fs.truncateSync(plan, fs.statSync(plan).size - '"end"\n'.length);
    expect(await onOneThread(['sweep', 'plan'], options)).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('cut short'),
    });
  });

  it.each([
    [['--since', 'lately'], 2, '--since takes a span'],
    [['--until', '2025-02-30'], 2, '--until takes a span'],
    [['--since', '2026-01-01'], 2, 'is empty; give an earlier --since'],
    [['--user', 'a', '--all-users'], 2, 'contradict'],
    [['--user', ''], 2, '--user is empty'],
    [['--offline'], 2, 'give a folder'],
  ])('explains what is wrong with %j', async (args, status, said) => {
    expect(await onOneThread(['sweep', ...args], week())).toEqual({
      status,
      stdout: '',
      stderr: expect.stringContaining(said),
    });
  });
});

it.each([
  ['90m', '2025-06-10T10:30:00'],
  ['now-2days', '2025-06-08T12:00:00'],
  ['1w', '2025-06-03T12:00:00'],
  ['yesterday', '2025-06-09T00:00:00'],
  ['2025-06-01', '2025-06-01T00:00:00'],
  ['2025-06-01 08:30', '2025-06-01T08:30:00'],
])('reads --since %s', (since, from) => {
  expect(formatMoment(periodOf({ since }, Date.UTC(2025, 5, 10, 12)).from)).toBe(from);
});
