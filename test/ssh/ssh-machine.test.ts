import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { FrameSplitter } from '../../src/io/ssh/frames.js';
import { sshMachine } from '../../src/io/ssh/ssh-machine.js';
import { scratchFolder } from '../support/cli.js';
import { fakeSsh, putOnPath } from './fake-ssh.js';
import { machineContract } from './machine-contract.js';

// The stand-in for the far side is this machine, so it must be able to pass for a cluster.
describe.runIf(process.platform === 'linux')('a machine behind ssh', () => {
  machineContract(fakeSsh);

  it('takes a home that the local shell expanded for the remote one', async () => {
    const home = fs.realpathSync(scratchFolder({ 'run.log': 'text' }));
    fakeSsh({ home, programs: {} });
    vi.stubEnv('HOME', '/Users/only-on-the-laptop');
    const machine = await sshMachine('cluster');
    expect(await machine.realPath('/Users/only-on-the-laptop/run.log')).toBe(path.join(home, 'run.log'));
    await machine.close();
  });

  it('finds a program that only a login profile puts on the PATH, and says when there is none', async () => {
    const profile = 'echo chatter; echo more >&2; PATH=$HOME/bin:$PATH';
    const home = scratchFolder({ '.profile': profile, 'bin/nvidia-smi': '#!/bin/sh\necho "$SETTING $1"' });
    const query = { program: 'nvidia-smi', args: ['a b'], env: { SETTING: 'on' }, timeoutSeconds: 60 };
    const tools = 'sh stat env timeout'.split(' ').map((name) => `ln -sf "$(command -v ${name})" '${home}'`);
    putOnPath({ ssh: `${tools.join('; ')}; HOME='${home}' PATH='${home}' exec /bin/sh` });
    const machine = await sshMachine('cluster');
    fs.chmodSync(path.join(home, 'bin/nvidia-smi'), 0o755);
    expect(await machine.run(query)).toEqual({ ok: true, stdout: 'on a b\n' });
    fs.writeFileSync(path.join(home, '.profile'), 'PATH=$HOME');
    expect(await machine.run(query)).toMatchObject({ why: 'absent', problem: expect.stringContaining('cluster') });
    await machine.close();
  });

  it('does not let a result pass as whole after the connection drops', async () => {
    const folder = scratchFolder();
    putOnPath({ ssh: `echo $$ > '${folder}/pid'; exec /bin/sh` });
    const machine = await sshMachine('cluster');
    process.kill(Number(fs.readFileSync(path.join(folder, 'pid'), 'utf8')), 'SIGKILL');
    await expect(machine.stat('.')).rejects.toThrow('The connection to cluster was lost');
    await expect(machine.close()).rejects.toMatchObject({ code: 'no-evidence' });
  });

  it.each([
    ['echo banner >&2; echo "Permission denied (publickey)." >&2; exit 255', '(Permission denied (publickey).)'],
    ['echo "This account is currently not available."; exit 1', '(This account is currently not available.)'],
  ])('says why a login failed', async (ssh, why) => {
    putOnPath({ ssh });
    await expect(sshMachine('cluster')).rejects.toThrow(`Cannot log in to cluster ${why}`);
  });

  it.each(['-oProxyCommand=x', '', 'a b', 'a\nb'])('refuses the host %j without starting ssh', async (host) => {
    const folder = putOnPath({ ssh: 'touch "$0.ran"' });
    await expect(sshMachine(host)).rejects.toMatchObject({ code: 'usage' });
    expect(fs.readdirSync(folder)).toEqual(['ssh']);
  });
});

it('finds the same frames wherever the chunks end', () => {
  const frames = fc.array(fc.string({ unit: fc.constantFrom('<', 'e', 'n', 'x') }));
  fc.assert(
    fc.property(frames, fc.integer({ min: 1, max: 12 }), (texts, step) => {
      const stream = Buffer.from(texts.map((text) => `${text}<end>`).join(''));
      const splitter = new FrameSplitter(Buffer.from('<end>'));
      const found = [];
      for (let at = 0; at < stream.length; at += step) found.push(...splitter.push(stream.subarray(at, at + step)));
      expect(found.map(String)).toEqual(texts);
    }),
  );
});
