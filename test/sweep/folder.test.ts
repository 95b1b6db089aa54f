import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { diagnose, list, sweep } from '../../src/index.js';
import { putOnPath } from '../ssh/fake-ssh.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { countsOf, jsonOf, LOGS, logFiles, onOneThread } from './support.js';

const SACCT = `JobID|JobName|User|State|ExitCode|Elapsed|AllocCPUS|AllocTRES|NodeList
71|train|ravi|FAILED|1:0|02:00:00|16|cpu=16,gres/gpu=4,node=1|gpu07
`;

describe('sweep DIR', () => {
  it('groups logs and evidence folders, the same on one thread as on several', async () => {
    const folder = scratchFolder({
      ...logFiles({ environment: 5, 'disk-full': 2 }),
      'packed.log.gz': gzipSync(LOGS['disk-full']),
      'ticket/slurm-71.out': LOGS['gpu-oom'],
      'ticket/sacct.txt': SACCT,
      '.DS_Store': 'x',
    });
    const report = await sweep(folder, { workers: 3 });
    expect(countsOf(report)).toEqual([
      ['gpu-oom', 1],
      ['environment', 5],
      ['disk-full', 3],
    ]);
    expect(report.groups[0]).toMatchObject({
      coreHours: 32,
      gpuHours: 8,
      users: ['ravi'],
      members: [{ id: 'ticket' }],
    });
    expect(report.groups[1].example).toMatchObject({ file: 'environment-0.log', line: 5 });
    expect(report.totals).toMatchObject({ jobs: 9, missingEvidence: 0 });
    expect(await sweep(folder, { workers: 1 })).toEqual(report);
  });

  it('sweeps and lists an archive as the folder that it holds, also by a plan', async () => {
    const cwd = scratchFolder({ 'jobs/slurm-71.out': LOGS.environment, 'jobs/slurm-72.out': LOGS['gpu-oom'] });
    execFileSync('tar', ['czf', 'jobs.tgz', 'jobs'], { cwd });
    const archive = path.join(cwd, 'jobs.tgz');
    const { jobs } = await sweep(path.join(cwd, 'jobs'), { workers: 1 });
    expect((await sweep(archive, { workers: 3 })).jobs).toEqual(jobs);
    expect((await list(archive)).jobs.map(({ category }) => category)).toEqual(['gpu-oom', 'environment']);
    await onOneThread(['sweep', 'jobs.tgz', '--save-plan', 'plan'], { cwd });
    expect((await sweep(path.join(cwd, 'plan'))).jobs).toEqual(jobs);
  });

  it("takes a job's output and its errors for one job", async () => {
    const folder = scratchFolder({
      'fit_71.out': 'loading\n',
      'fit_71.err': LOGS.environment,
      'fit_72.out': LOGS['disk-full'],
      'scan.o9001': 'loading\n',
      'scan.e9001': LOGS['gpu-oom'],
      'rank0.out': LOGS['disk-full'],
      'rank1.err': LOGS['disk-full'],
    });
    const { jobs } = await sweep(folder, { workers: 1 });
    expect(jobs.map(({ id, file, category }) => [id, file, category]).sort()).toEqual([
      ['fit_71.out', 'fit_71.err', 'environment'],
      ['fit_72.out', 'fit_72.out', 'disk-full'],
      ['rank0.out', 'rank0.out', 'disk-full'],
      ['rank1.err', 'rank1.err', 'disk-full'],
      ['scan.o9001', 'scan.e9001', 'gpu-oom'],
    ]);
  });

  it('says that an archive is cut off', async () => {
    const cwd = scratchFolder({ 'a.log': LOGS.environment, 'b.log': 'step done\n'.repeat(500) });
    execFileSync('tar', ['cf', 'jobs.tar', 'a.log', 'b.log'], { cwd });
    fs.truncateSync(path.join(cwd, 'jobs.tar'), 3000);
    expect((await sweep(path.join(cwd, 'jobs.tar'))).missing[0].what).toContain('The rest of');
  });

  it.each(['slurm', 'training'])(
    'samples logs thinly, yet finds the causes that a diagnosis does in %s',
    async (kind) => {
      const folder = path.join('test/corpus', kind);
      for (const { id, outcome, category } of (await sweep(folder, { workers: 1 })).jobs) {
        const report = await diagnose(path.join(folder, id), { offline: true });
        expect([id, outcome, category]).toEqual([id, report.outcome, report.cause?.category ?? null]);
      }
    },
  );

  it('counts what it cannot read as missing evidence, and waits for no pipe', async () => {
    const folder = scratchFolder({
      ...logFiles({ environment: 1 }),
      'empty.log': '',
      'cut.gz': gzipSync(LOGS.environment).subarray(0, 30),
    });
    execFileSync('mkfifo', [path.join(folder, 'pipe.log')]);
    fs.symlinkSync('nowhere', path.join(folder, 'dangling.log'));
    fs.symlinkSync('environment-0.log', path.join(folder, 'link.log'));
    const report = await jsonOf(['sweep', folder]);
    expect(report.totals).toMatchObject({ jobs: 6, failed: 2, undecided: 4, missingEvidence: 4 });
    expect(report.missing[1].what).toBe('pipe.log is not a regular file, so it was not read.');
  });

  it.runIf(process.getuid?.() === 0)("follows no link to another owner's file", async () => {
    const secret = path.join(scratchFolder({ private: LOGS['disk-full'] }), 'private');
    const folder = scratchFolder({ 'job/own.log': 'started\n' });
    for (const link of ['direct.log', 'job/inner.log']) {
      fs.symlinkSync(secret, path.join(folder, link));
      fs.lchownSync(path.join(folder, link), 12_345, 12_345);
    }
    expect((await jsonOf(['sweep', folder])).totals).toMatchObject({ jobs: 2, failed: 0, missingEvidence: 2 });
  });

  it('runs no command, whatever the logs are called', async () => {
    const bin = putOnPath({ sacct: 'touch "$0.ran"', scontrol: 'touch "$0.ran"' });
    await sweep(scratchFolder({ 'slurm-1.out': LOGS.environment, 'two/sacct.txt': SACCT }), { workers: 1 });
    expect(fs.readdirSync(bin)).toEqual(['sacct', 'scontrol']);
  });

  it("adds the site's advice on its workers", async () => {
    const config = path.join(scratchFolder({ 'site.yaml': 'advice:\n  disk-full: Run myquota.\n' }), 'site.yaml');
    const { groups } = await sweep(scratchFolder(logFiles({ 'disk-full': 2 })), { config, workers: 2 });
    expect(groups[0].example.next).toMatch(/\. Run myquota\.$/);
  });

  it('works quietly on many threads', async () => {
    const result = await firstfault(['sweep', scratchFolder(logFiles({ environment: 300 })), '--workers', '12']);
    expect(result).toEqual({ status: 0, stdout: expect.stringContaining('300 of 300 jobs failed'), stderr: '' });
  });

  it('reports progress, and stops when aborted', async () => {
    const folder = scratchFolder(logFiles({ environment: 200 }));
    const controller = new AbortController();
    const seen = [];
    const onProgress = (progress) => seen.push(progress) && controller.abort();
    await expect(sweep(folder, { workers: 2, signal: controller.signal, onProgress })).rejects.toMatchObject({
      name: 'AbortError',
    });
    expect(seen).toEqual([{ message: expect.stringContaining('Diagnosed'), done: expect.any(Number), total: 200 }]);
  });

  it('masks secrets always, and names when asked', async () => {
    const token = `hf_${'aBcDeFgHiJ'.repeat(3)}kLmN`;
    const log = LOGS.environment.replace(/Module.*/, `ValueError: ravi on gpu07 was refused with ${token}`);
    const folder = scratchFolder({ 'a/slurm-71.out': log, 'a/sacct.txt': SACCT });
    const csv = async (...flags) => (await onOneThread(['sweep', folder, '--format', 'csv', ...flags])).stdout;
    expect(await csv()).toMatch(/ravi on gpu07 was refused/);
    expect(await csv()).not.toContain(token);
    expect(await csv('--redact')).toMatch(/was refused/);
    expect(await csv('--redact')).not.toMatch(/ravi|gpu07/);
  });

  it.each([
    [['absent'], 3, 'does not exist'],
    [['a.log'], 2, 'not a folder, an archive or a plan'],
    [['.', '--since', '1d'], 2, '--since selects jobs from accounting'],
    [['.', '--shard', '0/4'], 2, 'I from 1 to N'],
    [['.', '--shard', '5/4'], 2, 'I from 1 to N'],
    [['.', '--shard', '1/2', '--redact'], 2, 'give --redact to `merge`'],
    [['.', '--save-plan', 'no/plan'], 2, 'Cannot write no/plan'],
  ])('explains what is wrong with %j', async (args, status, said) => {
    const result = await onOneThread(['sweep', ...args], { cwd: scratchFolder({ 'a.log': LOGS.environment }) });
    expect(result).toEqual({ status, stdout: '', stderr: expect.stringContaining(said) });
  });
});

