import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/cli.js';
import { FORGETFUL, fakeSlurm, sacct, timedLines } from './support.js';

const NOT_FOUND = 'job.sh: line 3: bwa: command not found\n';
const OOM = { State: 'OUT_OF_MEMORY', ExitCode: '0:125' };

function cluster(files, ...rows) {
  const folder = scratchFolder(files);
  const accounting = sacct(...rows.map((row) => (row.JobID?.includes('.') ? row : { WorkDir: folder, ...row })));
  return { folder, ...fakeSlurm({ sacct: accounting, scontrol: FORGETFUL }) };
}

describe('targets', { timeout: 60_000 }, () => {
  test('finds the log of a job that the controller has forgotten, from its script', async () => {
    const files = { 'job.sh': '#!/bin/bash\n#SBATCH -e out/%x.%j.txt\n', 'out/fit.700.txt': NOT_FOUND };
    const { cause } = await cluster(files, {}).report(['700']);
    expect(cause.evidence[0]).toMatchObject({ file: 'out/fit.700.txt', line: 1 });
  });

  test('takes the latest failure when given nothing', async () => {
    const later = { End: '2025-06-02T00:00:00' };
    const rows = [
      { JobID: '699' },
      OOM,
      { JobID: '701', State: 'COMPLETED', ExitCode: '0:0', ...later },
      { JobID: '702', State: 'CANCELLED by 5', ...later },
    ];
    expect((await cluster({}, ...rows).report([])).subject.label).toBe('Job 700 (fit)');
  });

  test('judges a step by itself', async () => {
    const slurm = cluster({}, {}, { JobID: '700.0', State: 'COMPLETED', ExitCode: '0:0' }, { JobID: '700.1', ...OOM });
    expect((await slurm.report(['700.0'])).outcome).toBe('succeeded');
    expect((await slurm.report(['700.1'])).cause.category).toBe('host-oom');
    expect(await slurm.run(['700.5'])).toMatchObject({ status: 2, stderr: expect.stringContaining('has no step 5') });
  });

  test('passes the cluster to every query', async () => {
    const slurm = cluster({}, {});
    await slurm.run(['-M', 'north', '700']);
    expect(slurm.calls().filter((call) => !call.includes('--clusters=north'))).toEqual(['sacct --helpformat']);
  });

  test("joins a log to its job, but not another file with that job's number", async () => {
    const slurm = cluster({ 'slurm-700.out': 'step 1\n', 'old/slurm-700.out': NOT_FOUND }, OOM);
    expect((await slurm.report([`${slurm.folder}/slurm-700.out`])).cause.category).toBe('host-oom');
    expect(await slurm.report([`${slurm.folder}/old/slurm-700.out`])).toMatchObject({
      subject: { kind: 'log' },
      cause: { category: 'environment' },
    });
  });

  test('reads a log that is given beside the id once', async () => {
    const slurm = cluster({ 'slurm-700.out': NOT_FOUND }, {});
    const { details } = await slurm.report(['700', `${slurm.folder}/slurm-700.out`, '--verbose']);
    expect(details.checklist.filter(({ label }) => label === 'Log')).toHaveLength(1);
  });

  test('leaves alone a log that a later job has overwritten', async () => {
    const slurm = cluster({ 'run.log': NOT_FOUND }, { JobID: '9876543', StdOut: 'run.log' });
    expect((await slurm.report(['9876543'])).missing.map(({ what }) => what).join()).toContain("another job's output");
    fs.utimesSync(`${slurm.folder}/run.log`, new Date(), new Date('2025-06-01T11:00:05Z'));
    expect((await slurm.report(['9876543'])).cause.category).toBe('environment');
  });

  test("does not read, as another user's log, a file that is not theirs", async () => {
    const { missing, cause } = await cluster({ 'slurm-700.out': NOT_FOUND }, { UID: '54321' }).report(['700']);
    expect(cause.category).toBe('unknown');
    expect(missing.map(({ what }) => what).join()).toContain("does not belong to the job's owner");
  });

  test('sees a silence in a running log that has no timestamps', async () => {
    const slurm = cluster(
      { 'slurm-700.out': 'block done\n'.repeat(200) },
      { State: 'RUNNING', ExitCode: '0:0', End: 'Unknown' },
    );
    expect((await slurm.report(['700'])).outcome).toBe('running');
    fs.utimesSync(`${slurm.folder}/slurm-700.out`, new Date(), new Date(Date.now() - 3_000_000));
    expect((await slurm.report(['700'])).cause.summary).toContain('printed nothing for 50m');
  });

  test.each([
    ['', 'Job started\nHost: n01\nLoading modules\nPython 3.11.4\nCUDA 12.4\nRunning fit.py\n'],
    [' with stamps', timedLines(6, 2, () => 'copied a file to scratch')],
  ])("finds no rhythm in a script's opening lines%s", async (_, log) => {
    const slurm = cluster({ 'slurm-700.out': log }, { State: 'RUNNING', ExitCode: '0:0', End: 'Unknown' });
    fs.utimesSync(`${slurm.folder}/slurm-700.out`, new Date(), new Date(Date.now() - 3_588_000));
    expect(await slurm.report(['700'])).toMatchObject({ outcome: 'running', cause: null });
  });

  test('says what to do about a log that is empty, or was thrown away', async () => {
    const slurm = cluster({ 'slurm-700.out': '' }, {});
    const folder = `${scratchFolder()}/evidence`;
    await slurm.run(['collect', '700', '-o', folder]);
    for (const args of [['700'], [folder, '--offline']])
      expect((await slurm.report(args)).next.action).toContain('Add `set -x`');
    const { missing } = await cluster({}, { StdOut: '/dev/null' }).report(['700']);
    expect(missing.map(({ what }) => what).join()).toContain('its output was sent to /dev/null');
  });

  describe('an array whose tasks write to one log', () => {
    const task = (index, row) => ({
      JobID: `700_${index}`,
      JobIDRaw: `${703 - index}`,
      State: 'COMPLETED',
      ExitCode: '0:0',
      ...row,
    });
    const report = (output, states) => {
      const SubmitLine = `sbatch --array=1-3 -o ${output} job.sh`;
      const name = output.replace('%A', '700');
      const slurm = cluster(
        { [name]: NOT_FOUND },
        ...states.map((state, at) => task(at + 1, { SubmitLine, ...state })),
      );
      fs.utimesSync(`${slurm.folder}/${name}`, new Date(), new Date('2025-06-01T11:00:00Z'));
      return slurm.report(['700']);
    };

    test.each(['all.log', 'run2-%A.log'])('lays the error in %s only on the task that failed', async (output) => {
      const { groups } = await report(output, [{}, { State: 'FAILED', ExitCode: '127:0' }, {}]);
      expect(groups).toMatchObject([{ category: 'environment', members: [{ id: '700_2' }] }]);
    });

    test('still shows the error when all completed', async () => {
      expect((await report('all.log', [{}, {}, {}])).ruledOut[0].summary).toMatch(/bwa.*put %a in --output/);
    });
  });

  test('finds a fault under COMPLETED in a large array, and collects no healthy log but a baseline', async () => {
    const tasks = Array.from({ length: 70 }, (_, task) => `700_${task}`);
    const logs = tasks.map((id) => [`slurm-${id}.out`, id === '700_33' ? NOT_FOUND : 'done\n']);
    const slurm = cluster(
      Object.fromEntries(logs),
      ...tasks.map((JobID) => ({ JobID, State: 'COMPLETED', ExitCode: '0:0' })),
    );
    const expected = { outcome: 'failed', groups: [{ members: [{ id: '700_33' }] }], missing: [] };
    expect(await slurm.report(['700'])).toMatchObject(expected);
    const folder = `${scratchFolder()}/evidence`;
    await slurm.run(['collect', '700', '-o', folder]);
    expect(await slurm.report([folder, '--offline'])).toMatchObject(expected);
    expect(fs.readdirSync(folder).filter((name) => name.startsWith('slurm-')).length).toBeLessThan(3);
  });

  test.each([
    ["srun -n 2 -l -o 'rank-%t.log' ./fit", 'rank-1.log', 'failed'],
    ['srun --exclusive --error=fit.txt ./fit', 'fit.txt', 'failed'],
    ['srun -n 2 ./fit -o result.txt', 'result.txt', 'succeeded'],
  ])("reads only srun's own output under COMPLETED: %s", async (line, name, outcome) => {
    const files = { 'job.sh': `#!/bin/bash\n${line}\n`, 'slurm-700.out': '', [name]: NOT_FOUND };
    const slurm = cluster(files, { State: 'COMPLETED', ExitCode: '0:0' });
    for (const [file, time] of [
      ['job.sh', '09:00'],
      [name, '10:59'],
    ])
      fs.utimesSync(`${slurm.folder}/${file}`, new Date(), new Date(`2025-06-01T${time}:00Z`));
    expect(await slurm.report(['700'])).toMatchObject({ outcome, missing: [] });
  });

  test('finds a task that was cancelled before it started, once the controller has forgotten it', async () => {
    const row = {
      JobID: '700_[2-5]',
      State: 'CANCELLED by 54321',
      ExitCode: '0:0',
      Elapsed: '00:00:00',
      NodeList: 'None assigned',
    };
    const script = `case "$*" in *--jobs=700\\ *) echo '${sacct(row)}';; esac`;
    const { cause } = await fakeSlurm({ sacct: { script }, scontrol: FORGETFUL }).report(['700_4']);
    expect(cause.summary).toContain('cancelled before it started by the user with uid 54321');
  });

  test('asks the same number of questions about an array of any size', async () => {
    const calls = async (size) => {
      const slurm = cluster({}, ...Array.from({ length: size }, (_, task) => ({ JobID: `700_${task}`, ...OOM })));
      expect((await slurm.report(['700'])).groups[0].count).toBe(size);
      return slurm.calls().sort();
    };
    expect(await calls(300)).toEqual(await calls(3));
  });

  test('gives the same diagnosis from what collect saved', async () => {
    const slurm = cluster(
      { 'slurm-700.out': 'cat: data/a.txt: No such file or directory\n', 'job.sh': '#!/bin/bash\n' },
      {},
    );
    const folder = `${scratchFolder()}/evidence`;
    const live = await slurm.report(['700']);
    await slurm.run(['collect', '700', '-o', folder]);
    const saved = await slurm.report([folder, '--offline']);
    expect(live.next.action).toContain(`Create or fetch ${slurm.folder}/data,`);
    expect([saved.cause.summary, saved.facts, saved.next]).toEqual([live.cause.summary, live.facts, live.next]);
  });
});

