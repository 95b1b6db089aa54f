import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/features/diagnose/diagnose.js';
import { diagnoseSaved, factOf, sacct, timedLines } from './support.js';

const corpus = (name, options) => diagnose(`test/corpus/slurm/${name}`, { offline: true, ...options });
const OOM = { State: 'OUT_OF_MEMORY', ExitCode: '0:125' };
const TIMEOUT = { State: 'TIMEOUT', ExitCode: '0:0', Timelimit: '01:00:00' };
const RUNNING = { State: 'RUNNING', ExitCode: '0:0', End: 'Unknown' };
const PENDING = {
  State: 'PENDING',
  ExitCode: '0:0',
  Start: 'Unknown',
  End: 'Unknown',
  Elapsed: '00:00:00',
  NodeList: 'None assigned',
};
const TRACEBACK = 'Traceback (most recent call last):\n  File "fit.py", line 3, in <module>\nKeyError: \'lr\'\n';
const epochs = (count, every, total, start) =>
  timedLines(count, every, (epoch) => `epoch ${epoch}/${total} loss=0.5`, start);

describe('memory', () => {
  test.each([
    [{ ReqMem: '8G' }, '--mem=16G'],
    [{ ReqMem: '8G', NNodes: '2' }, '--mem=8G'],
    [{ ReqMem: '2Gc' }, '--mem-per-cpu=4G'],
    [{ SubmitLine: 'sbatch --mem-per-cpu 2G job.sh' }, '--mem-per-cpu=4G'],
  ])('doubles %j in the same terms', async (row, option) => {
    const { next } = await diagnoseSaved({ 'sacct.txt': sacct({ ...OOM, ...row }) });
    expect(next.command).toBe(`cd /data/run && sbatch ${option} job.sh`);
    expect(next.cost).toMatch(/^At most 16 core-hours: .*4 CPUs, .*memory.*, for 4h\.$/);
  });

  test('says what sampling hides, and stays within the largest node', async () => {
    const report = await diagnoseSaved({
      'sacct.txt': sacct(OOM, { JobID: '700.batch', ...OOM, MaxRSS: '512M' }),
      'sinfo.txt': 'PARTITION|TIMELIMIT|MEMORY\nmain|infinite|12000\n',
    });
    expect(factOf(report, 'Memory')).toMatch(/peaked at 512M of 8G per node.*missed the spike/);
    expect(report.next.command).toContain('--mem=12000M');
  });

  test("blames srun's own limit where it is below the job's", async () => {
    const { next } = await diagnoseSaved({ 'sacct.txt': sacct({}, { JobID: '700.0', ...OOM, AllocTRES: 'mem=1G' }) });
    expect(next.action).toContain("it had 1G of the job's 8G");
  });

  test('does not offer --mem for a full Java heap', async () => {
    const report = await corpus('java-heap-space');
    expect(report.next.command ?? '').not.toContain('--mem');
    expect(factOf(report, 'Memory')).toContain('Slurm killed nothing');
  });

  test('weighs memory against the numbers after a bare SIGKILL', async () => {
    expect(factOf(await corpus('sigkill-not-oom'), 'Memory')).toMatch(/11.7M of 500M per node. That speaks against/);
  });

  test('suspects fan-out in a worker pool', async () => {
    expect((await corpus('oom-worker-pool')).hypotheses[0].claim).toContain('Worker processes');
  });
});

describe('time', () => {
  test.each([
    ['on the same clock', undefined],
    ['five hours behind', '2025-06-01T05:00:00'],
  ])('works out --time from a log %s', async (_, start) => {
    const report = await diagnoseSaved({ 'sacct.txt': sacct(TIMEOUT), 'slurm-700.out': epochs(59, 60, 180, start) });
    expect(report.cause.category).toBe('time-limit');
    expect(report.next.command).toContain('--time=04:00:00');
  });

  test('tells the work lost since the last checkpoint', async () => {
    expect(factOf(await corpus('timeout-progress-with-checkpoints'), 'Checkpoint')).toMatch(
      /saved every 15s.* is lost/,
    );
  });

  test('offers no more time to a job that had stalled', async () => {
    const report = await diagnoseSaved({ 'sacct.txt': sacct(TIMEOUT), 'slurm-700.out': epochs(30, 10, 180) });
    expect(report.cause.summary).toContain('55m');
    expect(factOf(report, 'Stall')).toContain('More time will not help');
    expect(report.next.command).toContain('--time=00:20:00');
  });
});

