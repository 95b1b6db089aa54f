import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { estimateTokens } from '../../src/mcp/tokens.js';
import { median, sum } from '../../src/model/collections.js';
import { scratchFolder } from '../support/cli.js';
import { corpusCases } from '../support/corpus.js';
import { uuid } from '../support/terra-stand-in.mjs';
import { connectInProcess, tokensIn } from './client.js';
import { attempt, submit, WS, workflow } from './workflows.js';

const CAUSES = [
  'java.lang.OutOfMemoryError: Java heap space\n',
  'sort: write failed: /tmp/sortAb12: No space left on device\n',
  '/cromwell_root/script: line 24: samtools: command not found\n',
];

const digest = (seed, encoding) => createHash('sha512').update(String(seed)).digest(encoding);
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** Text that costs far more than a token for every four characters. */
const DENSE = {
  hex: (at) => digest(at, 'hex'),
  base64: (at) => digest(at, 'base64'),
  bases: (at) => [...digest(at)].map((byte) => 'ACGT'[byte % 4]).join(''),
  letters: (at) => [...digest(at)].map((byte) => 'abcdefghijklmnopqrstuvwxyz    '[byte % 30]).join(''),
  numbers: (at) => [...digest(at)].map((byte) => (byte / 7).toFixed(2)).join(' '),
  han: (at) => String.fromCodePoint(...[...digest(at)].map((byte) => 0x4e00 + 61 * byte)),
  escapes: (at) => '"\\\t'.repeat(20 + (at % 9)),
};

function evidenceTokens(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name !== 'expected.json');
  const files = names.map((name) => path.join(folder, name)).filter((file) => fs.statSync(file).isFile());
  return sum(files.map((file) => tokensIn(fs.readFileSync(file, 'utf8'))));
}

/** The figures in docs/agents.md. */
function print(label, figures) {
  if (process.env.FIRSTFAULT_FIGURES) console.log(label, JSON.stringify(figures));
}

test('every labelled case is diagnosed within 2,000 tokens, and keeps its cause', { timeout: 900_000 }, async () => {
  const { call, tools } = await connectInProcess({ cwd: 'test/corpus' });
  const counts = [];
  for (const { name, folder } of corpusCases()) {
    const input = { target: name, offline: true };
    const { data, tokens, most } = await call('diagnose', input);
    expect(most, name).toBeLessThanOrEqual(2000);
    if (data.cut) {
      const whole = (await call('diagnose', { ...input, max_tokens: 100_000 })).data;
      expect(data.cause?.evidence[0]?.line, name).toBe(whole.cause?.evidence[0]?.line);
      expect(
        data.groups.map(({ count }) => count),
        name,
      ).toEqual(whole.groups.map(({ count }) => count));
      expect(data.next, name).toEqual(whole.next);
    }
    counts.push({
      ...tokens,
      cut: data.cut ? 1 : 0,
      evidence: process.env.FIRSTFAULT_FIGURES ? evidenceTokens(folder) : 0,
    });
  }
  const column = (key) => counts.map((each) => each[key]);
  expect(median(column('structured'))).toBeLessThanOrEqual(1000);
  for (const key of ['text', 'structured', 'evidence'])
    print(key, { median: median(column(key)), most: Math.max(...column(key)) });
  print('cases', { all: counts.length, cut: sum(column('cut')) });
  const definitions = tools.map(({ name, description, inputSchema }) =>
    tokensIn(JSON.stringify({ name, description, inputSchema })),
  );
  print('definitions', {
    core: sum(
      definitions.slice(
        0,
        tools.findIndex(({ name }) => name === 'list_workspaces'),
      ),
    ),
    all: sum(definitions),
  });
});

