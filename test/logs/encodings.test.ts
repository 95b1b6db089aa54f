import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { singleLogCases } from '../support/corpus.js';
import { essenceOf, reportOf, steps, traceback } from '../support/engine.js';

const eachLine = (change) => (text) => `${text.replace(/\n$/, '').split('\n').map(change).join('\n')}\n`;

const DRESSES = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  BOM: (text) => `\ufeff${text}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  gzip: (text) => gzipSync(text),
  'no final newline': (text) => text.trimEnd(),
  'invalid bytes': (text) =>
    Buffer.concat([
      Buffer.from(text.replace(/\n[\s\S]*/, ' ')),
      Buffer.of(0xc3, 0x28, 0xff),
      Buffer.from(text.replace(/^.*/, '')),
    ]),
  'runs of NULs': (text) => `${text.replace('\n', `\n${'\0'.repeat(4096)}`)}${'\0'.repeat(1 << 20)}`,
  colour: eachLine((line) => `\x1b[1;31m${line}\x1b[0m`),
  'a progress bar': (text) =>
    ` 10%|█    | 1/10 [00:01<00:09, 1.0it/s]\r 20%|██   | 2/10 [00:02<00:08, 1.0it/s]\r${text}`,
  timestamps: eachLine((line) => `2026-03-01T10:00:00.123456789Z ${line}`),
  'bracketed timestamps': eachLine((line) => `[2026-03-01 10:00:00] ${line}`),
  CRI: eachLine((line) => `2026-03-01T10:00:00.1+00:00 stderr F ${line}`),
  Compose: eachLine((line) => `trainer-1  | ${line}`),
  kubectl: eachLine((line) => `[pod/trainer-0/main] ${line}`),
  syslog: eachLine((line) => `Mar  1 10:00:00 box job[41]: ${line}`),
  "Docker's JSON": eachLine((line) =>
    JSON.stringify({ log: `${line}\n`, stream: 'stderr', time: '2026-03-01T10:00:00Z' }),
  ),
};

const cases = singleLogCases('field', 'training');
beforeAll(async () => {
  for (const each of cases) each.clean = essenceOf(await reportOf(each.text));
});

describe.each(Object.entries(DRESSES))('with %s', (_, dress) => {
  test('each log of the corpus gives the cause and line of the clean file', async () => {
    const changed = [];
    for (const { name, text, clean } of cases) {
      const dressed = essenceOf(await reportOf(dress(text)));
      if (JSON.stringify(clean) !== JSON.stringify(dressed)) changed.push({ name, clean, dressed });
    }
    expect(changed).toEqual([]);
  });
});

test.each(['bz2', 'zst', 'xz'])('a .%s archive is read', async (extension) => {
  const report = await reportOf(fs.readFileSync(path.resolve(`test/fixtures/archives/run.log.${extension}`)));
  expect(essenceOf(report)).toEqual({ category: 'disk-full', rank: null, line: 2 });
});

test('a log pasted with non-breaking spaces is read', async () => {
  const { cause } = await reportOf(traceback('OSError: [Errno 28] No space left on device').replaceAll(' ', '\u00a0'));
  expect(cause).toMatchObject({ category: 'disk-full', evidence: [{ line: 6 }] });
});

test('a cut-off archive is diagnosed as far as it goes, and the report says so', async () => {
  const archive = gzipSync(traceback('MemoryError') + steps(1, 20_000, (step) => `closing file ${step}`));
  const report = await reportOf(archive.subarray(0, archive.length >> 1));
  expect(report.cause.category).toBe('host-oom');
  expect(report.missing[0].what).toMatch(/The rest of run\.log, after line \d+: the gzip archive is cut off/);
});

test("a structured logger's stack is read from its field", async () => {
  const record = {
    time: '2026-03-01T10:00:00Z',
    level: 'ERROR',
    msg: 'job failed',
    exc_info: traceback('KeyError: 3'),
  };
  const { cause } = await reportOf(`{"level":"info","msg":"start"}\n${JSON.stringify(record)}\n`);
  expect(cause.evidence[0]).toMatchObject({ line: 2, text: 'KeyError: 3' });
});
