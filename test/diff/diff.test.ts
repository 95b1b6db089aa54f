import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { diagnose, diff, renderComparison, verify } from '../../src/index.js';
import { connect } from '../mcp/client.js';
import { diagnoseSaved, FORGETFUL, factOf, fakeSlurm, sacct } from '../slurm/support.js';
import { firstfault, scratchFolder } from '../support/cli.js';
import { steps, traceback } from '../support/engine.js';

const offline = { offline: true };
const [GOOD, BAD] = ['good', 'bad'].map((run) => `test/fixtures/weekly-changed/${run}`);
const CRASH = traceback('ValueError: no rows');
const FINISHED = `${steps(996, 1000)}Training completed successfully\n`;

const brief = ({ changes }) => changes.map(({ what, before, after }) => [what, before, after]);

function compare(good, bad, options) {
  const folder = scratchFolder({ 'a/run.log': good, 'b/run.log': bad });
  return diff(`${folder}/a`, `${folder}/b`, { ...offline, ...options });
}

/** The changes in what two runs print before one finishes and the other crashes. */
const settingsOf = async (good, bad) =>
  brief(await compare(`${good}\n${FINISHED}`, `${bad}\n${CRASH}`)).filter(([what]) => !what.startsWith('logs part'));

test("a weekly job's first changes are its module and its memory", async () => {
  expect(brief(await diff(GOOD, BAD, offline))).toEqual([
    ['module mylib', 'mylib/1.0', 'mylib/2.0'],
    ['memory', '300M', '150M'],
    ['logs part', 'Finished successfully', "AttributeError: module 'mylib' has no attribute 'load'"],
  ]);
});

describe('what a log says of its run', () => {
  test.each([
    ['PyTorch version: 2.3.1+cu121', 'PyTorch version: 2.4.0+cu121', 'PyTorch version', '2.3.1+cu121', '2.4.0+cu121'],
    ['numpy==1.26.4', 'numpy==2.0.0', 'numpy version', '1.26.4', '2.0.0'],
    [
      '| Driver Version: 535.104.05  CUDA Version: 12.2 |',
      '| Driver Version: 550.54.15  CUDA Version: 12.2 |',
      'Driver version',
      '535.104.05',
      '550.54.15',
    ],
    [
      'Currently Loaded Modules:\n  1) gcc/12.2   2) hdf5/1.14',
      'Currently Loaded Modules:\n  1) gcc/12.2',
      'module hdf5',
      'hdf5/1.14',
      null,
    ],
    ['Using /img/tools_v1.sif', 'Using /img/tools_v2.sif', 'image', '/img/tools_v1.sif', '/img/tools_v2.sif'],
    ['git commit: 3f2a9c1d', 'git commit: 77b0e4aa', 'commit', '3f2a9c1d', '77b0e4aa'],
    ['Found NVIDIA A100-SXM4-80GB', 'Found NVIDIA A40', 'GPU', 'NVIDIA A100-SXM4-80GB', 'NVIDIA A40'],
    [
      '+ python fit.py --lr 1e-4 --master_port 29500',
      '+ python fit.py --lr 1e-2 --master_port 31007',
      '--lr',
      '1e-4',
      '1e-2',
    ],
    ['+ python fit.py --lr 1 --wait 30s', '+ python fit.py --lr 1 --wait 90s', '--wait', '30s', '90s'],
    ["Namespace(data='a', batch_size=8)", "Namespace(data='a', batch_size=64)", 'batch_size', '8', '64'],
    ['2025-03-01 10:00:00 INFO cutoff = 60 Ry', '2025-03-08 11:00:07 INFO cutoff = 90 Ry', 'cutoff', '60 Ry', '90 Ry'],
    [
      'Read 5000 rows of the table',
      'Read 0 rows of the table',
      'changed line',
      'Read 5000 rows of the table',
      'Read 0 rows of the table',
    ],
  ])('%s', async (good, bad, ...change) => {
    expect(await settingsOf(good, bad)).toEqual([change]);
  });

  test('leaves out what differs between any two runs', async () => {
    const opening = (day, n) =>
      [
        `Started at Sat Mar ${day} 10:0${n}:00 UTC 2025`,
        `[2025-03-0${day} 10:0${n}:01,${n}17] INFO worker pid 4${n}12 is listening on 10.0.0.${n}:29${n}00`,
        `Job ID: 48${n}10`,
        `Writing to /tmp/tmp${n}x8k/part and out/2025-03-0${day}_10-0${n}-00`,
        `Loaded the index in ${n}.2 seconds as <Index at 0x7f3${n}a2c4e50>`,
        `Session ${n}3144ed5-af0d-4434-8c44-f97a450a9c6b`,
      ].join('\n');
    expect(await settingsOf(opening(1, 1), opening(8, 2))).toEqual([]);
  });

  test('puts first what can bring the fault about', async () => {
    const oom = traceback('torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB');
    const { changes } = await compare(
      `out_dir: a\nwarmup: 1\nbatch_size: 8\n${FINISHED}`,
      `out_dir: b\nwarmup: 2\nbatch_size: 64\n${oom}`,
    );
    expect(changes.map(({ what }) => what)).toEqual(['batch_size', 'warmup', 'logs part', 'out_dir']);
  });

  test('gives the pace, and where a log stops early', async () => {
    const timed = (seconds) =>
      steps(1, 20, (step) => `${new Date(1.7e12 + step * seconds * 1000).toISOString()} step ${step}/20 loss=0.5`);
    expect(brief(await compare(`${timed(2)}Writing the results\n`, timed(9)))).toEqual([
      ['time per step', '2s', '9s'],
      ['log stops early', 'Writing the results', null],
    ]);
  });

  test('reads a log saved on Windows, or in colour, as the plain one', async () => {
    const log = `lr: 3\nmode: fast\n${FINISHED}`;
    const saved = `\ufeff${log.replace('fast', '\x1b[1mfast\x1b[0m').replaceAll('\n', '\r\n')}`;
    expect(brief(await compare(log, saved))).toEqual([]);
  });
});

