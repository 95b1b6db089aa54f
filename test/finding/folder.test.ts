import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { withContext } from '../../src/gather/context.js';
import { collect, diagnose, renderReport } from '../../src/index.js';
import { sacct } from '../slurm/support.js';
import { scratchFolder } from '../support/cli.js';
import { DAY, datedFolder, FINE, KEY_ERROR, OOM, R_ERROR } from './support.js';

const reportOn = (files) => diagnose(datedFolder(files), { offline: true });
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
const kindsIn = async (files) => {
  const { files: found } = await withContext({}, (context) => context.inventory([scratchFolder(files)]));
  return Object.fromEntries(found.map(({ name, kind }) => [name, kind]));
};

describe('a folder of many jobs', () => {
  const JOBS = { 'slurm-31007.out': [OOM, 35 * DAY], 'slurm-35500.out': [FINE, 14 * DAY], 'slurm-39912.out': R_ERROR };

  it('reports the newest, says so, and lists the others', async () => {
    const report = await reportOn(JOBS);
    expect(report).toMatchObject({ cause: { category: 'environment' }, otherFaults: [] });
    expect(report.otherRuns).toEqual([
      { label: 'slurm-35500.out', outcome: 'succeeded', category: null },
      { label: 'slurm-31007.out', outcome: 'failed', category: 'host-oom' },
    ]);
    for (const format of ['text', 'markdown', 'html']) {
      const shown = await renderReport(report, { format });
      expect(shown).toContain('the newest of 3 runs');
      expect(shown).toContain('failed, out of host memory');
    }
  });

  it.each([
    ['ids, in a copy that lost the times', { 'slurm-9999.out': OOM, 'slurm-10001.out': KEY_ERROR }],
    ['times, before ids', { 'slurm-20.out': [OOM, 90], 'slurm-10.out': KEY_ERROR }],
    ['pairs with ids', { 'a_48100.out': '', 'a_48100.err': OOM, 'b_48101.out': 'go\n', 'b_48101.err': KEY_ERROR }],
    [
      'a folder for each stream',
      { 'out/4100.txt': 'go\n', 'err/4100.txt': OOM, 'out/4200.txt': 'go\n', 'err/4200.txt': KEY_ERROR },
    ],
    ["PBS's names", { 'job.sh.o4100': 'go\n', 'job.sh.e4100': OOM, 'job.sh.o4200': 'go\n', 'job.sh.e4200': KEY_ERROR }],
    ['dates', { 'train_2025-06-01_1200.log': OOM, 'train_2025-06-02_0900.log': KEY_ERROR }],
    [
      'dated folders',
      { 'outputs/2025-06-01/12-00-00/main.log': OOM, 'outputs/2025-06-01/12-30-00/main.log': KEY_ERROR },
    ],
    ['a series', { 'try1.log': [OOM, 30], 'try2.log': KEY_ERROR }],
    ['one name in several folders', { 'base/train.log': [OOM, 200], 'large/train.log': KEY_ERROR }],
    [
      'a folder of records for each',
      {
        'a/sacct.txt': sacct({ JobID: '7' }),
        'a/run.log': OOM,
        'b/sacct.txt': sacct({ JobID: '8' }),
        'b/run.log': KEY_ERROR,
      },
    ],
    ['a long pause', { 'old.log': [OOM, 120], 'run.log': KEY_ERROR }],
    ["a job's own log", { 'logs/slurm-1.out': [OOM, DAY], 'logs/slurm-2.out': 'go\n', 'run.log': KEY_ERROR }],
    [
      'notes that were edited since',
      { 'slurm-1.out': [OOM, DAY], 'slurm-2.out': [KEY_ERROR, 60], 'notes.txt': 'try again\n' },
    ],
  ])('tells two runs apart by %s', async (_, files) => {
    const { cause, otherRuns } = await reportOn(files);
    expect(cause.evidence[0].text).toContain('KeyError');
    expect(otherRuns).toMatchObject([{ category: 'host-oom' }]);
  });

  const WAITED = 'RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.1]:4242\n';
  it.each([
    ['ranks', many(20, (rank) => [`rank_${1000 + rank}.log`, [rank === 3 ? KEY_ERROR : 'go\n', rank === 3 ? 50 : 0]])],
    [
      "ranks' folders",
      many(4, (at) => [`x/attempt_0/${at >> 1}/std${at % 2 ? 'err' : 'out'}.log`, at === 1 ? KEY_ERROR : 'go\n']),
    ],
    ['nodes', { 'cn01.out': ['go\n', 30], 'cn01.err': [KEY_ERROR, 30], 'cn02.out': 'go\n', 'cn02.err': WAITED }],
    ['rotated logs', { 'app.log.2': ['go\n', 9 * DAY], 'app.log.1': [KEY_ERROR, 2 * DAY], 'app.log': '' }],
    ["a job's several files", { 'slurm-48100.out': 'go\n', 'prepare.log': [KEY_ERROR, 40], 'size_20000.out': 'go\n' }],
    [
      "a job's programs",
      { 'job.out': 'go\n', 'job.err': 'Terminated\n', 'solver.out': 'go\n', 'solver.err': KEY_ERROR },
    ],
    [
      "a tracker's logs",
      {
        'job.out': 'go\n',
        'job.err': KEY_ERROR,
        'wandb/run-20250601_120000-x1/logs/debug.log': 'go\n',
        'wandb/run-20250601_120000-x1/files/output.log': 'go\n',
      },
    ],
    ['processes', { 'server_41234.log': KEY_ERROR, 'server_41235.log': 'go\n' }],
    ["an array's tasks", { 'slurm-48100_1.out': [KEY_ERROR, DAY], 'slurm-48100_2.out': FINE }],
  ])('keeps %s together', async (_, files) => {
    const { cause, otherRuns } = await reportOn(files);
    expect(cause.evidence[0].text).toContain('KeyError');
    expect(otherRuns).toBeUndefined();
  });

  it('reports the one that failed of many that ended together with no ids', async () => {
    const { subject, cause } = await reportOn(many(30, (at) => [`sample_${at}.log`, at === 7 ? KEY_ERROR : FINE]));
    expect(subject.label).toBe('sample_7.log, one of 30 runs,');
    expect(cause.category).toBe('application');
  });

  it("reads a run's own metrics, and not those of the run before", async () => {
    const metrics = (last) =>
      Array.from({ length: 60 }, (_, step) => `{"step": ${step}, "loss": ${step < 40 ? 2 - step / 50 : last}}\n`).join(
        '',
      );
    const runs = (old, latest) => ({
      'slurm-1.out': ['training\n', DAY],
      'a/metrics.jsonl': [metrics(old), DAY],
      'slurm-2.out': 'training\n',
      'b/metrics.jsonl': metrics(latest),
    });
    expect((await reportOn(runs('1.2', 'NaN'))).cause.category).toBe('numerical');
    expect(await reportOn(runs('NaN', '1.2'))).toMatchObject({ cause: null, otherRuns: [{ category: 'numerical' }] });
  });

  it('does not call a job the newest when a later one has printed nothing', async () => {
    const { subject, otherRuns } = await reportOn({ 'slurm-1.out': [OOM, 60], 'slurm-2.out': '' });
    expect(subject.label).not.toContain('newest');
    expect(otherRuns).toEqual([{ label: 'slurm-2.out', outcome: 'unknown', category: null }]);
  });

  it('says how many runs it did not read', async () => {
    const { otherRuns, missing } = await reportOn(many(30, (at) => [`slurm-${100 + at}.out`, FINE]));
    expect(otherRuns).toHaveLength(20);
    expect(missing).toEqual([
      { what: 'Not read: 9 other runs.', command: expect.stringContaining('firstfault list ') },
    ]);
  });

  it('parts the files that were named only by their job ids', async () => {
    const folder = datedFolder({ ...JOBS, 'a.log': [OOM, 9 * DAY], 'b.log': FINE });
    expect((await diagnose(`${folder}/slurm-*.out`, { offline: true })).otherRuns).toHaveLength(2);
    expect((await diagnose(`${folder}/*.log`, { offline: true })).otherRuns).toBeUndefined();
  });

  it('collects only the run that it reports', async () => {
    const output = path.join(scratchFolder(), 'evidence');
    await collect(datedFolder(JOBS), { offline: true, output });
    expect(fs.readdirSync(output).filter((name) => name.endsWith('.out'))).toEqual(['slurm-39912.out']);
  });
});

