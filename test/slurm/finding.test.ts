import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { diagnose } from '../../src/features/diagnose/diagnose.js';
import { scratchFolder } from '../support/cli.js';
import { diagnoseSaved, FORGETFUL, factOf, fakeSlurm, sacct } from './support.js';

const FIXTURES = 'test/fixtures/finding';
const saved = (name, ...ids) => diagnose([...ids, `${FIXTURES}/${name}`], { offline: true, details: true });
const fixture = (name) => fs.readFileSync(`${FIXTURES}/own-log/${name}`, 'utf8');
const TRACEBACK = 'Traceback (most recent call last):\n  File "fit.py", line 3, in <module>\nKeyError: \'lr\'\n';
const COMPLETED = { State: 'COMPLETED', ExitCode: '0:0' };
const WAITING = { State: 'PENDING', ExitCode: '0:0', Start: 'Unknown', End: 'Unknown', Reason: 'Dependency' };
const touch = (file, time) => fs.utimesSync(file, new Date(), new Date(`2025-06-01T${time}`));

/** A cluster whose scripts were written before its jobs were submitted, and whose other files as they ended. */
function cluster(files, ...rows) {
  const folder = fs.realpathSync(scratchFolder(files));
  for (const name of Object.keys(files)) touch(path.join(folder, name), name.endsWith('.sh') ? '09:00:00' : '11:00:00');
  const accounting = sacct(...(rows.length > 0 ? rows : [{}]).map((row) => ({ WorkDir: folder, ...row })));
  vi.stubEnv('PATH', fakeSlurm({ sacct: accounting, scontrol: FORGETFUL }).bin);
  return { folder, at: (name) => path.join(folder, name) };
}
afterEach(() => vi.unstubAllEnvs());

const script = (text) => ({ 'job.sh': `#!/bin/bash\n${text}\n`, 'slurm-700.out': 'start\n' });
const missingOf = ({ missing }) => missing.map(({ what }) => what).join('\n');