test("a script's changes are given by line, without its comments or the job's id", async () => {
  const job = (id, state, script) => ({
    [`${id}/sacct.txt`]: sacct({ JobID: id, State: state, ExitCode: state === 'FAILED' ? '1:0' : '0:0' }),
    [`${id}/job.sh`]: `#!/bin/bash\n#SBATCH -J fit\n# try ${id}\nmkdir out-${id}\n${script}\n`,
  });
  const folder = scratchFolder({ ...job('700', 'COMPLETED', 'fit a'), ...job('701', 'FAILED', 'fit b') });
  expect(brief(await diff(`${folder}/700`, `${folder}/701`, offline))).toEqual([['script, line 5', 'fit a', 'fit b']]);
});

describe('secrets and names', () => {
  const [OLD, NEW] = ['Zq8vT3xLp0aW5nRk', 'Mh4cY7bJe2sD9uGf'];

  test.each([
    (secret) => `db_password: ${secret}`,
    (secret) => `+ python fit.py --api-key ${secret} --lr 1`,
    (secret) => `Connecting to postgres://app:${secret}@db/main`,
  ])('a changed secret is reported only as changed (%#)', async (line) => {
    const compared = await compare(`${line(OLD)}\n${FINISHED}`, `${line(NEW)}\n${CRASH}`);
    expect(compared.changes.filter(({ isSecret }) => isSecret)).toHaveLength(1);
    expect(renderComparison(compared)).toContain('a secret in it changed');
    expect(JSON.stringify(compared)).not.toMatch(new RegExp(`${OLD.slice(0, 6)}|${NEW.slice(0, 6)}`));
    expect(brief(await compare(`${line(OLD)}\n`, `${line(OLD)}\n`))).toEqual([]);
  });

  test("the good run's secret stays masked where the bad one prints it bare", async () => {
    const compared = await compare(`token=${OLD}\n${FINISHED}`, `Trying again with ${OLD}\n${CRASH}`);
    expect(JSON.stringify(compared)).toContain('Trying again with [masked]');
    expect(JSON.stringify(compared)).not.toContain(OLD);
  });

  test('redaction covers both runs', async () => {
    const opening = (user) => `user: ${user}\ndata: /home/${user}/trial/rows.csv\n`;
    const compared = await compare(opening('okonkwo') + FINISHED, opening('lindqvist') + CRASH, { redact: true });
    expect(compared.changes.map(({ what }) => what)).toContain('data');
    expect(JSON.stringify(compared)).not.toMatch(/okonkwo|lindqvist/);
  });
});

