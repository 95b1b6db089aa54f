import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/features/diagnose/diagnose.js';
import { fillPattern, UNKNOWN_PART } from '../../src/platforms/slurm/records/log-names.js';
import { parseJobs } from '../../src/platforms/slurm/records/records.js';
import { diagnoseSaved, FORGETFUL, factOf, fakeSlurm, sacct } from './support.js';

const saved = (...names) =>
  diagnose(
    names.map((name) => `test/fixtures/upstream/slurm-${name}`),
    { offline: true },
  );
const waiting = (Reason, State = 'PENDING') =>
  diagnoseSaved({ 'sacct.txt': sacct({ State, Reason, ExitCode: '0:0', Start: 'Unknown', End: 'Unknown' }) });

describe('reasons to wait', () => {
  test.each([
    ['launch-limit', 'will not start until', 'scontrol release 7101'],
    ['reservation-deleted', 'will not start until', 'ReservationName='],
    ['not-in-group', 'never start', 'id -Gn'],
  ])('does not tell %s to wait', async (name, prospect, command) => {
    const report = await saved(`wait-reasons/${name}.txt`);
    expect(factOf(report, 'Waiting')).toContain(prospect);
    expect(report.next).toMatchObject({ kind: 'fix', command: expect.stringContaining(command) });
  });

  test.each(['REQUEUE_HOLD', 'RESV_DEL_HOLD', 'SPECIAL_EXIT'])(
    'takes %s as held, whatever the reason',
    async (state) => {
      for (const reason of ['None', 'BeginTime', 'SomethingNew'])
        expect(factOf(await waiting(reason, state), 'Waiting')).toContain('will not start until');
    },
  );

  test.each(['MaxCpuRunMinsPerUser', 'BurstBufferStageIn', 'Prolog', 'Cleaning', 'MpiPortsBusy', 'SchedDefer'])(
    'knows that %s passes',
    async (reason) => expect((await waiting(reason)).next.kind).toBe('wait'),
  );

  test.each(['SomethingNew', 'Reservation_of_a_new_kind', 'None'])('promises nothing for %s', async (reason) => {
    const report = await waiting(reason);
    expect(report.next.kind).toBe('check');
    expect(JSON.stringify(report)).not.toMatch(/starts by itself|can start/);
  });

  test('takes an expedited job as waiting', async () => {
    expect(await saved('25.11-expediting')).toMatchObject({ outcome: 'pending', cause: null });
  });
});

describe('exit codes, which sacct folded until 25.11', () => {
  test.each(['sacct.txt', 'sacct-old.txt'])('reads the time warning in %s', async (name) => {
    expect((await saved(`25.11-exit-fold/${name}`, '25.11-exit-fold/job.sh')).cause.category).toBe('time-limit');
  });

  test('does not say that 255 was shown as 127 when it was not', async () => {
    expect(JSON.stringify(await saved('25.11-exit-fold/sacct-255.txt'))).not.toContain('127');
  });

  test('suspects a signal behind a 9 only where the release may fold it', async () => {
    const claims = async (files) => (await diagnoseSaved(files)).hypotheses.map(({ claim }) => claim);
    const job = { job_id: 7, allocation_nodes: 1, state: { current: ['FAILED'] }, exit_code: { return_code: 9 } };
    expect(await claims({ 'sacct.txt': 'JobID|State|ExitCode\n7|FAILED|9:0\n' })).toEqual([
      expect.stringContaining('older than 25.11'),
    ]);
    expect(await claims({ 'sacct.txt': 'JobID|State|ExitCode|OriginalSLUID\n7|FAILED|9:0|s1\n' })).toEqual([]);
    expect(await claims({ 'sacct.json': JSON.stringify({ jobs: [job] }) })).toEqual([]);
  });
});

describe('log folders, which Slurm creates from 23.02', () => {
  test('does not ask for the folder to be created', async () => {
    const { cause, next } = await saved('23.02-creates-log-folders');
    expect(cause.category).toBe('permission');
    expect(next.action).toMatch(/permissions, your quota, and that it is mounted/);
  });

  test('reads why the folder could not be created', async () => {
    expect((await saved('25.05-path-creation')).cause).toMatchObject({
      category: 'permission',
      summary: expect.stringContaining('/data/logs/71.out'),
    });
  });
});

test('fills in %r, and leaves %S open', () => {
  const [job] = parseJobs('JobID|State|Restarts\n7|FAILED|2\n', 'sacct');
  expect(fillPattern('%j-%2r-%S.out', job)).toBe(`7-02-${UNKNOWN_PART}.out`);
});

test("hides the user's filters from squeue", async () => {
  const refusing = { script: 'echo "Access denied" >&2; exit 1' };
  const squeue = { script: '[ -n "$SQUEUE_USERS" ] || printf "JOBID|STATE|TIME\\n700|RUNNING|1:00\\n"' };
  const slurm = fakeSlurm({ sacct: FORGETFUL, scontrol: refusing, squeue });
  expect((await slurm.report(['700'], { env: { SQUEUE_USERS: 'bo' } })).outcome).toBe('running');
});
