import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';
import { hasTorchLab, startJob, TORCH_BIN, torchrun } from './support/torch-lab.js';

const CURVES_PY = path.resolve('test/live/support/curves.py');
const hasLab = hasTorchLab();

async function reportOn(fault) {
  const launcher = (await torchrun(3)).slice(0, -1);
  const job = startJob([...launcher, CURVES_PY, fault]);
  const status = await job.ended;
  return { status, ...(await diagnose(job.log, { offline: true })) };
}

const factOf = ({ facts }, wanted) => facts.find(({ label }) => label === wanted)?.value;

describe.skipIf(!hasLab)('a real torchrun job', () => {
  test("with a NaN in one rank's batch", async () => {
    const report = await reportOn('nan');
    expect(report).toMatchObject({ status: 0, outcome: 'failed', cause: { category: 'numerical', rank: 1 } });
    expect(report.cause.summary).toContain('`loss` turned NaN at step 12');
    expect(factOf(report, 'Checkpoint')).toContain('step9.pt');
  });

  test('whose learning rate becomes too high', async () => {
    const report = await reportOn('rate');
    expect(report).toMatchObject({ status: 0, outcome: 'failed', cause: { category: 'numerical', rank: null } });
    expect(report.cause.summary).toMatch(/diverged.*left its range at step 13/);
    expect(report.next.action).toMatch(/from step9\.pt with a third of the learning rate/);
  });

  test('with a straggler', async () => {
    expect(await reportOn('straggler')).toMatchObject({ outcome: 'succeeded', concern: 'rank 1 lags in data' });
  });

  test('with a rank that leaves the loop early', async () => {
    expect(await reportOn('leaves')).toMatchObject({ status: 1, cause: { rank: 1 } });
  });

  test('with nothing wrong', async () => {
    expect(await reportOn('none')).toMatchObject({ outcome: 'succeeded', cause: null, hypotheses: [] });
  });
});

test.skipIf(!hasLab)('event files from the real TensorBoard give their series', async () => {
  const folder = scratchFolder({});
  execFileSync(`${TORCH_BIN}/python`, ['test/live/support/metrics.py', folder]);
  for (const style of ['simple', 'float', 'double']) {
    const [file] = fs.readdirSync(path.join(folder, style));
    expect(fs.statSync(path.join(folder, style, file)).size).toBeGreaterThan(1 << 20);
    const { cause, missing, details } = await diagnose(path.join(folder, style), { offline: true, details: true });
    expect(cause.summary).toContain('`train/loss` turned NaN at step 30');
    expect(missing).toEqual([]);
    expect(details.series).toHaveLength(40);
    expect(details.series[15]).toMatchObject({ step: 15, loss: 1 / 16, reward: 15 / 64 });
  }
});
