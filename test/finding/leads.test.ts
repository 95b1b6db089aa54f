import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { withContext } from '../../src/gather/context.js';
import { followPath } from '../../src/gather/follow.js';
import { collect, diagnose } from '../../src/index.js';
import { readEnds } from '../../src/io/log-parts.js';
import { pathsPointedAt } from '../../src/rules/pointers.js';
import { connect } from '../mcp/client.js';
import { fakeSsh } from '../ssh/fake-ssh.js';
import { scratchFolder } from '../support/cli.js';
import { DAY, datedFolder, FINE, KEY_ERROR } from './support.js';

const failedSeeing = (file) => `starting\nSee ${file} for details.\nJob finished with exit code 1\n`;
const SILENT = 'starting\nJob finished with exit code 1\n';
const reportOn = (folder, log = 'job.out', options = {}) =>
  diagnose(path.join(folder, log), { offline: true, ...options });
const followed = ({ facts }) => facts.find(({ label }) => label === 'Followed')?.value;
const missed = ({ missing }) => missing.map(({ what }) => what).join('\n');

describe('what a log points at', () => {
  it.each([
    ['See build/make.log for details.', ['build/make.log']],
    ["ERROR: failed, check '/scratch/p/run.err' or errors/a.txt", ['/scratch/p/run.err', 'errors/a.txt']],
    ['  error_file: /w/logs/none_x/attempt_0/2/error.json', ['/w/logs/none_x/attempt_0/2/stderr.log']],
    ['See https://example.org/docs/errors.log for help', []],
    ['wrote results/table.out', []],
  ])('%s', (line, paths) => {
    expect(pathsPointedAt(line)).toEqual(paths);
  });

  it('may stand alone on the next line', () => {
    const words = '# An error report file with more information is saved as:';
    expect(pathsPointedAt('# /w/hs_err_pid7.log', words)).toEqual(['/w/hs_err_pid7.log']);
  });

  it.each([
    ['a path', { 'job.out': failedSeeing('work/step.log'), 'work/step.log': KEY_ERROR }],
    [
      'a path in a folder that has moved',
      { 'job.out': failedSeeing('/no/such/project/work/step.log'), 'work/step.log': KEY_ERROR },
    ],
    [
      'a path in the next log',
      { 'job.out': failedSeeing('a.log'), 'a.log': failedSeeing('work/step.log'), 'work/step.log': KEY_ERROR },
    ],
    ["a program's own error file", { 'job.out': SILENT, 'rsl.error.0000': 'go\n', 'rsl.error.0001': KEY_ERROR }],
    [
      "torchrun's log folder",
      {
        'job.out': 'failed (exitcode: 1) local_rank: 1 (pid: 4242) of binary: /usr/bin/python3\n',
        'logs/none_new/attempt_0/1/stderr.log': KEY_ERROR,
        'logs/none_old/attempt_0/1/stderr.log': ['MemoryError\n', DAY],
      },
    ],
  ])('is followed: %s', async (_, files) => {
    const folder = datedFolder(files);
    const report = await reportOn(folder);
    const [{ file, text }] = report.cause.evidence;
    expect(text).toContain('KeyError');
    expect(followed(report)).toContain(file);
    expect(followed(report)).not.toContain('none_old');
    expect(report.missing).toEqual([]);

    const output = path.join(scratchFolder(), 'evidence');
    await collect(path.join(folder, 'job.out'), { offline: true, output });
    fs.rmSync(folder, { recursive: true });
    const replay = await diagnose(output, { offline: true });
    expect([replay.cause.summary, replay.missing]).toEqual([report.cause.summary, []]);
  });

  it.runIf(process.platform === 'linux')('is followed over ssh', async () => {
    fakeSsh({
      home: datedFolder({ 'job.out': failedSeeing('a.log'), 'a.log': SILENT, 'rsl.error.0000': KEY_ERROR }),
      programs: {},
    });
    expect(followed(await diagnose('job.out', { ssh: 'cluster' }))).toBe('a.log, rsl.error.0000');
  });

  it('is followed for an agent, which can then read it, and list the folder', async () => {
    const { call } = await connect({
      cwd: datedFolder({ 'job.out': failedSeeing('work/a.log'), 'work/a.log': KEY_ERROR }),
      args: ['--offline'],
    });
    const [{ file, line }] = (await call('diagnose', { target: 'job.out' })).data.cause.evidence;
    expect(JSON.stringify((await call('read_log', { file, line })).data.lines)).toContain('KeyError');
    expect((await call('list_jobs', { folder: '.' })).data.jobs).toMatchObject([
      { outcome: 'failed', category: 'application' },
    ]);
  });

  it('is not asked for once it has been read', async () => {
    const stopped = { 'job.out': 'Mar 02 11:33:26 ...... FATAL ERROR, exiting\n' };
    expect((await reportOn(datedFolder(stopped))).next.action).toContain('Log.out');
    const report = await reportOn(datedFolder({ ...stopped, 's1_Log.out': 'loading the genome\n' }));
    expect(followed(report)).toContain('s1_Log.out');
    expect(report.next.action + missed(report)).not.toContain('Log.out');
  });

  it('starts from the folder above logs/', async () => {
    const folder = datedFolder({ 'logs/job.out': failedSeeing('step.log'), 'step.log': KEY_ERROR });
    expect((await reportOn(folder, 'logs/job.out')).cause.category).toBe('application');
  });

  it.each([
    ['after a success', { 'job.out': `See old.log for details.\n${FINE}`, 'old.log': KEY_ERROR }, ''],
    ["to an earlier run's error file", { 'job.out': SILENT, CRASH: [KEY_ERROR, DAY] }, ''],
    [
      'to what a later run wrote',
      { 'job.out': [failedSeeing('a.log'), DAY], 'a.log': KEY_ERROR },
      'written after this run had ended',
    ],
    ['to nothing', { 'job.out': failedSeeing('gone.log') }, 'gone.log, which the log points to, is not here'],
    ["to a tool's settings", { 'job.out': failedSeeing('.config/tool/x.log'), '.config/tool/x.log': KEY_ERROR }, ''],
  ])('is not followed %s', async (_, files, said) => {
    const report = await reportOn(datedFolder(files));
    expect(JSON.stringify(report)).not.toContain('KeyError');
    expect(missed(report)).toContain(said);
  });

  it('is a core beside a crash, unless that is an old one', async () => {
    const core = Buffer.concat([
      Buffer.from('\x7fELF\x02\x01\x01'),
      Buffer.alloc(9),
      Buffer.from([4, 0]),
      Buffer.alloc(64),
    ]);
    const told = async (age) => {
      const folder = datedFolder({ 'job.out': 'Segmentation fault (core dumped)\n', 'core.4242': [core, age] });
      return (await diagnose(folder, { offline: true })).facts.find(({ label }) => label === 'Core')?.value;
    };
    expect(await told(0)).toMatch(/`firstfault \S+core\.4242`/);
    expect(await told(DAY)).toBeUndefined();
  });
});

