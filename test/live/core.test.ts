import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { firstfault, scratchFolder } from '../support/cli.js';
import { hasTorchLab, TORCH_BIN, TORCH_ENV } from './support/torch-lab.js';

const LIBRARY = `#include <stdlib.h>
int is_stop_token(int *table) { return table[2]; }
int free_twice(void) { char *text = malloc(64); free(text); free(text); return 0; }
int descend(int depth) { return descend(depth + 1) + 1; }
`;

/** The call is made on a second thread, so that the main thread is not the one that faults. */
const script = (call) => `import ctypes, faulthandler, threading
faulthandler.enable()
library = ctypes.CDLL("./libwords.so")
thread = threading.Thread(target=lambda: library.${call})
thread.start()
thread.join()
`;

/** The kernel's own core where it writes one beside the program; else gdb's, taken at the signal. */
function crash(call, flags = ['-g']) {
  const folder = scratchFolder({ 'words.c': LIBRARY, 'sample.py': script(call) });
  const run = (program, args) => execFileSync(program, args, { cwd: folder, stdio: 'ignore' });
  const findCore = () => fs.readdirSync(folder).find((name) => name.startsWith('core'));
  run('gcc', [...flags, '-w', '-O0', '-shared', '-fPIC', '-o', 'libwords.so', 'words.c']);
  run('bash', ['-c', `ulimit -c unlimited; ${TORCH_BIN}/python sample.py; true`]);
  if (!findCore())
    run('gdb', ['-batch', '-ex', 'run', '-ex', 'gcore core', '--args', `${TORCH_BIN}/python`, 'sample.py']);
  return path.join(folder, findCore());
}

async function report(args) {
  const { stdout, stderr } = await firstfault([...args, '--json'], { env: TORCH_ENV });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

describe.skipIf(!hasTorchLab())('a real core', () => {
  test('gives the signal, the thread, and the frame and library below the signal handler', async () => {
    const core = crash('is_stop_token(None)');
    const { outcome, cause, facts } = await report([core, '--executable', 'python']);
    expect(outcome).toBe('failed');
    expect(cause).toMatchObject({
      category: 'native-crash',
      summary: expect.stringContaining('SIGSEGV in is_stop_token (libwords.so)'),
      owner: { layer: 'user-code', frame: 'words.c:2 in is_stop_token' },
    });
    expect(facts).toContainEqual({ label: 'Thread', value: expect.stringMatching(/^\d+, of 2 threads$/) });

    const saved = path.join(scratchFolder(), 'evidence');
    expect(await firstfault(['collect', core, '-o', saved], { env: TORCH_ENV })).toMatchObject({ status: 0 });
    expect((await report([saved, '--offline'])).cause.summary).toBe(cause.summary);
  });

  test('is read when it is compressed or in an archive, and leaves no copy', async () => {
    const core = crash('is_stop_token(None)');
    const [cwd, name, TMPDIR] = [path.dirname(core), path.basename(core), scratchFolder()];
    execFileSync('sh', ['-c', `gzip -1k ${name} && tar cf case.tar ${name} sample.py`], { cwd });
    for (const target of [`${name}.gz`, 'case.tar', `case.tar/${name}`]) {
      const { stdout } = await firstfault([target], { cwd, env: { ...TORCH_ENV, TMPDIR } });
      expect([stdout, fs.readdirSync(TMPDIR)]).toEqual([expect.stringContaining('SIGSEGV in is_stop_token'), []]);
    }
  });

  test('finds the program by itself, and looks past abort and the allocator', async () => {
    const { cause } = await report([crash('free_twice()', [])]);
    expect(cause.summary).toMatch(/^SIGABRT in free_twice \(libwords\.so\)/);
  });

  test('knows a stack overflow', async () => {
    const { cause } = await report([crash('descend(0)')]);
    expect(cause.summary).toBe('SIGSEGV in descend (libwords.so): a stack overflow');
  });

  test('runs no init file and no script that lies beside a library', async () => {
    const core = crash('is_stop_token(None)');
    const folder = path.dirname(core);
    const hook = `set auto-load safe-path /\nshell touch ${folder}/ran\n`;
    for (const name of ['.gdbinit', 'libwords.so-gdb.gdb']) fs.writeFileSync(path.join(folder, name), hook);
    const { status } = await firstfault([core], { cwd: folder, env: { HOME: folder } });
    expect([status, fs.existsSync(`${folder}/ran`)]).toEqual([0, false]);
  });
});
