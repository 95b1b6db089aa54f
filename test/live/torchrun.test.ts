import { describe, expect, test } from 'vitest';
import { slurmDumpCommand } from '../../src/platforms/slurm/diagnosis/dump-command.js';
import { startSlurmLab } from './support/slurm-lab.js';
import { hasTorchLab, TORCH_BIN, TRAIN_PY, torchrun } from './support/torch-lab.js';

const lab = hasTorchLab() && startSlurmLab();
const PATH = `${TORCH_BIN}:/usr/sbin:/usr/bin:/sbin:/bin`;
const OPTIONS = { args: ['--mem=1500M', '--cpus-per-task=2', '--time=10'], files: { 'train.py': TRAIN_PY } };

async function script(...args) {
  const command = (await torchrun(2, ...args)).join(' ');
  return `export PATH=${PATH} GLOO_SOCKET_IFNAME=lo OMP_NUM_THREADS=1 STEPS=9\nsrun --label ${command}`;
}

async function json(args, options) {
  const { stdout, stderr } = await lab.firstfault([...args, '--json'], options);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

describe.skipIf(!lab)('torchrun inside a Slurm job', () => {
  test('names the rank and the stage of a failure, and verifies its fix', async () => {
    const failed = await lab.runJob(await script('exception', '1'), OPTIONS);
    const { outcome, cause } = await json([failed.id]);
    expect(outcome).toBe('failed');
    expect(cause).toMatchObject({ category: 'application', rank: 1, stage: 'reward', owner: { layer: 'user-code' } });
    expect(cause.evidence[0].text).toContain("KeyError: 'solution'");

    const mended = await lab.runJob(await script('none'), OPTIONS);
    expect(await json(['verify', failed.id, mended.id])).toMatchObject({ result: 'fixed', warnings: [] });
    expect(await json(['verify', failed.id, failed.id])).toMatchObject({ result: 'same-fault' });
  });

  test('the suggested srun command fills a folder that names the stuck rank', async () => {
    const { id, folder } = await lab.submit(await script('deadlock', '1'), OPTIONS);
    const waitForStall = `until grep -qs 'step 4 ' slurm-${id}.out; do sleep 1; done; sleep 2`;
    await lab.run(['timeout', '400', 'bash', '-c', waitForStall], { cwd: folder });
    const dumped = await lab.run(['bash', '-c', slurmDumpCommand(id, 1)], { cwd: folder, env: { PATH } });
    expect(dumped).toMatchObject({ status: 0, stderr: '' });
    const report = await json([`stacks-${id}`, '--offline'], { cwd: folder });
    expect(report).toMatchObject({ outcome: 'hung', cause: { rank: 1, stage: 'reward', confidence: 'likely' } });
  });
});
