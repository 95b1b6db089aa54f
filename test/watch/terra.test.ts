import { expect, onTestFinished, test, vi } from 'vitest';
import { Watcher } from '../../src/features/watch/watcher.js';
import { withContext } from '../../src/gather/context.js';
import { ENDINGS, rowOf } from '../support/workflows.mjs';
import { openStandIn } from '../terra/support.js';

test('a submission is asked about every 30 s, through an outage, until a workflow fails', async () => {
  const { standIn } = await openStandIn();
  for (const [name, value] of Object.entries(standIn.env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const { target, submissionId } = standIn.addSubmission([{ status: 'Running' }, { status: 'Queued' }]);
  const watcher = new Watcher([target]);
  const lookAt = (now) => withContext({}, (context) => watcher.look(context, now));

  const members = { byStatus: { Running: 1, Queued: 1 } };
  expect(await lookAt(0)).toMatchObject({ status: { state: 'running', members }, notBefore: 30_000 });
  standIn.submissions.delete(submissionId);
  expect(await lookAt(30_000)).toMatchObject({ status: { state: 'waiting' }, notBefore: 60_000 });
  standIn.addSubmission([rowOf(standIn, 'P1', 'Align', ENDINGS.heap()), { status: 'Running' }], { submissionId });
  expect((await lookAt(60_000)).report.cause.category).toBe('host-oom');
});
