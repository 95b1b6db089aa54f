import { describe, expect, it } from 'vitest';
import { startSlurmLab } from './support/slurm-lab.js';

const lab = startSlurmLab();

describe.skipIf(!lab)('a job that worked before, on a real cluster', () => {
  const json = async (args) => JSON.parse((await lab.firstfault([...args, '--json'])).stdout);

  it('names its last good run, and what changed since', async () => {
    const name = `--job-name=weekly-${process.pid}`;
    const good = await lab.runJob('echo "mylib version: 1.0"', { args: [name, '--mem=120M'] });
    const bad = await lab.runJob('echo "mylib version: 2.0"; exit 1', { args: [name, '--mem=60M'] });
    const { facts } = await json([bad.id]);
    expect(facts.find(({ label }) => label === 'Last good').value).toContain(`firstfault diff ${good.id} ${bad.id}`);
    const { changes } = await json(['diff', bad.id]);
    console.log((await lab.firstfault(['diff', bad.id])).stdout);
    expect(changes.slice(0, 2)).toMatchObject([
      { what: 'mylib version', before: '1.0', after: '2.0' },
      { what: 'memory', before: '120M', after: '60M' },
    ]);
  });
});
