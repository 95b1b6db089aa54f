import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { LOGS } from '../sweep/support.js';
import { installBinary } from './support/binary.js';
import { LAB_USER, startSlurmLab } from './support/slurm-lab.js';

const lab = startSlurmLab();

describe.skipIf(!lab)('a sweep of real accounting', () => {
  let filters: string[];
  let jobs: Record<string, { id: string; folder: string }>;

  const clock = async () => (await lab.run(['date', '+%Y-%m-%dT%H:%M:%S'])).stdout.trim();

  async function rowsOf(args) {
    const { stdout, stderr } = await lab.firstfault(['sweep', ...args, '--format', 'jsonl']);
    expect(stderr).toBe('');
    return stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  beforeAll(async () => {
    const since = await clock();
    const failing = (category) => ['cat text.dat; sleep 1; exit 1', { files: { 'text.dat': LOGS[category] } }];
    const submissions = {
      array: [failing('environment')[0], { ...failing('environment')[1], args: ['--array=1-4'] }],
      disk: failing('disk-full'),
      foreign: failing('gpu-oom'),
      hidden: ["srun bash -c 'head -c 400M /dev/zero | tail'; sleep 5", { args: ['--mem=50M'] }],
      healthy: ['echo done'],
    };
    const finished = Object.entries(submissions).map(async ([name, words]) => [name, await lab.runJob(...words)]);
    jobs = Object.fromEntries(await Promise.all(finished));
    fs.chownSync(path.join(jobs.foreign.folder, `slurm-${jobs.foreign.id}.out`), 0, 0);
    await lab.run(['sleep', '2']);
    filters = ['--since', since, '--until', await clock(), '--user', LAB_USER];
  });

  it("diagnoses each job, and leaves unread a log that is not its owner's", async () => {
    const rows = await rowsOf(filters);
    const rowsFor = (name) => rows.filter(({ id }) => id.split('_')[0] === jobs[name].id);
    expect(rowsFor('array').map(({ category }) => category)).toEqual(Array(4).fill('environment'));
    expect(rowsFor('disk')).toMatchObject([
      { category: 'disk-full', user: LAB_USER, account: 'proj-bio42', missing: null },
    ]);
    expect(rowsFor('disk')[0].coreHours).toBeGreaterThan(0);
    expect(rowsFor('hidden')).toMatchObject([{ state: 'COMPLETED', outcome: 'failed', category: 'host-oom' }]);
    expect(rowsFor('healthy')).toMatchObject([{ outcome: 'succeeded' }]);
    expect(rowsFor('foreign')).toMatchObject([{ outcome: 'failed', category: 'unknown', missing: expect.any(String) }]);
  });

  it('sees a step that died before the period began', async () => {
    const { id } = jobs.hidden;
    const end = (await lab.run(['sacct', '-j', id, '-XnP', '-o', 'End'])).stdout.trim();
    const since = new Date(Date.parse(`${end}Z`) - 1000).toISOString().slice(0, 19);
    expect(await rowsOf(['--since', since])).toContainEqual(expect.objectContaining({ id, category: 'host-oom' }));
  });

  it('selects by partition and account', async () => {
    const ids = async (...more) => (await rowsOf([...filters, ...more])).map(({ id }) => id);
    expect(await ids('--partition', 'compute', '--account', 'proj-bio42')).toContain(jobs.disk.id);
    expect(await ids('--partition', 'spot')).not.toContain(jobs.disk.id);
  });

  it('gives the same report as a job array of the executable, and asks accounting only for the plan', async () => {
    const cwd = lab.folder({
      'sweep-array.sh': fs.readFileSync('recipes/sweep-array.sh'),
      'bin/sacct': '#!/bin/sh\necho "in job [$SLURM_JOB_ID]" >>"$0.calls"; exec /usr/bin/sacct "$@"',
    });
    fs.chmodSync(path.join(cwd, 'bin/sacct'), 0o755);
    const env = { FIRSTFAULT: installBinary(cwd), PATH: `${cwd}/bin:/usr/sbin:/usr/bin:/bin`, CPUS: '2' };
    const { stdout, stderr } = await lab.run(['bash', 'sweep-array.sh', 'my week', '3', ...filters], { cwd, env });
    expect(stderr).toBe('');
    await lab.waitFor(/Job (\d+) will/.exec(stdout)[1]);
    const read = (name) => fs.readFileSync(path.join(cwd, name), 'utf8');
    for (const [format, extension] of [
      ['json', 'json'],
      ['csv', 'csv'],
      ['text', 'txt'],
    ]) {
      expect(read(`my week/report.${extension}`)).toBe(
        (await lab.firstfault(['sweep', ...filters, '--format', format])).stdout,
      );
    }
    expect(JSON.parse(read('my week/report.json')).totals.failed).toBeGreaterThanOrEqual(7);
    expect(new Set(read('bin/sacct.calls').trim().split('\n'))).toEqual(new Set(['in job []']));
  });
});