describe('merge', () => {
  async function shards() {
    const logs = scratchFolder(logFiles({ environment: 12, 'gpu-oom': 7 }));
    const cwd = scratchFolder();
    for (const at of [1, 2, 3]) await onOneThread(['sweep', logs, '--shard', `${at}/3`, '-o', `${at}.json`], { cwd });
    return { logs, cwd };
  }

  it('equals the one-piece sweep, and names a missing or repeated shard', async () => {
    const { logs, cwd } = await shards();
    expect(await jsonOf(['merge', '3.json', '1.json', '2.json'], { cwd })).toEqual(
      await jsonOf(['sweep', logs], { command: firstfault }),
    );
    const partial = await jsonOf(['merge', '1.json', '3.json', '1.json'], { cwd });
    expect(partial.missing.map(({ what }) => what)).toEqual([
      expect.stringContaining('Shard 2 of 3 is missing'),
      expect.stringContaining('Shard 1 is repeated'),
    ]);
    expect(partial.totals).toEqual((await jsonOf(['merge', '1.json', '3.json'], { cwd })).totals);
    expect((await onOneThread(['merge', '1.json', '--format', 'csv'], { cwd })).stderr).toContain('Shards 2-3 of 3');
  });

  it('names a file that is not a whole part', async () => {
    const { logs, cwd } = await shards();
    await onOneThread(['sweep', logs, '--json', '-o', 'whole.json'], { cwd });
    fs.truncateSync(path.join(cwd, '2.json'), 500);
    for (const [file, said] of [
      ['2.json', 'cut short'],
      ['whole.json', 'no valid `shard`'],
      ['4.json', 'Cannot read'],
    ]) {
      expect((await onOneThread(['merge', '1.json', file], { cwd })).stderr).toMatch(
        new RegExp(`(?=.*${file}).*${said}`),
      );
    }
  });
});
