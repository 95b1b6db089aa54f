import fs from 'node:fs';
import path from 'node:path';
import { countTokens } from 'gpt-tokenizer';
import { startStandIn, uuid } from '../../test/support/terra-stand-in.mjs';
import { buildWorkflow, ENDINGS, rowOf } from '../../test/support/workflows.mjs';
import { FIRSTFAULT, measure, row, scaled } from '../harness.mjs';

export const title = 'a large submission against the loopback stand-in, and large metadata';

const LATENCY_MS = 100;
const METADATA_BYTES = scaled(500e6);
/** Each kind of failure, and how many of every 10 are of it. */
const FAILURES = [
  [4, 'MarkDuplicates', ENDINGS.heap],
  [2, 'Sort', ENDINGS.diskFull],
  [2, 'Align', ENDINGS.preempted],
  [1, 'View', ENDINGS.truncated],
  [1, 'Call', ENDINGS.noImage],
].flatMap(([share, ...failure]) => Array(share).fill(failure));

export async function run(scratch) {
  const standIn = await startStandIn({ latencyMs: LATENCY_MS });
  try {
    await submission(standIn);
    await metadata(standIn, path.join(scratch, 'metadata.json'));
  } finally {
    standIn.close();
  }
}

async function submission(standIn) {
  const rows = Array.from({ length: 5000 }, (_, index) => {
    const sample = `HG${10_000 + index}`;
    if (index % 10 > 0) return { sample, workflowId: uuid(index, 3), status: 'Succeeded' };
    const [call, ending] = FAILURES[(index / 10) % FAILURES.length];
    return rowOf(standIn, sample, call, ending(sample));
  });
  const result = await measure([...FIRSTFAULT, standIn.addSubmission(rows).link], { runs: 1, env: standIn.env });
  check(result, '5 causes in 500 of 5,000 workflows');
  const requests = standIn.requests.length;
  const note = `${countTokens(result.stdout)} tokens; ${requests} requests, which take ${(requests * LATENCY_MS) / 1000} s one by one`;
  row(`5,000 workflows, 500 failed, ${LATENCY_MS} ms a reply`, result, { note });
}

async function metadata(standIn, file) {
  for (const [label, failsEvery] of [
    ['1 shard in 1,000 failed', 1000],
    ['every shard failed', 1],
  ]) {
    writeScatter(standIn, file, failsEvery);
    const parse = `JSON.parse(require('fs').readFileSync(process.argv[1], 'latin1'))`;
    const peer = await measure([process.execPath, '--max-old-space-size=4096', '-e', parse, file], { runs: 1 });
    const result = await measure([...FIRSTFAULT, file, '--offline'], { runs: 1, env: standIn.env });
    check(result, 'preempted');
    row(`500 MB of metadata, ${label}`, result, { peer });
    row('  JSON.parse alone', peer);
  }
}

function writeScatter(standIn, file, failsEvery) {
  const { calls, ...workflow } = buildWorkflow(standIn, { Align: [ENDINGS.preempted(), ENDINGS.done()] });
  const time = '2026-11-01T10:00:00.000Z';
  const executionEvents = Array(12).fill({ startTime: time, description: 'RequestingExecutionToken', endTime: time });
  const descriptor = fs.openSync(file, 'w');
  let size = fs.writeSync(descriptor, `${JSON.stringify(workflow).slice(0, -1)},"calls":{"Pipeline.Align":[`);
  for (let shardIndex = 0; size < METADATA_BYTES; shardIndex++) {
    const call = { ...calls['Pipeline.Align'][shardIndex % failsEvery === 0 ? 0 : 1], shardIndex, executionEvents };
    const text = JSON.stringify(call).replaceAll('call-Align', `call-Align/shard-${shardIndex}`);
    size += fs.writeSync(descriptor, shardIndex > 0 ? `,${text}` : text);
  }
  fs.writeSync(descriptor, ']}}');
  fs.closeSync(descriptor);
}

function check({ stdout, stderr }, expected) {
  if (!stdout.includes(expected)) throw new Error(`The report does not say "${expected}":\n${stdout}${stderr}`);
}
