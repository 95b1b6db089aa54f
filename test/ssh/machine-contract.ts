import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { readBytes } from '../../src/io/bytes.js';
import { localMachine } from '../../src/io/local-machine.js';
import { sshMachine } from '../../src/io/ssh/ssh-machine.js';
import { scratchFolder } from '../support/cli.js';

const ODD_NAMES = ["it's", '$(touch x)', '`touch x`', 'a b', 'two\nlines\n', '-rf', '-', '*', '.hidden', 'é!\\', 'a;b'];
const byName = (a, b) => (a.name < b.name ? -1 : 1);
const readAll = async (reader) => readBytes(await reader, 1 << 30);

/** What a remote machine must do. `prepare({ home, programs })` sets up an `ssh` for the host `cluster`. */
export function machineContract(prepare) {
  async function connect(files = {}, programs = {}, signal = undefined) {
    const home = fs.realpathSync(scratchFolder(files));
    await prepare({ home, programs });
    const machine = await sshMachine('cluster', signal);
    onTestFinished(() => machine.close().catch(() => {}));
    return { home, machine };
  }

  it('lists, describes and reads files as the local machine does, whatever their names', async () => {
    const { home, machine } = await connect(Object.fromEntries(ODD_NAMES.map((name) => [name, `in ${name}`])));
    fs.mkdirSync(path.join(home, 'folder'));
    fs.symlinkSync('two\nlines\n', path.join(home, 'link'));
    fs.symlinkSync('nowhere', path.join(home, 'dangling'));
    const local = localMachine();
    expect((await machine.list('.')).sort(byName)).toEqual((await local.list(home)).sort(byName));
    expect(await machine.list('folder')).toEqual([]);
    expect(await machine.realPath('link')).toBe(path.join(home, 'two\nlines\n'));
    expect(await machine.stat('dangling', { ofLink: true })).toMatchObject({ type: 'link', uid: process.getuid() });
    for (const name of ODD_NAMES) {
      const facts = await local.stat(path.join(home, name));
      expect(await machine.stat(name)).toEqual({ ...facts, modified: Math.floor(facts.modified / 1000) * 1000 });
      expect(String(await readAll(machine.open(name)))).toBe(`in ${name}`);
    }
    expect(fs.readdirSync(home)).toHaveLength(ODD_NAMES.length + 3);
  });

  it('reads binary files of any length, several at once', async () => {
    const files = Object.fromEntries([0, 1, 65_535, 65_536, 65_537, 6e6].map((size) => [size, randomBytes(size)]));
    const { machine } = await connect(files);
    const neverRead = await machine.open('6000000');
    const copies = await Promise.all(Object.keys(files).map((name) => readAll(machine.open(name))));
    expect(copies.map((copy, at) => copy.equals(Object.values(files)[at]))).toEqual(copies.map(() => true));
    await neverRead.close();
  });

  it('stops a growing log where it stood, and refuses one that is replaced', async () => {
    const { home, machine } = await connect({ 'a.log': 'x'.repeat(100_000), 'b.log': 'y'.repeat(200_000) });
    const [grown, replaced] = await Promise.all([machine.open('a.log'), machine.open('a.log')]);
    fs.appendFileSync(path.join(home, 'a.log'), 'more');
    expect(await readAll(grown)).toHaveLength(100_000);
    fs.renameSync(path.join(home, 'b.log'), path.join(home, 'a.log'));
    await expect(readAll(replaced)).rejects.toThrow('replaced');
  });

  it('gives system error codes, and reads only regular files of the owner', async () => {
    const { home, machine } = await connect({ 'a.log': 'text' });
    execFileSync('mkfifo', [path.join(home, 'fifo')]);
    fs.symlinkSync('loop', path.join(home, 'loop'));
    const codeOf = (promise) => promise.then(String, (error) => error.code);
    const owner = process.getuid();
    expect(await codeOf(machine.stat('none'))).toBe('ENOENT');
    expect(await codeOf(machine.realPath('none'))).toBe('ENOENT');
    expect(await codeOf(machine.open('none'))).toBe('ENOENT');
    expect(await codeOf(machine.list('none'))).toBe('ENOENT');
    expect(await codeOf(machine.list('a.log'))).toBe('ENOTDIR');
    expect(await codeOf(machine.open('loop'))).toBe('ELOOP');
    expect(await codeOf(machine.open('a\0b'))).toBe('EINVAL');
    expect(await codeOf(machine.open('fifo', { owner }))).toBe('EACCES');
    expect(await codeOf(machine.open('a.log', { owner: owner + 1 }))).toBe('EACCES');
    expect(await codeOf(readAll(machine.open('a.log', { owner })))).toBe('text');
  });

  it('expands ~ and patterns on the far side, and nothing else', async () => {
    const { home, machine } = await connect({ 'my runs/1.out': '', 'my runs/2.err': '', 'my runs/3.txt': '' });
    expect(await machine.realPath('~')).toBe(home);
    expect(await machine.glob('~/my runs/*.{out,err}')).toEqual([`${home}/my runs/1.out`, `${home}/my runs/2.err`]);
    expect(await machine.glob('my*/[3-9].*')).toEqual(['my runs/3.txt']);
    expect(await machine.glob('$(touch x)*')).toEqual([]);
    await expect(machine.glob('**/*.out')).rejects.toThrow('give the folder');
    expect(fs.readdirSync(home)).toEqual(['my runs']);
  });

  it("passes a query's arguments and environment untouched", async () => {
    const { machine } = await connect({}, { sacct: `cat; printf '[%s]' "$SETTING" "$@"` });
    const args = [...ODD_NAMES, '', '~'];
    const result = await machine.run({ program: 'sacct', args, env: { SETTING: "a 'b' $c" }, timeoutSeconds: 60 });
    expect(result).toEqual({ ok: true, stdout: ["a 'b' $c", ...args].map((each) => `[${each}]`).join('') });
    await expect(machine.run({ program: 'rm', args: [], timeoutSeconds: 1 })).rejects.toThrow('not among');
  });

  it('reports a query that fails or is slow, and carries on', async () => {
    const programs = { sacct: 'echo part; echo "no database" >&2; exit 1', squeue: 'sleep 600', sinfo: 'echo up' };
    const { machine } = await connect({}, programs);
    const run = (program, timeoutSeconds = 60) => machine.run({ program, args: [], timeoutSeconds });
    expect(await Promise.all([run('sacct'), run('squeue', 1), run('sinfo')])).toEqual([
      { ok: false, why: 'failed', problem: 'sacct failed: no database', stdout: 'part\n' },
      { ok: false, why: 'timed-out', problem: 'squeue did not answer within 1s', stdout: '' },
      { ok: true, stdout: 'up\n' },
    ]);
  });

  it('ends at once when aborted', async () => {
    const controller = new AbortController();
    const { machine } = await connect({}, { squeue: 'sleep 5' }, controller.signal);
    const slow = machine.run({ program: 'squeue', args: [], timeoutSeconds: 60 });
    controller.abort();
    await expect(slow).rejects.toMatchObject({ name: 'AbortError' });
  });
}
