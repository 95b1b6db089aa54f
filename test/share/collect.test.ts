import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { writeFolder } from '../../src/features/collect/evidence-folder.js';
import { collect, diagnose } from '../../src/index.js';
import { memorySource } from '../../src/io/bytes.js';
import { textBlocks } from '../../src/io/line-blocks.js';
import { readLines } from '../../src/io/log-parts.js';
import { firstfault, scratchFolder } from '../support/cli.js';

const FAILURE = "FileNotFoundError: [Errno 2] No such file or directory: '/home/okafor/atlas/counts.csv'";
const LOG = `+ export API_KEY=k3yk3yk3yk3y\nTraceback (most recent call last):\n  File "run.py", line 3, in <module>\n${FAILURE}\n`;

const filesIn = (folder) => fs.readdirSync(folder, { recursive: true }).sort();
const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');

async function* once(text) {
  yield text;
}

describe('firstfault collect', () => {
  it('saves the log with its secrets masked, in a private folder that replays', async () => {
    const cwd = scratchFolder({ 'run.log.gz': gzipSync(LOG) });
    const { status, stdout } = await firstfault(['collect', 'run.log.gz', '-o', 'kept'], { cwd });
    expect(status).toBe(0);
    expect(stdout).toContain('$ firstfault kept --offline');
    expect(read(cwd, 'kept/run.log')).toBe(LOG.replace('k3yk3yk3yk3y', '[masked]'));
    expect(
      ['kept', 'kept/run.log', 'kept/manifest.json'].map((name) => fs.statSync(path.join(cwd, name)).mode & 0o777),
    ).toEqual([0o700, 0o600, 0o600]);
    expect(read(cwd, 'kept/manifest.json')).toMatch(/^\{\n {2}"firstfaultEvidence": 1,/);
    const { cause } = await diagnose(path.join(cwd, 'kept'), { offline: true });
    expect(cause.evidence[0]).toEqual({ file: 'run.log', line: 4, text: FAILURE });
  });

  it('says what it redacted, and that a person should look', async () => {
    const cwd = scratchFolder({ 'okafor.log': LOG });
    const { stdout } = await firstfault(['collect', 'okafor.log', '--redact', '-o', 'kept'], { cwd });
    expect(stdout).toMatch(/Replaced 1 user.*read it before you post it/);
    expect(filesIn(path.join(cwd, 'kept'))).toEqual(['manifest.json', 'user-1.log']);
    expect(read(cwd, 'kept/manifest.json') + read(cwd, 'kept/user-1.log')).not.toContain('okafor');
  });

  it('redacts the names in a relative target', async () => {
    const cwd = scratchFolder({ 'zebrafish/gills/fins_v2-4711.out': LOG });
    const { stdout } = await firstfault(
      ['collect', 'zebrafish/gills/fins_v2-4711.out', '--redact', '-o', 'kept', '--json'],
      { cwd },
    );
    expect(stdout).not.toMatch(/zebrafish|gills|fins/);
    expect(JSON.parse(stdout).files[0].path).toMatch(/^data-\d-4711\.out$/);
  });

  it('saves standard input', async () => {
    const cwd = scratchFolder();
    const input = `${'a quiet line of output\n'.repeat(500_000)}${FAILURE}\n`;
    const { stdout } = await firstfault(['collect', '-', '-o', 'kept', '--json'], { cwd, input });
    expect(JSON.parse(stdout).files).toEqual([{ path: 'stdin', role: 'log', bytes: input.length }]);
  });

  it('keeps logs of one name apart, and replays a log whatever its name', async () => {
    const folder = scratchFolder({ 'a/out.csv': 'starting\n', 'b/out.csv': LOG });
    const output = path.join(folder, 'kept');
    await collect([path.join(folder, 'a/out.csv'), path.join(folder, 'b/out.csv')], { output });
    expect((await diagnose(output)).cause.evidence[0].file).toBe('out~2.csv');
  });

  it('saves a cut-off archive as far as it goes, and a replay says so', async () => {
    const noise = Array.from({ length: 40_000 }, (_, index) => `line ${index * 7919}\n`).join('');
    const folder = scratchFolder({ 'run.log.gz': gzipSync(LOG + noise).subarray(0, 60_000) });
    const output = path.join(folder, 'kept');
    await collect(path.join(folder, 'run.log.gz'), { output });
    expect(read(output, 'run.log')).toContain(FAILURE);
    expect((await diagnose(output)).missing.map(({ what }) => what).join()).toContain('saved only in part');
  });

  it.each([
    ['taken', 2, 'taken exists, and collect replaces nothing'],
    ['no/such/folder', 2, 'the folder above it does not exist'],
    ['run.log/kept', 2, 'Cannot write run.log/kept'],
  ])('refuses to write %s', async (output, code, message) => {
    const cwd = scratchFolder({ 'run.log': LOG, 'taken/mine.txt': 'mine' });
    const { status, stderr } = await firstfault(['collect', 'run.log', '-o', output], { cwd });
    expect([status, filesIn(cwd)]).toEqual([code, ['run.log', 'taken', 'taken/mine.txt']]);
    expect(stderr).toContain(message);
  });

  it('leaves nothing when it is cancelled half way', async () => {
    const folder = scratchFolder({ 'a.log': LOG, 'b.log': LOG });
    const controller = new AbortController();
    const onProgress = ({ message }) => message === 'Saving b.log' && controller.abort();
    const output = path.join(folder, 'kept');
    await expect(collect(folder, { output, onProgress, signal: controller.signal })).rejects.toThrow(/abort/i);
    expect(filesIn(folder)).toEqual(['a.log', 'b.log']);
  });
});

it('confines every name to the folder', async () => {
  const parent = scratchFolder();
  const names = [
    '../../out',
    '/etc/x',
    'files/..\x1b[0m/y',
    'a\\b',
    'manifest.json',
    'etc',
    'ETC/x/z',
    '',
    'n'.repeat(300),
  ];
  const places = await writeFolder(path.join(parent, 'kept'), undefined, async (writer) => {
    const saved = [];
    for (const name of names) saved.push((await writer.save(name, once(name))).path);
    return saved;
  });
  expect(places).toEqual([
    '__/__/out',
    'etc/x',
    'files/__/y',
    'a_b',
    'manifest~2.json',
    'etc~2',
    'ETC/x~2/z',
    'unnamed',
    'n'.repeat(240),
  ]);
  expect(fs.readdirSync(parent)).toEqual(['kept']);
  expect(places.map((place) => read(parent, 'kept', place))).toEqual(names);
});

describe('replaying an evidence folder', () => {
  const manifest = (changes) =>
    JSON.stringify({ firstfaultEvidence: 1, collectedAt: '2026-01-02T03:04:05Z', missing: [], files: [], ...changes });

  // Never regenerate this folder: it stands for those that users have stored.
  it('opens a stored folder of format 1', async () => {
    const { subject, cause } = await diagnose('test/fixtures/evidence-v1', { offline: true });
    expect([subject.kind, cause.category, cause.rank, cause.host]).toEqual(['slurm-job', 'host-oom', 2, 'host-1']);
  });

  it('refuses a later format', async () => {
    const folder = scratchFolder({ 'run.log': LOG, 'manifest.json': manifest({ firstfaultEvidence: 2 }) });
    await expect(diagnose(folder)).rejects.toThrow(/evidence format 2.*upgrade firstfault/);
  });

  it('reports what was missing then, and what has gone since', async () => {
    const changes = {
      missing: [{ what: 'sacct was not found' }],
      files: [{ path: 'run.log' }, { path: 'job.sh' }],
      later: 1,
    };
    const { missing } = await diagnose(scratchFolder({ 'run.log': LOG, 'manifest.json': manifest(changes) }));
    expect(missing.map(({ what }) => what)).toEqual([
      'sacct was not found',
      'job.sh was collected, but is no longer in the folder.',
    ]);
  });

  it.each([manifest({ files: 3 }), manifest({}).slice(0, 40)])(
    'reads on past the damaged manifest %s',
    async (text) => {
      const { cause, missing } = await diagnose(scratchFolder({ 'run.log': LOG, 'manifest.json': text }));
      expect(cause.category).toBe('missing-file');
      expect(missing[0].what).toContain('manifest.json is damaged');
    },
  );
});

describe('reading a log again', () => {
  it('gives blocks of whole lines that add up to the text', async () => {
    const text = `${'é line of text\n'.repeat(200_000)}no newline`;
    const blocks = [];
    for await (const block of textBlocks(memorySource('log', text))) blocks.push(block);
    expect(blocks.length).toBeGreaterThan(2);
    expect(blocks.slice(0, -1).every((block) => block.endsWith('\n'))).toBe(true);
    expect(blocks.join('') === text).toBe(true);
  });

  it('gives lines by number, as a terminal would have left them', async () => {
    const source = memorySource('log', `one\r\n${'10%\r'.repeat(200_000)}100%\n\0\0three\n\nfive`);
    expect([...(await readLines(source, [1, 2, 3, 4, 5, 6]))]).toEqual([
      [1, 'one'],
      [2, '100%'],
      [3, 'three'],
      [4, ''],
      [5, 'five'],
    ]);
  });

  it('puts the masked lines around each citation in the details', async () => {
    const { details } = await diagnose(scratchFolder({ 'run.log': LOG }), { details: true });
    expect(details.excerpts).toEqual([
      { file: 'run.log', firstLine: 1, lines: LOG.replace('k3yk3yk3yk3y', '[masked]').trimEnd().split('\n') },
    ]);
  });
});