describe('running jobs', () => {
  const running = (log) => diagnoseSaved({ 'sacct.txt': sacct(RUNNING), 'slurm-700.out': log });

  test('leaves a healthy one alone', async () => {
    expect(await running(epochs(59, 60, 100))).toMatchObject({ outcome: 'running', cause: null, next: null });
  });

  test('warns of a pace that will miss the limit', async () => {
    expect((await running(epochs(59, 60, 300))).next.action).toContain('miss its time limit by 1h');
  });

  test('asks for stacks after a long silence', async () => {
    const report = await running(epochs(30, 10, 100));
    expect(report).toMatchObject({
      outcome: 'hung',
      cause: { category: 'hang', confidence: 'possible', evidence: [{ line: 30 }] },
    });
    expect(report.next.command).toMatch(/^srun --overlap --jobid=700 .*py-spy dump/);
  });

  test('takes a few minutes of silence for a pause', async () => {
    const report = await running(epochs(330, 10, 400).replaceAll(' epoch', ' INFO epoch'));
    expect(report).toMatchObject({ outcome: 'running', cause: null });
    expect(factOf(report, 'Quiet')).toMatch(/printed nothing for 5m.*may still be a pause/);
    expect(report.next.command).toContain('py-spy dump');
  });

  test('gives a buffer time to fill, where the lines may come through one', async () => {
    const printed = epochs(240, 10, 400);
    const report = await running(printed);
    expect([report.outcome, factOf(report, 'Quiet')]).toEqual([
      'running',
      expect.stringMatching(/20m.*buffer can hold/),
    ]);
    expect((await running(printed.replaceAll(' epoch', ' INFO epoch'))).outcome).toBe('hung');
    expect((await running(epochs(240, 2, 400))).outcome).toBe('hung');
  });

  test('says that a crashed one still burns its allocation', async () => {
    const report = await running(epochs(30, 10, 100) + TRACEBACK);
    expect(report.next.command).toBe('scancel 700');
    expect(factOf(report, 'Still running')).toContain('12 core-hours');
  });
});

describe('waiting jobs', () => {
  test.each([
    ['Priority', undefined, 'can start without any change'],
    ['JobHeldUser', undefined, 'will not start until'],
    ['QOSMaxJobsPerUserLimit', 'resource-limit', 'can start without any change'],
    ['QOSMaxWallDurationPerJobLimit', 'resource-limit', 'never start'],
    ['BadConstraints', 'config', 'never start'],
  ])('explains %s', async (Reason, category, prospect) => {
    const report = await diagnoseSaved({ 'sacct.txt': sacct({ ...PENDING, Reason }) });
    expect([report.outcome, report.cause?.category]).toEqual(['pending', category]);
    expect(factOf(report, 'Waiting')).toContain(prospect);
  });

  test('points at the job that a dependency failed on', async () => {
    expect((await corpus('dependency-never-satisfied')).next.command).toBe('firstfault 48167');
  });

  test('blames the dependency for a job that Slurm cancelled over it', async () => {
    const row = { ...PENDING, State: 'CANCELLED', Reason: 'DependencyNeverSatisfied' };
    expect(await diagnoseSaved({ 'sacct.txt': sacct(row) })).toMatchObject({
      outcome: 'failed',
      cause: { category: 'job-dependency' },
    });
  });

  test('explains a requeued job by the attempt that was stopped', async () => {
    const rows = sacct({ State: 'PREEMPTED' }, { ...PENDING, Submit: '2025-06-01T11:00:01', Reason: 'BeginTime' });
    const report = await diagnoseSaved({ 'sacct.txt': rows });
    expect(report).toMatchObject({ outcome: 'pending', cause: { category: 'preempted' }, next: { kind: 'wait' } });
  });
});

