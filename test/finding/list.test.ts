import path from 'node:path';
import { expect, it } from 'vitest';
import { diagnose, list, renderList } from '../../src/index.js';
import { BLANK_JOB } from '../../src/model/sweep.js';
import { firstfault } from '../support/cli.js';
import { DAY, datedFolder, FINE, KEY_ERROR, OOM } from './support.js';

const JOBS = {
  'logs/align_31007.out': ['aligning\n', 35 * DAY],
  'logs/align_31007.err': [OOM, 35 * DAY],
  'logs/slurm-35500.out': [FINE, 14 * DAY],
  'logs/train_39912.out': 'loading\n',
  'logs/train_39912.err': `TOKEN=hf_${'a1B2'.repeat(9)}\n${KEY_ERROR}`,
  'requirements.txt': ['torch\n', 3 * DAY],
};

// Threads would cost more than these logs do.
const listOf = (folder, options = {}) => list(folder, { offline: true, roots: [folder], ...options });

it("gives a row for each of a folder's jobs, newest first, that agrees with its own report", async () => {
  const folder = datedFolder(JOBS);
  const { jobs, hasMore } = await listOf(folder);
  expect(jobs.map(({ id, name, outcome, category }) => [id, name, outcome, category])).toEqual([
    ['39912', 'logs/train_39912.out', 'failed', 'application'],
    ['35500', 'logs/slurm-35500.out', 'succeeded', null],
    ['31007', 'logs/align_31007.out', 'failed', 'host-oom'],
  ]);
  expect(hasMore).toBe(false);
  expect(jobs[0]).toMatchObject({ file: 'logs/train_39912.err', ended: expect.stringMatching(/^20\d\d-/) });
  for (const { id, outcome, summary } of jobs) {
    const report = await diagnose(path.join(folder, `logs/*${id}.*`), { offline: true });
    expect([report.outcome, report.cause?.summary ?? null]).toEqual([outcome, summary]);
  }
});

it.each([
  [{ name: 'al*n' }, ['31007'], false],
  [{ since: '3w' }, ['39912', '35500'], false],
  [{ until: '1w' }, ['35500', '31007'], false],
  [{ limit: 1 }, ['39912'], true],
])('takes %j', async (options, ids, hasMore) => {
  expect(await listOf(datedFolder(JOBS), options)).toMatchObject({ jobs: ids.map((id) => ({ id })), hasMore });
});

it('says what is wrong with a call', async () => {
  const folder = datedFolder(JOBS);
  await expect(listOf(folder, { user: 'u1' })).rejects.toThrow('--user selects jobs from accounting');
  await expect(list(datedFolder({ 'a.py': 'pass' }))).rejects.toThrow('holds no log');
  await expect(list('no-such-name')).rejects.toThrow('give --name');
  await expect(list(path.join(folder, 'requirements.txt'))).rejects.toThrow('is not a folder');
  await expect(listOf(folder, { roots: [path.join(folder, 'logs')] })).rejects.toThrow('outside the folders');
});

it("gives an array's tasks that fared alike one line", async () => {
  const task = (index, outcome) => ({ ...BLANK_JOB, id: `48104_${index}`, name: 'scan', outcome });
  const jobs = [task(4, 'succeeded'), task(3, 'failed'), task(2, 'succeeded'), task(1, 'succeeded')];
  const text = await renderList({ schemaVersion: 1, source: 'Jobs', jobs, hasMore: false });
  expect(text).toMatch(/48104_\[1-2,4\] +scan +succeeded\n48104_3 +scan +failed/);
});

it('is a command', async () => {
  const { stdout, status } = await firstfault(['list', '.'], { cwd: datedFolder(JOBS) });
  expect(status).toBe(0);
  expect(stdout).toMatch(/3 jobs, 2 failed[\s\S]*39912 .* failed +application error: KeyError/);
});
