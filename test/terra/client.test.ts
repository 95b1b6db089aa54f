import http from 'node:http';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { firstfault, scratchFolder } from '../support/cli.js';
import { NAMESPACE, TOKEN, uuid, WORKSPACE } from '../support/terra-stand-in.mjs';
import { BUCKET, buildWorkflow, ENDINGS, rowOf } from '../support/workflows.mjs';
import { missingText, openStandIn } from './support.js';

const TOO_LARGE = {
  status: 500,
  body: {
    message:
      'Metadata for workflow exists in database but cannot be served because row count of 2000000 exceeds configured limit of 1000000.',
  },
};

async function listen(handler) {
  const server = http.createServer(handler);
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

describe('a fault gets one sentence with its remedy', () => {
  const workspace = `terra:${NAMESPACE}/${WORKSPACE}`;
  test.each([
    ['an expired token', { status: 401, body: '<html></html>' }, /gcloud auth application-default login/],
    ['no access', { status: 403 }, /ask its owner to share/],
    ['oversized metadata', TOO_LARGE, /too large.*stderr instead/],
    ['archived metadata', { body: { metadataArchiveStatus: 'ArchivedAndDeleted' } }, /archived.*stderr instead/],
    ['a sign-in page', { body: '<html>Sign in</html>' }, /not the JSON.*right address/],
    ['a long Retry-After', { status: 429, headers: { 'retry-after': '3600' } }, /429.*try again later/],
  ])('%s', async (_, reply, sentence) => {
    const { standIn, run, targetOf } = await openStandIn();
    standIn.intercept = ({ path }) => path.includes('/workflows/') && reply;
    const { status, stderr } = await run(targetOf({ Sort: ENDINGS.diskFull() }));
    expect(stderr).toMatch(sentence);
    expect([status, stderr.trim().split('\n').length]).toEqual([3, 1]);
    expect(standIn.requests.length).toBeLessThanOrEqual(3);
  });

  test.each([
    ['terra:lab/other', /cannot find the workspace lab\/other/],
    [`${workspace}/${uuid(9)}`, /has no submission/],
    [`${workspace}/${uuid(1, 1)}/${uuid(9)}`, /has no workflow/],
    [workspace, /No submission .* has a failed workflow/],
    [`${BUCKET}/stderr`, /does not exist/],
  ])('%s', async (target, sentence) => {
    const { standIn, run } = await openStandIn();
    standIn.addSubmission([{ status: 'Succeeded' }]);
    expect(await run(target)).toMatchObject({ status: 3, stderr: expect.stringMatching(sentence) });
  });

  test('not signed in', async () => {
    const { standIn, run } = await openStandIn({ command: firstfault });
    const home = scratchFolder();
    const { status, stderr } = await run(workspace, {
      FIRSTFAULT_GOOGLE_TOKEN: '',
      GOOGLE_APPLICATION_CREDENTIALS: `${home}/absent.json`,
      GCE_METADATA_HOST: await listen((_, response) => response.writeHead(404).end()),
      GCE_METADATA_IP: undefined,
      CLOUDSDK_CONFIG: home,
    });
    expect(stderr).toMatch(/not signed in.*FIRSTFAULT_GOOGLE_TOKEN/);
    expect([status, standIn.requests.length]).toEqual([3, 0]);
  });

  test('--offline', async () => {
    const { standIn, run } = await openStandIn();
    expect(await run([workspace, '--offline'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--offline'),
    });
    expect(standIn.requests).toEqual([]);
  });
});

test('signs in once with application default credentials', async () => {
  const { report, targetOf } = await openStandIn({ command: firstfault });
  const asked = [];
  const metadataServer = await listen(({ url }, response) => {
    asked.push(url);
    const body = url.includes('/token') ? JSON.stringify({ access_token: TOKEN, expires_in: 3600 }) : 'googleapis.com';
    response.writeHead(200, { 'metadata-flavor': 'Google' }).end(body);
  });
  const home = scratchFolder();
  const { cause } = await report(targetOf({ Sort: ENDINGS.diskFull() }), {
    FIRSTFAULT_GOOGLE_TOKEN: '',
    GOOGLE_APPLICATION_CREDENTIALS: undefined,
    GCE_METADATA_HOST: metadataServer,
    GCE_METADATA_IP: undefined,
    METADATA_SERVER_DETECTION: 'assume-present',
    CLOUDSDK_CONFIG: home,
    HOME: home,
  });
  expect(cause.category).toBe('disk-full');
  expect(asked.filter((url) => url.includes('/token'))).toHaveLength(1);
});

test('waits as Retry-After says, and retries a dropped connection', async () => {
  const { standIn, report, targetOf } = await openStandIn();
  const replies = [{ status: 429, headers: { 'retry-after': '2' } }, { status: 0 }];
  const times = [];
  standIn.intercept = () => times.push(Date.now()) && replies.shift();
  expect((await report(targetOf({ Sort: ENDINGS.diskFull() }))).cause.category).toBe('disk-full');
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(2000);
});

test('asks for fewer keys when the metadata is too large', async () => {
  const { standIn, report, targetOf } = await openStandIn();
  standIn.intercept = ({ query }) => query.getAll('includeKey').includes('inputs') && TOO_LARGE;
  expect((await report(targetOf({ Sort: ENDINGS.diskFull() }))).cause.category).toBe('disk-full');
});

test('contacts no origin that a link, a redirect or metadata names', async () => {
  const { standIn, report } = await openStandIn();
  const strays = [];
  const stranger = await listen(({ url }, response) => strays.push(url) && response.end());
  const { link } = standIn.addSubmission([
    rowOf(standIn, 'A', 'Sort', ENDINGS.diskFull()),
    rowOf(standIn, 'B', 'Sort', {
      ...ENDINGS.stopped(),
      jobId: `http://${stranger}/job`,
      stdout: `http://${stranger}/stdout`,
    }),
  ]);
  standIn.intercept = ({ service }) =>
    service === 'gcs' && { status: 302, headers: { location: `http://${stranger}/` } };
  expect(missingText(await report(link.replace('https://app.terra.bio', `http://${stranger}`)))).toMatch(
    /redirected .* not followed/,
  );
  expect(strays).toEqual([]);
});

test('sends a Cromwell server its own password and no Google token', async () => {
  const { standIn, report, asked } = await openStandIn();
  const metadata = buildWorkflow(standIn, { Sort: ENDINGS.diskFull() });
  standIn.intercept = ({ path }) => path === `/api/workflows/v1/${metadata.id}/metadata` && { body: metadata };
  const found = await report([
    '--cromwell',
    standIn.env.FIRSTFAULT_TERRA_URL.replace('//', '//me:hunter2@'),
    metadata.id,
    '-v',
  ]);
  expect(found.cause.category).toBe('disk-full');
  expect(JSON.stringify(found)).not.toContain('hunter2');
  expect(asked('terra').map(({ headers }) => headers.authorization)).toEqual([`Basic ${btoa('me:hunter2')}`]);
});

test('goes through the proxy in the environment', async () => {
  const { standIn, report, targetOf } = await openStandIn({ command: firstfault });
  const relayed = [];
  const proxy = `http://${await listen((request, response) => {
    relayed.push(request.url);
    const relay = http.request(request.url, { headers: request.headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(relay);
  })}`;
  await report(targetOf({ Sort: ENDINGS.diskFull() }), {
    HTTP_PROXY: proxy,
    http_proxy: proxy,
    NO_PROXY: '',
    no_proxy: '',
  });
  expect(relayed).toHaveLength(standIn.requests.length);
});

test('bills a project only when told to, and only for a bucket that demands it', async () => {
  const { standIn, report, targetOf, asked } = await openStandIn();
  const target = targetOf({ Sort: ENDINGS.diskFull() });
  await report([target, '--billing-project', 'mine']);
  standIn.requesterPays.add(BUCKET.slice('gs://'.length));
  expect(missingText(await report(target))).toContain('--billing-project');
  expect(asked('gcs').filter(({ query }) => query.has('userProject'))).toEqual([]);
  expect((await report([target, '--billing-project', 'mine'])).cause.category).toBe('disk-full');
});

test('reads a gs:// log, packed or not, with the cause in its middle', async () => {
  const { standIn, report } = await openStandIn();
  const filler = 'INFO scanning the next region\n'.repeat(30_000);
  const log = `${filler}Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nMemoryError\n${'  \n'.repeat(200_000)}`;
  standIn.objects.set('gs://logs/a b/stderr', log).set('gs://logs/stderr.gz', gzipSync(log));
  for (const file of standIn.objects.keys()) {
    expect((await report(file)).cause.evidence[0]).toEqual({ file, line: 30_003, text: 'MemoryError' });
  }
});

test('one refusal from Batch stands for the project, and the rest of the report holds', async () => {
  const { standIn, report, asked } = await openStandIn();
  const stopped = Array.from({ length: 60 }, (_, index) => rowOf(standIn, `S${index}`, 'Align', ENDINGS.noImage()));
  const { target } = standIn.addSubmission([...stopped, rowOf(standIn, 'T', 'Sort', ENDINGS.diskFull())]);
  standIn.intercept = ({ service }) => service === 'batch' && { status: 403 };
  const found = await report(target);
  expect(found.groups.map(({ category, count }) => [category, count])).toEqual([
    ['unknown', 60],
    ['disk-full', 1],
  ]);
  expect(missingText(found)).toMatch(/Google Batch refused access.*batch\.jobs\.get/);
  expect(asked('batch').length).toBeLessThanOrEqual(32);
});

test('pages through Cloud Logging, and only reads', async () => {
  const { standIn, report, targetOf, asked } = await openStandIn({ logPageSize: 2 });
  const { cause } = await report(
    targetOf({ Align: ENDINGS.stopped([...ENDINGS.noImage().entries, 'one', 'two', 'three']) }),
  );
  expect(cause.category).toBe('image-pull');
  expect(asked('logging')).toHaveLength(3);
  expect(standIn.requests.filter(({ method, path }) => method !== 'GET' && path !== '/v2/entries:list')).toEqual([]);
});