describe('interruptions', () => {
  test('names the failed node among several, and the other jobs that died on it', async () => {
    const report = await diagnoseSaved({
      'sacct.txt': sacct(
        { State: 'NODE_FAIL', NodeList: 'n[01-04]' },
        { JobID: '650', State: 'NODE_FAIL', NodeList: 'n03' },
      ),
      'sinfo.txt': 'REASON USER TIMESTAMP NODELIST\nKill task failed root 2025-06-01T11:00:00 n[03,09]\n',
    });
    expect(report.cause.host).toBe('n03');
    expect(factOf(report, 'Same node')).toContain('650');
    expect(report.next.command).toContain('--exclude=n03');
  });

  test.each([
    ['4242', 'its owner, ana'],
    ['0', 'root'],
    ['77', 'the user with uid 77'],
  ])('says who uid %s is', async (by, who) => {
    const { cause } = await diagnoseSaved({ 'sacct.txt': sacct({ State: `CANCELLED by ${by}`, UID: '4242' }) });
    expect(cause.summary).toContain(`by ${who}`);
  });

  test('says who cancelled a job whose log has the banner', async () => {
    expect((await corpus('cancelled-by-user')).cause.summary).toContain('by its owner, mchen');
  });

  test("gives each attempt's fate", async () => {
    const report = await corpus('requeued-then-failed');
    expect(factOf(report, 'Attempts')).toMatch(/1: PREEMPTED after 15s on cn03\. 2: FAILED 1:0/);
    expect(report.hypotheses[0].claim).toContain('left behind');
  });

  test('lets the last attempt decide in an appended log', async () => {
    const banner = 'slurmstepd: error: *** JOB 700 ON n01 CANCELLED AT 2025-06-01T09:30:00 DUE TO PREEMPTION ***\n';
    const first = {
      State: 'PREEMPTED',
      Submit: '2025-06-01T08:00:00',
      Start: '2025-06-01T09:00:00',
      End: '2025-06-01T09:30:00',
    };
    const files = (last, ending) => ({
      'sacct.txt': sacct(first, last),
      'slurm-700.out': `starting\n${banner}starting\n${ending}`,
    });
    expect((await diagnoseSaved(files({ State: 'COMPLETED', ExitCode: '0:0' }, 'ok\n'))).cause).toBeNull();
    expect((await diagnoseSaved(files({}, TRACEBACK))).cause.evidence[0].text).toContain('KeyError');
  });
});