describe('a Slurm that does not help', { timeout: 60_000 }, () => {
  const REFUSING = { script: 'echo "sacct: error: Connection refused" >&2; exit 1' };

  test.each([
    ['absent', {}, 'sacct is not installed'],
    ['refusing', { sacct: REFUSING, scontrol: FORGETFUL }, 'Connection refused'],
  ])('goes on from the log when it is %s', async (_, commands, problem) => {
    const report = await fakeSlurm(commands).report(['700'], { cwd: scratchFolder({ 'slurm-700.out': NOT_FOUND }) });
    expect(report.cause.category).toBe('environment');
    expect(report.missing.map(({ what }) => what).join()).toContain(problem);
  });

  test('gives up on one that hangs', async () => {
    const hanging = { script: 'exec /bin/sleep 300' };
    const log = `${scratchFolder({ 'slurm-700.out': NOT_FOUND })}/slurm-700.out`;
    expect((await fakeSlurm({ sacct: hanging, scontrol: hanging }).report([log])).cause.category).toBe('environment');
  });

  test('says so when it knows no such job', async () => {
    const result = await fakeSlurm({ sacct: sacct(), scontrol: FORGETFUL }).run(['700']);
    expect(result).toMatchObject({ status: 3, stderr: expect.stringContaining('no record of job 700') });
  });

  test('is not asked under --offline', async () => {
    const slurm = cluster({ 'slurm-700.out': NOT_FOUND }, {});
    await slurm.run(['700', `${slurm.folder}/slurm-700.out`, '--offline']);
    expect(slurm.calls()).toEqual([]);
  });
});
