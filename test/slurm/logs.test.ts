import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { localMachine } from '../../src/io/local-machine.js';
import { LogFinder } from '../../src/platforms/slurm/gather/log-finder.js';
import { lookAtPath } from '../../src/platforms/slurm/gather/path-look.js';
import { parseJobs } from '../../src/platforms/slurm/records/records.js';
import { scratchFolder } from '../support/cli.js';
import { sacct } from './support.js';

const TASK = { JobID: '700_12', JobIDRaw: '713' };

async function find(names, row, { script, site = [] } = {}) {
  const folder = scratchFolder(Object.fromEntries(names.map((name) => [name, 'x'])));
  const [job] = parseJobs(sacct({ WorkDir: folder, ...row }), 'sacct');
  const { found } = await new LogFinder(localMachine(), site).find(job, script && { name: 'job.sh', text: script });
  return found.map((log) => path.relative(folder, log.path));
}

describe('finding logs', () => {
  test.each([
    ['%x-%u-%j.txt', {}, 'fit-ana-700.txt'],
    ['%A_%3a.%b.%j', TASK, '700_012.2.713'],
    ['%6j-%a-100%%', {}, '000700-4294967294-100%'],
    ['o/%j.%N.%n.%t', {}, 'o/700.n01.0.0'],
    ['%N/%J.%s', {}, 'n01/700.batch'],
    ['a\\%j', {}, 'a%j'],
  ])('fills %s', async (StdOut, row, name) => {
    expect(await find([name, 'o/7001.n01.0.0'], { ...row, StdOut })).toEqual([name]);
  });

  test('lets the command line beat the script, and finds a separate stderr', async () => {
    const script = '#!/bin/bash\n#SBATCH -o a.txt\n#SBATCH --error="my e.txt" # why\nrun\n#SBATCH -e late.txt\n';
    const names = ['a.txt', 'b.txt', 'my e.txt', 'late.txt'];
    expect(await find(names, { SubmitLine: 'sbatch --requeue -ob.txt job.sh' }, { script })).toEqual([
      'b.txt',
      'my e.txt',
    ]);
  });

  test("finds what srun sends elsewhere under the job's id", async () => {
    const script = '#!/bin/bash\nsrun -o rank-%j-%t.txt ./a\n./c > c-$SLURM_JOB_ID.csv\n';
    const names = ['slurm-700.out', 'rank-700-0.txt', 'rank-700-1.txt'];
    expect(await find([...names, 'c-700.csv'], {}, { script })).toEqual(names);
  });

  test('falls back on names that hold the id, and look like logs', async () => {
    const names = ['logs/fit_700.err', 'logs/fit_1700.err', 'model-700.pt', 'other/fit_700.err'];
    expect(await find(names, {})).toEqual(['logs/fit_700.err']);
  });

  test("does not give an array's last task, which has the array's id, the logs of all", async () => {
    const names = ['fit-700-1.log', 'fit-700-2.log'];
    expect(await find(names, { JobID: '700_2', JobIDRaw: '700' })).toEqual(['fit-700-2.log']);
    expect(await find(names, { JobID: '700_3', JobIDRaw: '700' })).toEqual([]);
  });

  test("looks in the site's locations", async () => {
    expect(await find(['ana/700.txt'], {}, { site: ['%u/%j.txt'] })).toEqual(['ana/700.txt']);
  });
});

describe('looking at a path', () => {
  const STRANGER = { uid: 54_321, name: 'ana', gids: [] };

  test.each([
    ['data/raw/x.csv', 'exist', { finding: 'missing', part: 'data/raw' }],
    ['data/ref.fa', 'exist', { finding: 'missing', note: 'ref.fa.gz is beside it' }],
    ['data/link', 'exist', { finding: 'missing', note: 'it is a link to nothing' }],
    ['data/ref.fa.gz/x', 'exist', { finding: 'not-a-folder' }],
    ['data/ref.fa.gz', 'exist', { finding: 'usable' }],
    ['data/out.txt', 'write', { finding: 'no-write', part: 'data' }],
    ['private/key', 'any', { finding: 'no-entry', part: 'private' }],
  ])('judges %s', async (file, need, expected) => {
    const folder = scratchFolder({ 'data/ref.fa.gz': '', 'private/key': '' });
    fs.symlinkSync('nowhere', `${folder}/data/link`);
    for (const [name, mode] of [
      ['', 0o755],
      ['data', 0o755],
      ['private', 0o700],
    ])
      fs.chmodSync(`${folder}/${name}`, mode);
    const look = await lookAtPath(localMachine(), `${folder}/${file}`, need, STRANGER);
    expect({ ...look, part: path.relative(folder, look.part) }).toMatchObject(expected);
  });
});