describe('following the script', () => {
  test.each([
    ['ownlog.sh', 'run.log', fixture('run.log'), {}],
    ['ownlog2.sh', 'results/S4/norm.err', TRACEBACK, {}],
    ['rbatch.sh', 'plot.Rout', fixture('plot.Rout'), {}],
    ['bg.sh', 'logs/S4.log', TRACEBACK, COMPLETED],
    ['arrown.sh', 'logs/norm_4.log', TRACEBACK, { JobID: '700_4', JobIDRaw: '702' }],
  ])('%s leads to %s', async (name, file, text, row) => {
    cluster({ 'job.sh': fixture(name), [file]: text, 'logs/norm_5.log': 'Segmentation fault\n' }, row);
    const report = await diagnose('700');
    expect([report.outcome, report.cause.evidence[0].file, report.otherFaults]).toEqual(['failed', file, []]);
    expect([factOf(report, 'Followed'), factOf(report, 'Script')]).toEqual([file, expect.stringMatching(/^Line \d: /)]);
  });

  test("takes a folder that the script does not set from its owner's environment", async () => {
    const { at } = cluster({ ...script('cd $SCRATCH/run\nfit 2> messages'), 'scratch/run/messages': TRACEBACK });
    vi.stubEnv('SCRATCH', at('scratch'));
    expect((await diagnose('700')).cause.evidence[0].file).toBe('scratch/run/messages');
  });

  test('passes over a file from before the job, and names one that was written since', async () => {
    const { at } = cluster({ ...script('a 2> old.err\nb 2> new.err'), 'old.err': TRACEBACK, 'new.err': TRACEBACK });
    touch(at('old.err'), '09:59:00');
    touch(at('new.err'), '11:01:00');
    const report = await diagnose('700');
    expect(report.cause.category).toBe('unknown');
    expect(missingOf(report)).toMatch(/new.err, but something has written there since/);
    expect(missingOf(report)).not.toContain('old.err');
  });

  test('names, and does not read, a link in place of the file', async () => {
    const elsewhere = path.join(scratchFolder({ notes: TRACEBACK }), 'notes');
    const { at } = cluster(script('a 2> run.err'));
    touch(elsewhere, '11:00:00');
    fs.symlinkSync(elsewhere, at('run.err'));
    const report = await diagnose('700');
    expect([report.cause.category, missingOf(report)]).toEqual([
      'unknown',
      expect.stringContaining('run.err was not read'),
    ]);
  });

  test('does not blame what a script that completed chose to ignore', async () => {
    cluster({ ...script('probe 2> probe.err || true'), 'probe.err': TRACEBACK }, COMPLETED);
    expect((await diagnose('700')).outcome).toBe('succeeded');
  });

  test.each([
    ['a name with an unknown part', 'fit 2> logs/$(date +%F).err', 'logs/2025-06-01.err'],
    ['a log that the script does not name', 'fit', 'fit.log'],
  ])('finds %s by its time', async (_, line, file) => {
    const others = { 'logs/2025-05-31.err': 'Killed\n', 'slurm-699.out': 'Segmentation fault\n' };
    touch(cluster({ ...script(line), ...others, [file]: TRACEBACK }).at('logs/2025-05-31.err'), '08:00:00');
    const report = await diagnose('700');
    expect([report.cause.evidence[0].file, factOf(report, 'Followed')]).toEqual([
      file,
      expect.stringContaining(`${file} (taken`),
    ]);
  });

  test("gives an array's task only a log that ended with it alone", async () => {
    const files = { ...script('fit 2> logs/$(pick).err\nfit 2>> all.err'), 'all.err': 'Killed\n' };
    const { at } = cluster(
      { ...files, 'logs/a.err': TRACEBACK, 'logs/b.err': 'Killed\n' },
      { JobID: '700_1', JobIDRaw: '701' },
    );
    expect(missingOf(await diagnose('700_1'))).toContain("2 logs that may be this job's or others'");
    touch(at('logs/b.err'), '10:30:00');
    expect(factOf(await diagnose('700_1'), 'Followed')).toMatch(/^logs\/a.err \(taken/);
  });
});

describe('the script as evidence', () => {
  const withLog = (text, log) => diagnoseSaved({ 'sacct.txt': sacct({}), ...script(text), 'slurm-700.out': log });

  test('notices an #SBATCH below a command, and puts the script in the details', async () => {
    const report = await saved('late-sbatch/evidence');
    expect(factOf(report, 'Ignored')).toContain('Line 4 (#SBATCH --mem=2G)');
    expect(report.next).toMatchObject({
      action: expect.stringContaining('Move line 4 of late.sh'),
      command: expect.stringMatching(/sbatch late.sh$/),
    });
    expect(report.details.records.at(-1).text).toContain('echo starting');
  });

  test('notices an unset variable in the failing path', async () => {
    const report = await withLog('cat $DATA/in.csv', 'cat: /in.csv: No such file or directory\n');
    expect(report.next.action).toContain('Set $DATA in job.sh above line 2');
  });

  test('notices a lost backslash', async () => {
    const log =
      'fit: error: the following arguments are required: --out\nslurm_script: line 4: --out: command not found\n';
    expect((await withLog('fit \\\n  --in a\n  --out b', log)).next.action).toContain(
      'End line 3 of job.sh with a backslash',
    );
  });

  test("reads sacct's 13 as SIGPIPE where the script has such a pipeline", async () => {
    const report = await saved('after-minjobage/sigpipe');
    expect([report.cause.rule, factOf(report, 'Script')]).toEqual([
      'exit/pipe-closed',
      'Line 5: seq 1 10000000 | head -n 2',
    ]);
    expect((await diagnoseSaved({ 'sacct.txt': sacct({ ExitCode: '13:0' }), ...script('fit') })).cause.category).toBe(
      'unknown',
    );
  });

  test('quotes no line of a script that was edited since, and says so', async () => {
    const { at } = cluster({ ...script('bwa'), 'slurm-700.out': 'slurm_script: line 2: bwa: command not found\n' });
    expect(factOf(await diagnose('700'), 'Script')).toBe('Line 2: bwa');
    touch(at('job.sh'), '10:30:00');
    const report = await diagnose('700');
    expect([factOf(report, 'Script'), missingOf(report)]).toEqual([
      undefined,
      expect.stringContaining('was changed after'),
    ]);
  });
});

describe('dependencies', () => {
  const after = (JobID, dependency, row) => ({
    ...WAITING,
    JobID,
    SubmitLine: `sbatch -d ${dependency} next.sh`,
    ...row,
  });
  const judge = (id, ...rows) => diagnose([id, scratchFolder({ 'sacct.txt': sacct(...rows) })], { offline: true });

  test('goes back along a chain of any length to the fault', async () => {
    const chain = Array.from({ length: 30 }, (_, at) => after(String(701 + at), `afterok:${700 + at}`));
    cluster({ 'slurm-700.out': TRACEBACK }, {}, ...chain);
    const report = await diagnose('730');
    expect(factOf(report, 'Waiting')).toContain('never start');
    expect(factOf(report, 'Dependency')).toMatch(/28 more jobs.*Job 700 \(fit\) is FAILED/);
    expect(factOf(report, 'Its fault')).toMatch(/^Job 700 .*slurm-700.out:3/);
  });

  test('reads a chain from saved records, and promises nothing from half of one', async () => {
    expect((await saved('chain-never-starts', '48120')).next.command).toBe('firstfault 48111');
    expect(JSON.stringify(await saved('chain-never-starts/evidence'))).not.toMatch(/starts by itself|can start/);
  });

  test('blames the dependency after the controller has forgotten the job', async () => {
    expect(await saved('after-minjobage/dep')).toMatchObject({
      cause: { category: 'job-dependency' },
      next: { command: 'firstfault 48111' },
    });
  });

  test.each([
    ['afterok:700', true],
    ['afterok:699:700', true],
    ['afterany:700', false],
    ['afternotok:700', false],
    ['afternotok:699', true],
    ['afterok:700?afterok:699', false],
    ['afterany:701', true],
    ['afterok:702', false],
  ])('takes %s as blocked: %s', async (dependency, isBlocked) => {
    const rows = [{ JobID: '699', ...COMPLETED }, {}, after('701', 'afterok:700'), after('702', dependency)];
    expect((await judge('702', ...rows)).cause?.category).toBe(isBlocked ? 'job-dependency' : undefined);
  });
});

describe('choosing', () => {
  test("counts only the job's files in a folder of many", async () => {
    expect((await saved('job-plus-folder/evidence', '48105')).cause.evidence[0].file).toBe('run.log');
    const { folder } = cluster({
      ...script('fit'),
      'slurm-699.out': 'Killed\n',
      'old.log': TRACEBACK,
      'slurm-700.out': 'bwa: command not found\n',
    });
    const { details } = await diagnose(['700', folder], { details: true });
    expect(details.checklist.filter(({ label }) => label === 'Log')).toHaveLength(1);
  });

  test("reads the metrics beside a job's log, unless other jobs share the folder", async () => {
    const rows = Array.from({ length: 200 }, (_, step) => `${step},${step < 150 ? 2 - step / 100 : 'nan'}\n`);
    const files = {
      'sacct.txt': sacct(COMPLETED),
      'slurm-700.out': 'start\n',
      'metrics.csv': `step,loss\n${rows.join('')}`,
    };
    const judge = (more) => diagnose(['700', scratchFolder({ ...files, ...more })], { offline: true });
    expect((await judge({})).cause.category).toBe('numerical');
    expect((await judge({ 'slurm-699.out': 'start\n' })).cause).toBeNull();
  });

  test('with no target, takes a later job that ran on past its fault', async () => {
    const later = (JobID, End) => ({ JobID, End: `2025-06-01T${End}`, ...COMPLETED });
    cluster(
      { 'slurm-701.out': `${TRACEBACK}finished\n`, 'slurm-702.out': 'ok\n' },
      {},
      later('701', '11:30:00'),
      later('702', '12:00:00'),
    );
    const report = await diagnose([]);
    expect([report.subject.label, factOf(report, 'Chosen')]).toEqual([
      'Job 701 (fit)',
      expect.stringContaining('1 other job ended after it'),
    ]);
  });
});
