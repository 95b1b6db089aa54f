import { expect, test } from 'vitest';
import { connectCloud } from '../../src/platforms/cromwell/gather/terra/cloud.js';
import { buildWorkflow, ENDINGS } from '../support/workflows.mjs';
import { missingText, openStandIn } from './support.js';

const refusal = (message, status = 403) => ({ status, body: { error: { code: status, message } } });
const CLOSED = 'The billing account for the owning project is disabled in state closed';
const API_OFF = 'Batch API has not been used in project mine before or it is disabled.';

test.each([
  ['gcs', CLOSED, /billing account/],
  ['batch', API_OFF, /has not been used in project/],
  ['logging', "Request is prohibited by organization's policy.", /prohibited/],
  ['gcs', 'a@example.org does not have storage.objects.get access to the object.', /ask its owner/],
  ['logging', 'Permission denied for all log views', /ask for logging/],
])("a 403 from %s keeps Google's reason: %s", async (refuser, message, sentence) => {
  const { standIn, diagnosed, targetOf } = await openStandIn();
  standIn.intercept = ({ service }) => service === refuser && refusal(message);
  const missing = missingText(await diagnosed(targetOf({ Align: ENDINGS.stopped() })));
  expect(missing).toMatch(sentence);
  expect(/\bask /.test(missing)).toBe(sentence.source.startsWith('ask'));
});

test('the quota project goes to Batch and Logging, and is dropped for one that refuses it', async () => {
  const { standIn, diagnosed, targetOf } = await openStandIn();
  standIn.intercept = ({ service, headers }) =>
    service === 'batch' && headers['x-goog-user-project'] && refusal(API_OFF);
  const { cause } = await diagnosed(targetOf({ Align: ENDINGS.noImage() }), {}, { GOOGLE_CLOUD_QUOTA_PROJECT: 'mine' });
  expect(cause.category).toBe('image-pull');
  const sent = standIn.requests.map(({ service, headers }) => `${service} ${headers['x-goog-user-project'] ?? '-'}`);
  expect([...new Set(sent)]).toEqual(['terra -', 'gcs -', 'batch mine', 'batch -', 'logging mine']);
});

test.each([
  [12, 'image-pull', /^(?!.*Cloud Logging)/s],
  [1000, 'unknown', /had not finished searching/],
])('%i empty pages with a token do not mean that there are no entries', async (pages, category, missing) => {
  const { standIn, diagnosed, targetOf, asked } = await openStandIn();
  standIn.intercept = ({ service }) =>
    service === 'logging' && asked('logging').length <= pages && { body: { nextPageToken: 'at-0' } };
  const report = await diagnosed(targetOf({ Align: ENDINGS.noImage() }));
  expect([report.cause.category, missingText(report)]).toEqual([category, expect.stringMatching(missing)]);
  expect(JSON.stringify(report)).not.toMatch(/logs are empty|holds no entries/);
});

test("waits for Cloud Logging's quota to renew", async () => {
  const { standIn, asked } = await openStandIn();
  const [{ jobId }] = Object.values(buildWorkflow(standIn, { Align: ENDINGS.noImage() }).calls)[0];
  const { batch } = connectCloud({ env: standIn.env, loggingWindowMs: 1000 });
  const job = await batch.job(jobId);
  const times = [];
  standIn.intercept = () => times.push(Date.now()) && times.at(-1) - times[0] < 1000 && refusal('Quota exceeded', 429);
  expect((await batch.logs(jobId, job)).entries).not.toEqual([]);
  expect(asked('logging')).toHaveLength(3);
});
