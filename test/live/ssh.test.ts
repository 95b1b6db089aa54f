import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { connect } from '../mcp/client.js';
import { machineContract } from '../ssh/machine-contract.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { countsOf, jsonOf, LOGS, logFiles } from '../sweep/support.js';
import { LAB_USER, startSlurmLab } from './support/slurm-lab.js';
import { startSshd } from './support/sshd.js';

const lab = startSlurmLab();

const reportOf = (args, options) => jsonOf(args, { ...options, command: firstfault });

describe('a machine behind a real sshd', () => {
  machineContract(startSshd);
});

describe('--ssh', () => {
  it('gives the report that the cluster itself would, over one login, and leaves nothing there', async () => {
    const home = scratchFolder({ "it's $(a) run/train.log": LOGS['gpu-oom'] });
    const { logins } = await startSshd({ home });
    const remote = await reportOf(['--ssh', 'cluster', "it's $(a) run", '--verbose']);
    expect(remote.cause.category).toBe('gpu-oom');
    expect(remote).toEqual(await reportOf(["it's $(a) run", '--verbose'], { cwd: home }));
    expect(logins()).toBe(1);
    expect(fs.readdirSync(home, { recursive: true })).toHaveLength(2);
  });

  it('sweeps a folder over one login', async () => {
    const { logins } = await startSshd({ home: scratchFolder(logFiles({ environment: 9, 'disk-full': 4 })) });
    expect(countsOf(await reportOf(['sweep', '--ssh', 'cluster', '~']))).toEqual([
      ['environment', 9],
      ['disk-full', 4],
    ]);
    expect(logins()).toBe(1);
  });

  it('serves MCP from the remote home, and no further', async () => {
    const outside = path.join(scratchFolder({ 'other.log': LOGS.environment }), 'other.log');
    const { bin } = await startSshd({ home: scratchFolder({ 'train.log': LOGS['disk-full'] }) });
    const { call, refusal } = await connect({ args: ['--ssh', 'cluster'], env: { PATH: bin } });
    expect((await call('diagnose', { target: 'train.log' })).data.cause.category).toBe('disk-full');
    expect(await refusal('diagnose', { target: outside })).toContain('outside the folders');
  });

  it('says why a login was refused', async () => {
    (await startSshd({ home: scratchFolder() })).revokeKey();
    const { status, stderr } = await firstfault(['--ssh', 'cluster', 'train.log']);
    expect([status, stderr]).toEqual([3, expect.stringMatching(/Cannot log in to cluster .*Permission denied/)]);
  });

  it.skipIf(!lab)('diagnoses and sweeps real jobs from a laptop that has no Slurm and another time zone', async () => {
    const { id } = await lab.runJob('cat log; exit 1', { files: { log: LOGS.environment } });
    const { bin, logins } = await startSshd({ home: scratchFolder() });
    const laptop = { env: { PATH: bin, TZ: 'Pacific/Honolulu' } };
    expect(await reportOf(['--ssh', 'cluster', id], laptop)).toMatchObject({
      subject: { kind: 'slurm-job' },
      cause: { category: 'environment' },
    });
    expect(logins()).toBe(1);
    const { groups } = await reportOf(['sweep', '--ssh', 'cluster', '--since', '3m', '--user', LAB_USER], laptop);
    expect(groups.find(({ category }) => category === 'environment').members).toContainEqual({ id });
  });
});
