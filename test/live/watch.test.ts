import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { firstfault } from '../support/cli.js';
import { startSlurmLab } from './support/slurm-lab.js';
import { hasTorchLab, startJob, torchrun } from './support/torch-lab.js';

const lab = startSlurmLab();
const FLAGS = ['--json', '--exit-status'];

/** Steps, and then in task 1 a fault, while the others wait for it. */
const WORK_PY = `
import os, sys, threading, time
fault, lock = sys.argv[1], threading.Lock()
for step in range(1, 9):
    print(f"step {step}/8 loss={1 / step:.3f}", flush=True)
    time.sleep(1.5)
    if step == 6 and fault == "exception":
        {"answer": 1}["solution"] if os.environ["SLURM_PROCID"] == "1" else time.sleep(600)
    if step == 6 and fault == "deadlock":
        with lock, lock:
            pass
print("Training finished")
`;

const withReport = ({ stdout, ...rest }) => ({ ...rest, report: JSON.parse(stdout || 'null') });
const secondsSinceWritten = (file) => (Date.now() - fs.statSync(file).mtimeMs) / 1000;

describe.skipIf(!lab).concurrent('a Slurm job, watched from its submission', { timeout: 240_000 }, () => {
  async function watchJob(script, args = [], flags = []) {
    const { id, folder } = await lab.submit(script, { args: ['--mem=100M', ...args], files: { 'work.py': WORK_PY } });
    const watched = withReport(await lab.firstfault(['watch', id, ...FLAGS, ...flags]));
    const quiet = secondsSinceWritten(`${folder}/slurm-${id}.out`);
    const state = (await lab.run(['squeue', '-hj', id, '-o', '%T'])).stdout.trim();
    await lab.run(['scancel', '--quiet', id]);
    return { ...watched, id, quiet, state };
  }

  test('a rank that dies while the job runs on', async ({ expect }) => {
    const script = 'srun --overcommit -n2 --label --kill-on-bad-exit=0 --wait=0 python3 work.py exception';
    const { status, report, id, state } = await watchJob(script);
    expect([status, state]).toEqual([1, 'RUNNING']);
    expect(report).toMatchObject({ outcome: 'running', cause: { rank: 1 }, next: { command: `scancel ${id}` } });
    expect(report.cause.evidence[0].text).toContain("KeyError: 'solution'");
  });

  test('a deadlock', async ({ expect }) => {
    const { status, report, state, quiet } = await watchJob('python3 work.py deadlock', [], ['--silence=30']);
    expect([status, state, report.outcome, report.cause.category]).toEqual([1, 'RUNNING', 'hung', 'hang']);
    expect(report.cause.evidence[0].text).toContain('step 6/8');
    expect(quiet).toBeGreaterThan(30);
  });

  test('a healthy job, through PENDING to its end', async ({ expect }) => {
    const { status, stderr, report } = await watchJob('python3 work.py none', ['--begin=now+3']);
    expect([status, stderr, report.outcome, report.cause]).toEqual([0, '', 'succeeded', null]);
  });
});

describe.skipIf(!hasTorchLab())('a torchrun job, watched by its log alone', () => {
  test('an exception in one rank gives the report of the whole log', async () => {
    const { log } = startJob(await torchrun(2, 'exception'));
    const { status, report } = withReport(await firstfault(['watch', log, '--offline', ...FLAGS]));
    expect([status, report.cause.rank]).toEqual([1, 1]);
    expect(report).toEqual(withReport(await firstfault([log, '--offline', '--json'])).report);
  });

  test('a deadlock in one rank', async () => {
    const { log } = startJob(await torchrun(2, 'deadlock'));
    const { status, report } = withReport(await firstfault(['watch', log, '--offline', '--silence=45', ...FLAGS]));
    expect([status, report.outcome]).toEqual([1, 'hung']);
    expect(report.cause.evidence[0].text).toContain('step 4');
  });
});
