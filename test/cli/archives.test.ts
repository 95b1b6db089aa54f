import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { packTar } from 'modern-tar';
import { describe, expect, test } from 'vitest';
import { withContext } from '../../src/gather/context.js';
import { collect, diagnose } from '../../src/index.js';
import { readBytes } from '../../src/io/bytes.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { corpusCases } from '../support/corpus.js';
import { steps, traceback } from '../support/engine.js';

const FAILED = steps(1, 3) + traceback('MemoryError');
const PASSED = 'step 10/10 loss 1\nTraining complete\n';
const offline = { offline: true };
const fixture = (name) => fs.readFileSync(`test/fixtures/archives/${name}`);
/** A zip's times have no zone. */
const PACKED_AT = { 'job.zip': new Date('2026-12-29T14:26:17'), 'job.tar.bz2': new Date('2026-12-29T14:26:17Z') };
const entry = ([name, body]) =>
  body.type ? { header: { name, size: 0, ...body } } : { header: { name, size: Buffer.byteLength(body) }, body };
const tar = async (files) => Buffer.from(await packTar(Object.entries(files).map(entry)));
const reportOn = (files, target = '') => diagnose(path.join(scratchFolder(files), target), offline);
const essence = ({ outcome, cause, groups }) => ({
  outcome,
  category: cause?.category,
  lines: cause?.evidence.map(({ file, line }) => `${file}:${line}`),
  groups: groups.map(({ category, count }) => [category, count]),
});

describe('an archive is the folder that it holds', () => {
  test.each(corpusCases().filter((_, number) => number % 12 === 0))('$name', async ({ folder }) => {
    const names = fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => fs.statSync(path.join(folder, name)).isFile());
    const files = Object.fromEntries(names.map((name) => [`case/${name}`, fs.readFileSync(path.join(folder, name))]));
    const packed = await reportOn({ 'case.tar.gz': gzipSync(await tar(files)) }, 'case.tar.gz');
    expect(essence(packed)).toEqual(essence(await diagnose(folder, offline)));
  });

  test('one of its members can be named, and a large binary is read to its end', async () => {
    const bulk = Buffer.alloc(33 << 20, 1).fill(2, 32 << 20);
    const folder = scratchFolder({ 'a.tar': await tar({ 'a/bulk': bulk, 'a/1.log': FAILED, 'a/2.log': PASSED }) });
    const outcomeOf = async (name) => (await diagnose(`${folder}/a.tar/${name}`, offline)).outcome;
    expect([await outcomeOf('1.log'), await outcomeOf('a/2.log')]).toEqual(['failed', 'succeeded']);
    await expect(outcomeOf('3.log')).rejects.toThrow(/a\.tar\/3\.log does not exist/);
    const bytes = await withContext(offline, async (context) => {
      const { files } = await context.inventory([`${folder}/a.tar/bulk`]);
      return readBytes(await files[0].open(), 64 << 20);
    });
    expect(bytes.equals(bulk)).toBe(true);
  });

  test.each(['job.zip', 'job.tar.bz2'])('%s, named, found or piped', async (name) => {
    const files = { [name]: fixture(name), 'setup.log': PASSED };
    const expected = { outcome: 'failed', category: 'disk-full' };
    expect(essence(await reportOn(files, name))).toMatchObject({ ...expected, lines: ['logs/run.log:2'] });
    // Written at another time than the archive's members, the loose log would be another run's.
    const folder = scratchFolder(files);
    fs.utimesSync(path.join(folder, 'setup.log'), PACKED_AT[name], PACKED_AT[name]);
    expect(essence(await diagnose(folder, offline))).toMatchObject({ ...expected, lines: [`${name}/logs/run.log:2`] });
    const { stdout } = await firstfault(['-', '--offline', '--json'], { input: fixture(name) });
    expect(essence(JSON.parse(stdout))).toMatchObject(expected);
  });

  test('inside another, through its links, and whatever its names', async () => {
    const inner = await tar({ '/a/fault.dat': FAILED, '/a/run.log': { type: 'symlink', linkname: 'fault.dat' } });
    const outer = await tar({ '../../in.tgz': gzipSync(inner), 'x.log': { type: 'symlink', linkname: '/etc/passwd' } });
    const report = await reportOn({ 'out.tar': outer }, 'out.tar');
    expect(report.cause.evidence[0].file).toBe('in.tgz/run.log');
    expect(report.missing).toContainEqual({ what: expect.stringMatching(/^x.log cannot be read/), unread: true });
  });

  test('but a checkpoint is no archive', async () => {
    const report = await reportOn({ 'run.log': PASSED, 'model.pt': fixture('job.zip') });
    expect([report.outcome, report.missing]).toEqual(['succeeded', []]);
  });
});