describe('steps', () => {
  const COMPLETED = { State: 'COMPLETED', ExitCode: '0:0' };

  test.each([
    ['a failed step', { State: 'FAILED', ExitCode: '2:0' }, 'failed'],
    ['a step that segfaulted', { State: 'CANCELLED', ExitCode: '0:11' }, 'failed'],
    ['a monitor that was ended with the job', { State: 'CANCELLED', ExitCode: '0:15' }, 'succeeded'],
    [
      'a monitor that the script stopped',
      { State: 'CANCELLED by 5', ExitCode: '0:9', End: '2025-06-01T10:30:00' },
      'succeeded',
    ],
    ["mpirun's daemon", { JobName: 'hydra_bstrap_proxy', State: 'FAILED', ExitCode: '5:0' }, 'succeeded'],
    ['an extern step that claims a kill', { JobID: '700.extern', ...OOM }, 'succeeded'],
  ])('judges %s under COMPLETED', async (_, step, outcome) => {
    expect((await diagnoseSaved({ 'sacct.txt': sacct(COMPLETED, { JobID: '700.0', ...step }) })).outcome).toBe(outcome);
  });

  test.each([
    ['126:0', 'job.sh: line 2: ./fit: Permission denied\n', 'permission'],
    ['127:0', "ERROR: invalid value 'x' for option --engine\n", 'config'],
  ])('prefers the line in the log to the status %s', async (ExitCode, log, category) => {
    const { cause } = await diagnoseSaved({ 'sacct.txt': sacct({ ExitCode }), 'slurm-700.out': log });
    expect(cause).toMatchObject({
      category,
      evidence: expect.arrayContaining([{ file: 'slurm-700.out', line: 1, text: log.trim() }]),
    });
  });

  test('tells a script that stops its own monitor from a kill', async () => {
    const files = {
      'sacct.txt': sacct(COMPLETED),
      'slurm-700.out': 'job.sh: line 4: 812 Killed      ./monitor\nwrote out.h5\n',
    };
    const tidy = await diagnoseSaved({ ...files, 'job.sh': '#!/bin/bash\n./monitor &\n./fit\nkill -9 $!\n' });
    expect(tidy).toMatchObject({ outcome: 'succeeded', ruledOut: [{ evidence: { line: 1 } }] });
    expect((await diagnoseSaved({ ...files, 'job.sh': '#!/bin/bash\n./monitor\n' })).cause.category).toBe('killed');
  });

  test.each([
    ['attempt 1 failed, retrying', 'succeeded'],
    ['sample B', 'failed'],
  ])('reads a failed step, then "%s", then a good step as %s', async (between, outcome) => {
    const log = `${TRACEBACK}srun: error: n01: task 0: Exited with exit code 1\n${between}\nwrote out.h5\n`;
    const rows = sacct(COMPLETED, { JobID: '700.0' }, { JobID: '700.1', ...COMPLETED });
    expect((await diagnoseSaved({ 'sacct.txt': rows, 'slurm-700.out': log })).outcome).toBe(outcome);
  });

  test.each([
    ['01:02:00', 'time-limit'],
    ['04:00:00', 'unknown'],
  ])('reads death by USR1 an hour into a limit of %s as %s', async (Timelimit, category) => {
    const row = { ExitCode: '0:10', Timelimit, SubmitLine: 'sbatch --signal=B:USR1@120 job.sh' };
    expect((await diagnoseSaved({ 'sacct.txt': sacct(row) })).cause.category).toBe(category);
  });

  test('does not take 127 for a missing command when the status was 255', async () => {
    expect(factOf(await corpus('exit-255-shown-as-127'), 'Exit')).toContain('was 255');
  });

  test('says that a script ran on without set -e', async () => {
    expect(factOf(await corpus('first-error-buried-no-set-e'), 'Ran on')).toContain('set -e');
  });

  test('offers a smaller run for a fault that does not depend on size', async () => {
    const row = { NNodes: '8', AllocCPUS: '256', NTasks: '32', Elapsed: '00:00:20', End: '2025-06-01T10:00:20' };
    const report = await diagnoseSaved({
      'sacct.txt': sacct(row),
      'slurm-700.out': "ModuleNotFoundError: No module named 'h5py'\n",
    });
    expect(factOf(report, 'Reproduce') ?? report.next.cost).toMatch(
      /--nodes=1 --ntasks=4 --time=00:05:00 .* At most 3 core-hours/,
    );
  });

  test('creates the log folder that Slurm could not write to', async () => {
    expect((await corpus('output-directory-missing')).next.command).toMatch(
      /^mkdir -p \/scratch\/mchen\/docking\/logs && /,
    );
  });

  test('lists the whole checklist on request', async () => {
    const { details } = await corpus('oom-mpi-rank-cascade', { details: true });
    const labels = [
      'Job',
      'Script',
      'Folder',
      'Log',
      'State',
      'Step',
      'Resources',
      'Scheduler',
      'Application',
      'Not found',
    ];
    expect([...new Set(details.checklist.map(({ label }) => label))]).toEqual(labels);
    expect(details.memory.at(-1)).toEqual({ label: '48224.0', peakBytes: 124_692 * 1024, limitBytes: 120 * 1024 ** 2 });
  });
});