test('500 failed shards fit every budget, and nothing is out of reach', { timeout: 600_000 }, async () => {
  const { call, follow, standIn } = await connectInProcess();
  const log = (shard) =>
    `${times(60, (at) => `INFO chr1:${shard * 1000 + at} ${at * 977} reads\n`).join('')}${CAUSES[shard % 3]}`;
  const metadata = workflow(1, {
    'Main.Align': times(500, (shard) => attempt(standIn, 'Align', { shard, log: log(shard) })),
  });
  const ids = submit(standIn, metadata);
  const target = `terra:${WS.workspace_namespace}/${WS.workspace_name}/${ids.submission_id}/${ids.workflow_id}`;

  const diagnosis = await call('diagnose', { target });
  expect(diagnosis.most).toBeLessThanOrEqual(2000);
  expect(diagnosis.data.groups.map(({ count }) => count)).toEqual([167, 167, 166]);
  const members = [];
  const requests = standIn.requests.length;
  for (let cut = diagnosis.data.cut.at(-1); cut; ) {
    const page = await follow(cut);
    expect(page.most).toBeLessThanOrEqual(2000);
    members.push(...page.data.groups[0].members.map(({ id }) => id));
    cut = page.data.cut?.at(-1);
  }
  expect([members.length, new Set(members).size]).toEqual([167, 167]);
  expect(standIn.requests).toHaveLength(requests);
  expect((await follow(diagnosis.data.cut[0])).data.cut).toBeUndefined();

  const summary = await call('get_job_metadata', ids);
  expect(summary.most).toBeLessThanOrEqual(2000);
  expect(summary.data.failed_tasks).toMatchObject([{ count: 500, shards: '0-499' }]);
  expect(summary.data.workflow_failures[0].causedBy).toMatchObject([{ repeated: true }]);

  for (const [tool, options] of [
    ['get_workflow_logs', {}],
    ['get_workflow_logs', { fetch_content: true }],
    ['get_job_metadata', { mode: 'extract', field_path: 'calls.Main.Align' }],
  ]) {
    const { most, data } = await call(tool, { ...ids, ...options });
    expect(most, tool).toBeLessThanOrEqual(8000);
    for (const cut of data.cut) await follow(cut);
  }
  const evidence = tokensIn(JSON.stringify(metadata)) + sum(times(500, (shard) => tokensIn(log(shard))));
  print('500 shards', { ...diagnosis.tokens, summary: summary.most, evidence });
});

test('many different failures and many workflows fit too', async () => {
  const { call, follow, standIn } = await connectInProcess();
  const failed = (at) => [`Main.Task${at}`, [attempt(standIn, `Task${at}`, { log: `${CAUSES[at % 3]}` })]];
  const ids = submit(standIn, workflow(1, Object.fromEntries(times(120, failed))));
  const target = `terra:${WS.workspace_namespace}/${WS.workspace_name}/${ids.submission_id}/${ids.workflow_id}`;
  for (const [tool, input] of [
    ['diagnose', { target }],
    ['get_job_metadata', ids],
  ]) {
    const { most, data } = await call(tool, input);
    expect(most, tool).toBeLessThanOrEqual(2000);
    expect(data.cut[0].what).toMatch(/\d+ of (groups|failed_tasks)/);
    expect((await follow(data.cut[0])).data.cut).toBeUndefined();
  }
  const rows = times(5000, (at) => ({ sample: `S${at}`, workflowId: uuid(at), status: 'Failed' }));
  const input = { ...WS, submission_id: standIn.addSubmission(rows).submissionId, max_workflows: 0 };
  const { most, data } = await call('get_submission_status', input);
  expect(most).toBeLessThanOrEqual(25_000);
  expect((await follow(data.cut[0])).data.workflows[0].workflowId).toBe(uuid(data.workflows.length));
});

test.each(Object.keys(DENSE))('a log of %s stays within the budgets', async (kind) => {
  const text = times(600, DENSE[kind]).join('\n');
  expect(estimateTokens(text.slice(0, 4000))).toBeGreaterThanOrEqual(tokensIn(text.slice(0, 4000)));
  const log = `${text}\nTraceback (most recent call last):\n  File "a.py", line 1, in f\nValueError: ${text.slice(0, 9000).replaceAll('\n', ' ')}\n`;
  const { call, standIn } = await connectInProcess({ cwd: scratchFolder({ log }) });
  const ids = submit(standIn, workflow(1, { 'Main.Align': [attempt(standIn, 'Align', { log })] }));
  expect((await call('diagnose', { target: 'log' })).most).toBeLessThanOrEqual(2000);
  expect((await call('read_log', { file: 'log', limit: 2000 })).most).toBeLessThanOrEqual(2000);
  expect((await call('get_workflow_logs', { ...ids, fetch_content: true })).most).toBeLessThanOrEqual(8000);
});