describe('data files', () => {
  it('are not logs, and a log that was saved as Markdown is', async () => {
    expect(
      await kindsIn({
        'energy.xvg': '# made by a tool\n@ title "E"\n0 1.5\n1 1.4e-2\n2 -3\n3 4\n',
        'run.md': `\`\`\`\n${KEY_ERROR}\`\`\`\n`,
        'trial_0.md': `# Parameters\n\n  name: trial\n\n# Output\n\n${KEY_ERROR}`,
        'design.md': `# Design\n\nWe saw this when the labels were missing:\n\n\`\`\`\n${KEY_ERROR}\`\`\`\n`,
        'NOTES.md': `# Notes\n\nLast week:\n\n${KEY_ERROR}`,
        'CHANGELOG.md': '## 1.0\n\n- Error: fixed\n',
      }),
    ).toEqual({
      'energy.xvg': 'data',
      'run.md': 'log',
      'trial_0.md': 'log',
      'design.md': 'data',
      'NOTES.md': 'data',
      'CHANGELOG.md': 'data',
    });
  });

  it('are not all opened, and hide no record among them', async () => {
    const kinds = await kindsIn({ ...many(200, (at) => [`row_${at}.json`, '{}']), 'wf.json': '{"workflowName": "a"}' });
    expect(Object.keys(kinds).length).toBeLessThan(100);
    expect(kinds['wf.json']).toBe('cromwell-metadata');
  });
});