describe('commands', () => {
  test('keeps the first submission, less what was tied to its moment', async () => {
    const SubmitLine = 'sbatch -p main --parsable -d afterok:5 --mem 8G run.sh S1';
    const { next } = await diagnoseSaved({ 'sacct.txt': sacct({ ...OOM, SubmitLine }) });
    expect(next.command).toBe('cd /data/run && sbatch -p main --mem=16G run.sh S1');
  });

  test.each(['sbatch --wrap python fit.py', 'sbatch -J my job run.sh', 'srun python fit.py'])(
    'offers none for %s',
    async (SubmitLine) => {
      expect((await diagnoseSaved({ 'sacct.txt': sacct({ ...OOM, SubmitLine }) })).next.command).toBeUndefined();
    },
  );

  test('quotes what a shell would act on', async () => {
    const WorkDir = "/data/it's $(here); x";
    const { next } = await diagnoseSaved({
      'sacct.txt': sacct({ ...OOM, WorkDir, SubmitLine: 'sbatch -J `a` job.sh' }),
    });
    const echo = 'cd() { printf "%s\\n" "$@"; }; sbatch() { cd "$@"; };';
    expect(execFileSync('sh', ['-c', echo + next.command], { encoding: 'utf8' })).toBe(
      `${WorkDir}\n-J\n\`a\`\n--mem=16G\njob.sh\n`,
    );
  });
});

describe('arrays', () => {
  test('gives each group the list that retries it', async () => {
    const { groups } = await corpus('array-three-causes');
    expect(groups.map(({ category, next }) => [category, /--array=(\S+)/.exec(next.command)[1]])).toEqual([
      ['host-oom', '4,11-12,19'],
      ['missing-file', '7,21-22'],
      ['time-limit', '2'],
    ]);
  });

  test('matches logs to tasks by raw id or by index, and counts tasks that never started', async () => {
    const { groups, subject } = await diagnoseSaved({
      'sacct.txt': sacct(
        { JobID: '700_1', JobIDRaw: '701' },
        { JobID: '700_2', JobIDRaw: '702' },
        { ...PENDING, JobID: '700_[3-9]', Reason: 'QOSMaxJobsPerUserLimit' },
      ),
      'logs/fit-701.err': TRACEBACK,
      'logs/part_2.log': 'fit.sh: line 3: bwa: command not found\n',
    });
    expect(groups.map(({ evidence }) => evidence[0].file)).toEqual(['logs/fit-701.err', 'logs/part_2.log']);
    expect(subject.members.byStatus).toEqual({ FAILED: 2, PENDING: 7 });
  });

  test('groups the logs of an array that has no records', async () => {
    const { groups } = await diagnoseSaved({
      'slurm-7_1.out': TRACEBACK,
      'slurm-7_2.out': 'done\n',
      'slurm-7_3.out': TRACEBACK,
    });
    expect(groups).toMatchObject([{ count: 2, members: [{ id: '7_1' }, { id: '7_3' }] }]);
  });
});

describe('saved files', () => {
  test("takes the job whose log is there, and not another job's log", async () => {
    const report = await diagnoseSaved({
      'today.txt': sacct({ JobID: '699', ...OOM }, {}, { JobID: '701', ...TIMEOUT }),
      'slurm-700.out': TRACEBACK,
      'slurm-12.out': 'Segmentation fault\n',
    });
    expect(report).toMatchObject({
      subject: { label: 'Job 700 (fit)' },
      cause: { category: 'application' },
      otherFaults: [],
    });
  });

  test('reads a log that starts with records as a log', async () => {
    const queue = ' JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n 700 main fit ana R 0:01 1 n01\n';
    expect(await diagnoseSaved({ 'slurm-700.out': queue + TRACEBACK })).toMatchObject({
      outcome: 'failed',
      cause: { category: 'application' },
    });
  });

  test('says so when it cannot read the times', async () => {
    const { missing } = await diagnoseSaved({ 'sacct.txt': sacct({ Start: '01/06/2025 10:00' }) });
    expect(missing.at(-1).what).toContain("01/06/2025 10:00 is not in Slurm's standard format");
  });

  test('goes on from the log when the JSON was cut short', async () => {
    const report = await diagnoseSaved({
      'sacct.json': '{"jobs": [{"allocation_nodes": 1,',
      'slurm-700.out': TRACEBACK,
    });
    expect(report.cause.category).toBe('application');
    expect(report.missing.at(-1).what).toContain('sacct.json is not whole JSON');
  });
});

