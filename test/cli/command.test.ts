import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import { diagnose, listRules } from '../../src/index.js';
import { BIN, firstfault, scratchFolder } from '../support/cli.js';
import { corpusCases } from '../support/corpus.js';
import { steps, traceback } from '../support/engine.js';

const FAILED = steps(1, 3) + traceback('MemoryError');
const reportFor = async (args, options) =>
  JSON.parse((await firstfault([...args, '--offline', '--json'], options)).stdout);

describe('targets', () => {
  test.each([[['out/a.log']], [['out']], [['out/*.log']], [['out/a.log', 'out/b.log']]])('%j', async (targets) => {
    const cwd = scratchFolder({ 'out/a.log': FAILED, 'out/b.log': 'starting\n' });
    expect((await reportFor(targets, { cwd })).cause.evidence[0]).toMatchObject({
      file: expect.stringMatching(/a\.log$/),
      line: 9,
    });
  });

  test('standard input', async () => {
    expect((await reportFor(['-'], { input: FAILED })).cause.category).toBe('host-oom');
  });

  test('in a folder, scripts, data and checkpoints are not logs', async () => {
    const decoy = 'Segmentation fault (core dumped)\n';
    const folder = scratchFolder({
      'run.log': 'All done\n',
      'job.sh': decoy,
      'table.csv': decoy,
      'model.pt': Buffer.from(`\x80\x02\x01\0\x03\x04${decoy}`, 'latin1'),
    });
    expect(await reportFor([folder])).toMatchObject({ outcome: 'succeeded', cause: null });
  });
});

describe('bad input gets one sentence that names the file', () => {
  test.each([
    ['absent.log', /does not exist/],
    ['empty.log', /empty/],
    ['program', /binary/],
    ['no-logs', /holds no log/],
  ])('%s', async (target, reason) => {
    const cwd = scratchFolder({
      'empty.log': '',
      program: fs.readFileSync(process.execPath).subarray(0, 4096),
      'no-logs/a.py': 'pass',
    });
    const { status, stdout, stderr } = await firstfault([target], { cwd });
    expect([status, stdout]).toEqual([3, '']);
    expect(stderr).toMatch(new RegExp(`^firstfault: ${target} [^\\n]+\\n$`));
    expect(stderr).toMatch(reason);
  });
});

test('the exit status is 0 for any report, 1 on request for a failed job, and 2 for misuse', async () => {
  const cwd = scratchFolder({ 'bad.log': FAILED, 'good.log': 'All done\n' });
  const runs = [['bad.log'], ['bad.log', '--exit-status'], ['good.log', '--exit-status'], ['bad.log', '--nonsense']];
  expect(await Promise.all(runs.map(async (args) => (await firstfault(args, { cwd })).status))).toEqual([0, 1, 0, 2]);
});

test('rules are listed and explained', async () => {
  expect((await firstfault(['rules'])).stdout).toContain('cuda/out-of-memory');
  expect((await firstfault(['rules', 'exit/killed'])).stdout).toContain('SIGKILL');
  expect(await firstfault(['rules', 'exit/none'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('exit/killed'),
  });
});

test("the command's rules, which it builds on demand, are the library's", async () => {
  expect(JSON.parse((await firstfault(['rules', '--json'])).stdout)).toEqual(await listRules());
});

test('without WebAssembly the report is the same', () => {
  const log = path.join(
    scratchFolder({ 'run.log': steps(1, 30_000) + FAILED + steps(1, 900, (n) => `closing ${n}`) }),
    'run.log',
  );
  const run = (...flags) => execFileSync(process.execPath, [...flags, BIN, log, '--json'], { encoding: 'utf8' });
  const without = path.join(scratchFolder({ 'without.cjs': 'delete globalThis.WebAssembly;' }), 'without.cjs');
  expect(run('--require', without)).toBe(run());
});

test("the README's output is the command's", async () => {
  const { stdout } = await firstfault(['examples/train.log']);
  const shown = /```text\n([\s\S]*?)```/.exec(fs.readFileSync('README.md', 'utf8'))[1];
  for (const line of shown.split('\n')) expect(stdout).toContain(line.replace(/…$/, ''));
});

describe('the library', () => {
  test('gives reports that follow the published schema', async () => {
    const validate = new Ajv({ allowUnionTypes: true }).compile(
      JSON.parse(fs.readFileSync('schema/report.schema.json', 'utf8')),
    );
    for (const { name, folder } of corpusCases()) {
      validate(JSON.parse(JSON.stringify(await diagnose(folder, { offline: true, details: true }))));
      expect(validate.errors, name).toBeNull();
    }
  });

  test('reports progress, and can be cancelled', async () => {
    const controller = new AbortController();
    const folder = scratchFolder({ 'a.log': FAILED, 'b.log': FAILED });
    const heard = [];
    const onProgress = ({ message }) => {
      heard.push(message);
      controller.abort();
    };
    await expect(diagnose(folder, { signal: controller.signal, onProgress })).rejects.toMatchObject({
      name: 'AbortError',
    });
    expect(new Set(heard)).toEqual(new Set(['Reading a.log']));
  });
});

test('the build holds the licences of what it bundles', () => {
  const notices = fs.readFileSync('dist/THIRD-PARTY-NOTICES.txt', 'utf8');
  for (const name of ['commander', 'yauzl', 'pend'])
    expect(notices).toMatch(new RegExp(`^${name} \\S+ \\(MIT\\)\\n\\n\\S`, 'm'));
});