describe('the last good run', () => {
  const runs = {
    'fit-10001.out': `lr: 1\n${FINISHED}`,
    'fit-10002.out': `lr: 2\n${FINISHED}`,
    'fit-10003.out': `lr: 3\n${CRASH}`,
    'plot-10004.out': FINISHED,
    'fit-10005.out': `lr: 5\n${CRASH}`,
  };

  test('is found beside a log, and among the runs of a folder', async () => {
    const folder = scratchFolder({ ...runs, 'fit-10006.out': `lr: 6\n${FINISHED}` });
    expect(brief(await diff(undefined, `${folder}/fit-10005.out`, offline))[0]).toEqual(['lr', '2', '5']);
    fs.rmSync(`${folder}/fit-10006.out`);
    expect(brief(await diff(undefined, folder, offline))[0]).toEqual(['lr', '2', '5']);
    expect(factOf(await diagnose(folder, offline), 'Last good')).toContain(
      `firstfault diff ${folder}/fit-10002.out ${folder}/fit-10005.out`,
    );
  });

  test('is not made up', async () => {
    const files = {
      'plot-10001.out': FINISHED,
      'plot-10002.out': FINISHED,
      'fit-10003.out': CRASH,
      'fit-10004.out': CRASH,
    };
    await expect(diff(undefined, scratchFolder(files), offline)).rejects.toThrow('No earlier good run');
    expect(factOf(await diagnoseSaved(files), 'Last good')).toBeUndefined();
  });

  test('is found in accounting', async () => {
    const good = {
      JobID: '690',
      State: 'COMPLETED',
      ExitCode: '0:0',
      ReqMem: '16G',
      Submit: '2025-05-25T09:59:00',
      End: '2025-05-25T11:00:00',
    };
    const answers = scratchFolder({ good: sacct(good), bad: sacct({}), both: sacct(good, { JobID: '695' }, {}) });
    const script = `case "$*" in *--name=fit*) f=both;; *--jobs=690*) f=good;; *) f=bad;; esac; /bin/cat ${answers}/$f`;
    const slurm = fakeSlurm({ sacct: { script }, scontrol: FORGETFUL });
    expect(factOf(await slurm.report(['700']), 'Last good')).toBe(
      'Job 690 (2025-05-25). To see what changed: `firstfault diff 690 700`',
    );
    expect(brief(await slurm.report(['diff', '700']))).toEqual([['memory', '16G', '8G']]);
  });
});

describe('verify', () => {
  test('given a good run and then a bad one points to diff', async () => {
    await expect(verify(GOOD, BAD, offline)).rejects.toThrow(
      `it is the older run, so run \`firstfault diff ${GOOD} ${BAD}\``,
    );
  });

  test('never calls an older run the fix', async () => {
    expect(await verify(BAD, GOOD, offline)).toMatchObject({
      result: 'inconclusive',
      next: { command: `firstfault diff ${GOOD} ${BAD}` },
    });
    const folder = scratchFolder({ 'bad.log': CRASH, 'good.log': FINISHED });
    expect((await verify(`${folder}/bad.log`, `${folder}/good.log`, offline)).result).toBe('fixed');
    fs.utimesSync(`${folder}/good.log`, 1.7e9, 1.7e9);
    expect((await verify(`${folder}/bad.log`, `${folder}/good.log`, offline)).result).toBe('inconclusive');
  });
});

test('the command prints the changes, and writes over neither run', async () => {
  const cwd = scratchFolder({ 'fit-1.log': `lr: 1\n${FINISHED}`, 'fit-2.log': `lr: 2\n${CRASH}` });
  expect((await firstfault(['diff', 'fit-1.log', 'fit-2.log'], { cwd })).stdout).toContain('Changed       lr: 1 -> 2');
  for (const args of [
    ['diff', 'fit-2.log'],
    ['fit-2.log', '--baseline', 'fit-1.log'],
  ])
    expect((await firstfault([...args, '-o', 'fit-1.log'], { cwd })).status).toBe(2);
  expect(fs.readFileSync(`${cwd}/fit-1.log`, 'utf8')).toBe(`lr: 1\n${FINISHED}`);
});

test('the MCP tool keeps the top of a long list within its budget', async () => {
  const config = (value) => steps(1, 150, (at) => `option_${at}: ${value}`);
  const { call } = await connect({
    cwd: scratchFolder({ 'a.log': config('on') + FINISHED, 'b.log': config('off') + CRASH }),
  });
  const { data } = await call('diff_runs', { good: 'a.log', bad: 'b.log' });
  expect(data.changes[0]).toMatchObject({ what: 'option_1', before: 'on', after: 'off' });
  expect(data.changes.length).toBeLessThan(150);
  expect(data.cut[0].tool).toBe('diff_runs');
});