describe('a working directory that the node could not enter', () => {
  const NOTICE = "slurmstepd: error: couldn't chdir to `/data/run': No such file or directory: going to /tmp instead\n";
  const jobWith = (log, row = {}) =>
    diagnoseSaved({ 'sacct.txt': sacct(row), 'slurm-700.out': NOTICE.repeat(2) + log });

  test('is no failure by itself', async () => {
    expect(await diagnoseSaved({ 'run.err': NOTICE.repeat(2) })).toMatchObject({ outcome: 'unknown', cause: null });
    const report = await jobWith('', { State: 'COMPLETED', ExitCode: '0:0' });
    expect([report.outcome, report.ruledOut[0].summary]).toEqual(['succeeded', expect.stringContaining('ran in /tmp')]);
  });

  test.each(['cat: input.txt: No such file or directory\n', ''])('is what to mend after %j', async (log) => {
    const report = await jobWith(log);
    expect(report.next.action).toContain('Submit it from a folder that the compute nodes can enter');
    expect(factOf(report, 'Path')).toContain('ran in /tmp');
    expect(report.ruledOut).toEqual([]);
  });

  test('has no bearing on a full path', async () => {
    expect((await jobWith('cat: /ref/hg38.fa: No such file or directory\n')).next.action).toContain('/ref/hg38.fa');
  });
});

test("does not raise --time for the script's own `timeout`", async () => {
  const report = await diagnoseSaved({ 'sacct.txt': sacct({ ExitCode: '124:0' }), 'slurm-700.out': 'solving\n' });
  expect([report.cause.category, report.next.command]).toEqual(['time-limit', undefined]);
  expect(report.next.action).toContain('gives to `timeout`');
  expect(factOf(report, 'Time')).toContain('limit of 4h was not reached');
});

test.each([
  ['OUT_OF_MEMORY', /Ask for more memory \(--mem\)/],
  ['TIMEOUT', /--time/],
  ['CANCELLED', /job's history/],
  ['NODE_FAIL', /support/],
  ['PREEMPTED', /not preempted/],
])('has a step of its own for a bare %s, in a record or a footer', async (state, action) => {
  const footer = `working\n\nJob ID: 77\nState: ${state} (exit code 0)\nJob Wall-clock time: 00:10:00\n`;
  for (const files of [{ 'sacct.txt': `JobID|State|ExitCode\n77|${state}|0:0\n` }, { 'run.log': footer }])
    expect((await diagnoseSaved(files)).next.action).toMatch(action);
});

test('tells a step that was cancelled from a kill by the kernel', async () => {
  const step = { JobID: '700.0', State: `CANCELLED by ${process.getuid()}`, ExitCode: '0:9' };
  const log = 'srun: error: n01: task 0: Killed\n';
  const report = await diagnoseSaved({ 'sacct.txt': sacct({ ExitCode: '9:0' }, step), 'slurm-700.out': log });
  expect(factOf(report, 'State')).toContain("Step 700.0 was cancelled in the name of the job's owner");
  expect(report.next.action).toContain('scancel 700.0');
});

test('says whom a singleton waits for', async () => {
  const row = { ...PENDING, Reason: 'Dependency', SubmitLine: 'sbatch -d singleton job.sh' };
  expect((await diagnoseSaved({ 'sacct.txt': sacct(row) })).next.command).toBe('squeue --me --name=fit');
});
