import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { diff } from '../../src/features/diff/diff.js';
import { diagnose, renderReport, renderSweep, sweep, verify } from '../../src/index.js';
import { isOwnReport } from '../../src/io/files/own-reports.js';
import { mostThreads } from '../../src/io/thread-limits.js';
import { renderComparison } from '../../src/render/diff.js';
import { renderVerification } from '../../src/render/verify.js';
import { BIN, firstfault, scratchFolder } from '../support/cli.js';
import { corpusCases, singleLogCases } from '../support/corpus.js';
import { steps, traceback } from '../support/engine.js';

const FAILED = steps(1, 3) + traceback('MemoryError');
const PASSED = 'step 10/10 loss 1\nTraining complete\n';
const offline = { offline: true };

function workplace() {
  const cwd = scratchFolder({ 'd/a.log': FAILED, 'd/b.log': PASSED, 'site.yaml': 'support: help\n', 'old.txt': 'old' });
  fs.symlinkSync('d/a.log', path.join(cwd, 'soft'));
  fs.linkSync(path.join(cwd, 'd/a.log'), path.join(cwd, 'hard'));
  const read = (name) => fs.readFileSync(path.join(cwd, name), 'utf8');
  const shell = (line) =>
    spawnSync('bash', ['-c', `ff() { "$0" "${BIN}" "$@" --offline; }; ${line}`, process.execPath], {
      cwd,
      encoding: 'utf8',
    });
  return { cwd, read, shell };
}

describe('an output file', () => {
  test.each([
    'ff d/a.log -o d/a.log',
    'ff d/a.log -o soft',
    'ff d -o hard',
    'ff "d/*.log" -o soft',
    'ff - -o d/a.log < d/a.log',
    'ff verify d/a.log d/b.log -o ./d/../d/a.log',
    'ff sweep d --workers 2 -o hard',
    'ff sweep d --save-plan d/a.log',
    'FIRSTFAULT_CONFIG=site.yaml ff d -o site.yaml',
  ])('never replaces evidence: %s', (line) => {
    const { read, shell } = workplace();
    expect(shell(line)).toMatchObject({ status: 2, stderr: expect.stringContaining('would destroy it') });
    expect([read('d/a.log'), read('site.yaml')]).toEqual([FAILED, 'support: help\n']);
  });

  test("never replaces a shard's report that is being merged", async () => {
    const { cwd, read, shell } = workplace();
    shell('ff sweep d --workers 1 --shard 1/1 -o part.json');
    const part = read('part.json');
    expect((await firstfault(['merge', 'part.json', '-o', 'part.json'], { cwd })).status).toBe(2);
    expect(read('part.json')).toBe(part);
  });

  test('replaces an earlier report among the logs, and another file through its link, keeping its mode', () => {
    const { cwd, read, shell } = workplace();
    expect(shell('ff d -o d/report.txt && cp d/report.txt first && ff d -o d/report.txt').status).toBe(0);
    expect(read('d/report.txt')).toBe(read('first'));
    expect(shell('chmod 600 old.txt; ln -s old.txt link; ff d -o link').status).toBe(0);
    expect(read('old.txt')).toBe(read('first'));
    expect(fs.statSync(path.join(cwd, 'old.txt')).mode & 0o777).toBe(0o600);
  });

  test('is left as it was when the write fails part of the way', () => {
    const { cwd, read, shell } = workplace();
    const before = fs.readdirSync(cwd);
    expect(shell('ulimit -f 1; ff d --format html -o old.txt').status).toBe(2);
    expect([read('old.txt'), fs.readdirSync(cwd)]).toEqual(['old', before]);
  });

  test('may be a descriptor that the shell appends to', () => {
    const { read, shell } = workplace();
    shell('ff d/b.log -o /dev/stdout >> old.txt');
    expect(read('old.txt')).toMatch(/^oldd\/b.log succeeded/);
  });
});

describe('our own reports', () => {
  test('are known in every format', async () => {
    const texts = [];
    for (const { folder } of corpusCases().filter((_, number) => number % 6 === 0)) {
      const report = await diagnose(folder, { ...offline, details: true });
      texts.push(await renderReport(await diagnose(folder, { ...offline, why: true })));
      for (const format of ['text', 'json', 'markdown', 'html']) texts.push(await renderReport(report, { format }));
      texts.push(await renderReport(report, { verbose: true }));
    }
    const { cwd } = workplace();
    const swept = await sweep(`${cwd}/d`, { ...offline, workers: 1 });
    for (const format of ['text', 'json', 'markdown', 'html', 'csv', 'jsonl'])
      texts.push(await renderSweep(swept, { format }));
    texts.push((await firstfault(['list', `${cwd}/d`, '--offline'])).stdout);
    const verified = await verify(`${cwd}/d/a.log`, `${cwd}/d/b.log`, offline);
    for (const format of ['text', 'json']) texts.push(renderVerification(verified, { format }));
    const [good, bad] = ['good', 'bad'].map((run) => `test/fixtures/weekly-changed/${run}`);
    for (const compared of [await diff(good, bad, offline), await diff(good, good, offline)])
      for (const format of ['text', 'json']) texts.push(renderComparison(compared, { format }));
    texts.push(await renderReport(await diagnose(bad, { ...offline, baseline: good })));
    expect(texts.filter((text) => !isOwnReport(text.slice(0, 8192)))).toEqual([]);
  });

  test('are not read as logs, found or named', async () => {
    const report = await renderReport(await diagnose('examples/train.log', offline));
    const folder = scratchFolder({ 'report.txt': report, 'run.log': PASSED });
    expect((await diagnose(folder, offline)).outcome).toBe('succeeded');
    expect((await diagnose(`${folder}/*`, offline)).outcome).toBe('succeeded');
    expect((await sweep(folder, { ...offline, workers: 1 })).jobs.map(({ id }) => id)).toEqual(['run.log']);
    await expect(diagnose(`${folder}/report.txt`, offline)).rejects.toThrow('is a report by firstfault');
  });

  test('are not confused with a log, even one that prints a report first', async () => {
    const report = await renderReport(await diagnose('examples/train.log', offline));
    const logs = [report + FAILED, FAILED + report, 'Download failed: no route\n\nRetrying in 5 s\n'];
    expect([...logs, ...singleLogCases().map(({ text }) => text)].filter(isOwnReport)).toEqual([]);
  });
});

describe('limits', () => {
  test.skipIf(process.platform !== 'linux')('a sweep works in little address space', () => {
    const { status, stdout } = workplace().shell('ulimit -v 2000000; ff sweep d --workers 8');
    expect([status, stdout.split('\n')[0]]).toEqual([0, '1 of 2 jobs failed']);
  });

  test('threads are fewer under a limit on addresses or on processes', () => {
    const limits = (processes, addresses) =>
      `Max processes             ${processes}   unlimited   processes\nMax address space         ${addresses}   unlimited   bytes\n`;
    expect(mostThreads(limits('unlimited', 'unlimited'))).toBe(Infinity);
    expect([mostThreads(limits(8, 'unlimited')), mostThreads(limits(64, 'unlimited'))]).toEqual([1, 4]);
    expect([mostThreads(limits(4096, 2e9)), mostThreads(limits(4096, 64 * 2 ** 30))]).toEqual([1, 5]);
  });

  test.skipIf(!fs.existsSync('/dev/full'))('a full disk behind stdout is said plainly', () => {
    expect(workplace().shell('ff d > /dev/full')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('its disk is full'),
    });
  });
});

test('`help COMMAND` prints its usage', async () => {
  expect(await firstfault(['help', 'verify'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Usage: firstfault verify'),
  });
});