it('offers a platform both ends of a log, however long', async () => {
  const folder = scratchFolder({ 'job.out': `first\n${'a line of the middle\n'.repeat(250_000)}last\n` });
  const { head, tail } = await withContext({}, async (context) =>
    readEnds((await context.inventory([folder])).files[0]),
  );
  expect([head.slice(0, 6), tail.slice(-5)]).toEqual(['first\n', 'last\n']);
});

describe("a stranger's path", () => {
  const project = () => {
    const top = scratchFolder({
      'private/other.log': KEY_ERROR,
      'job/own.log': KEY_ERROR,
      'job/id_key': KEY_ERROR,
      'job/logs/a.yaml': 'a: 1\n',
    });
    fs.symlinkSync('../private/other.log', path.join(top, 'job/link.log'));
    fs.symlinkSync('../private', path.join(top, 'job/linked'));
    fs.symlinkSync('id_key', path.join(top, 'job/key.log'));
    execFileSync('mkfifo', [path.join(top, 'job/pipe.log')]);
    return { top, job: path.join(top, 'job') };
  };
  const follow = (file, bounds, options = {}) => withContext(options, (context) => followPath(file, bounds, context));

  it.each([
    ['../private/other.log', "it is outside the job's folders"],
    ['link.log', "it is outside the job's folders"],
    ['linked/other.log', "it is outside the job's folders"],
    ['key.log', 'it does not look like a log'],
    ['logs/a.yaml', 'it does not look like a log'],
    ['pipe.log', 'it is not a regular file'],
  ])('%s is named and not read', async (file, why) => {
    const { job } = project();
    fs.writeFileSync(path.join(job, 'job.out'), failedSeeing(file));
    const report = await reportOn(job, 'job.out', { details: true });
    expect(missed(report)).toContain(`${path.join(job, file)} was not read: ${why}.`);
    expect(JSON.stringify(report)).not.toContain('KeyError');
  });

  it("is not followed to another user's file", async () => {
    const { job } = project();
    const { uid } = fs.statSync(job);
    expect((await follow('own.log', { folders: [job], owner: uid })).file.kind).toBe('log');
    expect(await follow('own.log', { folders: [job], owner: uid + 1 })).toEqual({
      refusal: expect.stringContaining('belongs to another user'),
      isAbsent: false,
    });
  });

  it("leaves the folders only where the job's script names it, and never leaves the roots", async () => {
    const { top, job } = project();
    const other = path.join(top, 'private/other.log');
    const bounds = { folders: [job], named: [other, 'key.log'] };
    expect((await follow(other, bounds)).file.kind).toBe('log');
    expect((await follow('key.log', bounds)).refusal).toContain('does not look like a log');
    for (const file of [other, path.join(top, 'private/absent.log')])
      expect((await follow(file, bounds, { roots: [job] })).refusal).toContain('outside the folders that may be read');
  });

  it("does not leave an evidence folder's walls", async () => {
    const { top, job } = project();
    fs.writeFileSync(path.join(job, 'job.out'), failedSeeing('../private/other.log'));
    const output = path.join(top, 'evidence');
    await collect(path.join(job, 'job.out'), { offline: true, output });
    expect(fs.readdirSync(output, { recursive: true }).join()).not.toContain('other.log');
    expect(JSON.stringify(await diagnose(output, { offline: true }))).not.toContain('KeyError');
  });
});
