import { beforeAll, describe, expect, it } from 'vitest';
import { KEY_ERROR } from '../finding/support.js';
import { startSlurmLab } from './support/slurm-lab.js';

const lab = startSlurmLab();

describe.skipIf(!lab)('the jobs of a real cluster', () => {
  const files = { 'text.dat': KEY_ERROR };
  const SCRIPTS = {
    healthy: 'echo done',
    failed: 'cat text.dat >&2; exit 1',
    redirected: 'cat text.dat > run.log; exit 1',
    pointed: 'cp text.dat step.log; echo "See step.log for details."; exit 1',
    piped: 'set -eo pipefail; yes | head -1',
    parent: `sbatch --wait --mem=50M --wrap 'cat text.dat; exit 1'`,
  };
  let since: string;
  let ids: Record<string, string>;

  const json = async (args) => JSON.parse((await lab.firstfault([...args, '--json'])).stdout);

  beforeAll(async () => {
    since = (await lab.run(['date', '+%Y-%m-%dT%H:%M:%S'])).stdout.trim();
    const run = async ([name, script]) => [
      name,
      (await lab.runJob(script, { files, args: [`--job-name=${name}`] })).id,
    ];
    ids = Object.fromEntries(await Promise.all(Object.entries(SCRIPTS).map(run)));
    const args = [`--dependency=afterok:${ids.failed}`, '--kill-on-invalid-dep=yes', '--job-name=behind'];
    ids.behind = (await lab.runJob('echo never', { args })).id;
    await lab.run(['sleep', '1']);
    ids.ranPast = (await run(['ranPast', 'cat text.dat >&2; echo "Job finished"']))[1];
    await lab.run(['sleep', '2']);
  });

  it("have one verdict in `list`, `sweep` and each job's own report", async () => {
    const { jobs } = await json(['list', '--since', since]);
    const swept = (await lab.firstfault(['sweep', '--since', since, '--format', 'jsonl'])).stdout.trim().split('\n');
    const verdicts = {};
    for (const [name, id] of Object.entries(ids)) {
      const { outcome, cause } = await json([id]);
      const verdict = { name, outcome, category: cause?.category ?? null };
      expect(jobs.find((job) => job.id === id)).toMatchObject(verdict);
      expect(swept.map((line) => JSON.parse(line)).find((job) => job.id === id)).toMatchObject(verdict);
      verdicts[name] = verdict.category ?? outcome;
    }
    expect(verdicts).toMatchObject({
      healthy: 'succeeded',
      failed: 'application',
      ranPast: 'application',
      redirected: 'application',
      pointed: 'application',
      behind: 'job-dependency',
    });
    const ended = jobs.filter((job) => job.ended !== null);
    expect(ended.map((job) => job.ended)).toEqual(
      ended
        .map((job) => job.ended)
        .sort()
        .reverse(),
    );
    expect((await json([])).subject.label).toContain(ids.ranPast);
    expect(ended[0].id).toBe(ids.ranPast);
  });

  it('include those that run, are held, or can never start', async () => {
    const submit = async (script, ...args) =>
      (await lab.submit(script, { args: ['--job-name=queued', '--mem=50M', ...args] })).id;
    const running = await submit('echo started; sleep 600');
    const held = await submit('true', '--hold', '--array=1-3');
    const failing = await submit('no-such-aligner');
    const stuck = await submit('true', `--dependency=afterok:${failing}`);
    await Promise.all([lab.waitFor(running, 'RUNNING'), lab.waitFor(failing)]);
    const listed = async (...args) =>
      (await json(['list', '--since', since, '--name', 'queued', ...args])).jobs.map(({ id, outcome, category }) => [
        id,
        outcome,
        category,
      ]);
    await expect.poll(listed, { timeout: 30_000, interval: 1000 }).toEqual([
      [stuck, 'pending', 'job-dependency'],
      [`${held}_[1-3]`, 'pending', null],
      [running, 'running', null],
      [failing, 'failed', 'environment'],
    ]);
    expect((await listed('--limit', '1')).map(([id]) => id)).toEqual([stuck, failing]);
    await lab.run(['scancel', running, held, stuck]);
  });

  it('are chosen by name', async () => {
    const { jobs } = await json(['list', '--since', since, '--name', 'ran*st']);
    expect(jobs.map(({ id }) => id)).toEqual([ids.ranPast]);
  });

  it('lead to those that they submitted', async () => {
    const { facts, next } = await json([ids.parent]);
    const [, child] = /^(\d+) failed \(application error\)/.exec(
      facts.find(({ label }) => label === 'Submitted').value,
    );
    expect(next.command).toBe(`firstfault ${child}`);
  });
});