describe('what may be evidence and was not read', () => {
  const noise = Buffer.from(Array.from({ length: 4000 }, (_, at) => (at * at + (at >> 3)) % 31));
  const long = steps(1, 400, (step) => `closing file ${(step * 7919) % 10007}`);
  test.each([
    ['job.zip', () => fixture('job.zip').subarray(0, 300)],
    ['locked.zip', () => fixture('locked.zip')],
    ['job.tar', async () => (await tar({ 'a.log': PASSED, 'b.log': long + FAILED })).subarray(0, 3000)],
    ['job.tgz', async () => gzipSync(await tar({ 'a.log': PASSED, 'b.log': long + FAILED })).subarray(0, -400)],
    ['run.log.bz2', () => fixture('run.log.bz2').subarray(0, 60)],
    ['run.log.gz', () => gzipSync(long + FAILED).subarray(0, -400)],
    ['run.log.lz4', () => noise],
    ['logs.7z', () => noise],
    ['wide.log', () => Buffer.from(FAILED, 'utf16le')],
  ])('%s is missing, and the job has not succeeded', async (name, make) => {
    const report = await reportOn({ 'a-prep.log': PASSED, [name]: await make() });
    expect(report.missing.map(({ what }) => what).join()).toContain(name);
    expect([report.outcome, report.next.kind]).toEqual(['unknown', 'fetch']);
  });

  test('so is a folder of logs behind a link, also in a replay', async () => {
    const folder = scratchFolder({ 'job/prep.log': PASSED, 'elsewhere/run.log': FAILED });
    fs.symlinkSync('../elsewhere', `${folder}/job/logs`);
    await collect(`${folder}/job`, { ...offline, output: `${folder}/saved` });
    for (const target of ['job', 'saved']) {
      const { outcome, missing } = await diagnose(`${folder}/${target}`, offline);
      expect([outcome, missing[0].what]).toEqual(['unknown', expect.stringMatching(/^logs was not read/)]);
    }
  });

  test('a record still settles it', async () => {
    const sacct = 'JobID|State|ExitCode|JobName\n7|COMPLETED|0:0|prep\n';
    const report = await reportOn({ 'sacct.txt': sacct, 'slurm-7.out': PASSED, 'logs.7z': noise });
    expect(report).toMatchObject({ outcome: 'succeeded', missing: [{ unread: true }] });
  });

  test('a zip that claims to unpack to gigabytes is refused unread', async () => {
    const bomb = fixture('job.zip');
    for (let at = bomb.indexOf('PK\x01\x02'); at > 0; at = bomb.indexOf('PK\x01\x02', at + 1)) {
      bomb.writeUInt16LE(8, at + 10);
      bomb.writeUInt32LE(2 ** 31, at + 24);
    }
    await expect(reportOn({ 'bomb.zip': bomb }, 'bomb.zip')).rejects.toThrow('unpacks over 500 to 1');
  });
});

test.each([100, 1000, 9000])('a gzip cut off after %d bytes is diagnosed as far as it goes', async (bytes) => {
  const text = `Segmentation fault (core dumped)\n${steps(1, 20_000, (step) => `closing file ${step}`)}`;
  const report = await reportOn({ 'run.log.gz': gzipSync(text).subarray(0, bytes + 100) }, 'run.log.gz');
  expect(report.cause.evidence[0].line).toBe(1);
  expect(report.missing.map(({ what }) => what).join()).toContain('the gzip archive is cut off');
});

test('gzips joined end to end, and padded, are one log', async () => {
  const joined = Buffer.concat([gzipSync(steps(1, 3)), gzipSync(traceback('MemoryError')), Buffer.alloc(200_000)]);
  expect(await reportOn({ 'run.log.gz': joined })).toMatchObject({ cause: { category: 'host-oom' }, missing: [] });
});

test('collect makes one private file, which replays', async () => {
  const folder = scratchFolder({ 'job/run.log.bz2': fixture('run.log.bz2'), 'job/prep.log': PASSED });
  const output = `${folder}/case.tar.gz`;
  const { manifest } = await collect(`${folder}/job`, { ...offline, output });
  expect(manifest.files.map((file) => file.path)).toEqual(['prep.log', 'run.log']);
  expect([fs.readdirSync(folder), fs.statSync(output).mode & 0o777]).toEqual([['case.tar.gz', 'job'], 0o600]);
  expect(await diagnose(output, offline)).toMatchObject({ cause: { category: 'disk-full' }, missing: [] });
  await expect(collect(`${folder}/job`, { ...offline, output })).rejects.toThrow('replaces nothing');
});

test('bzip2 streams joined end to end are one log', async () => {
  const report = await reportOn({ 'run.log.bz2': Buffer.concat(Array(3).fill(fixture('run.log.bz2'))) });
  expect(report).toMatchObject({ cause: { category: 'disk-full' }, missing: [] });
});
