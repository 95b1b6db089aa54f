import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diagnose } from '../src/index.js';
import { scratchFolder } from './support/cli.js';
import { corpusCases, singleLogCases } from './support/corpus.js';
import { steps, traceback } from './support/engine.js';

const cases = singleLogCases().map((each) => ({ ...each, text: `${each.text.trimEnd()}\n` }));
const faulty = cases.filter(({ expected }) => !expected.category.includes('none'));
const healthy = cases.filter(({ expected }) => expected.category.join() === 'none');

const lines = (...some) => some.map((line) => `${line}\n`).join('');
const footer = fc
  .tuple(
    fc.constantFrom(
      'Job finished at Tue Mar  4 10:00:00 UTC 2025',
      'Done',
      'All done',
      '**** Job ends ****',
      'Job completed successfully',
    ),
    fc.integer({ min: 5, max: 90 }),
  )
  .map(([echo, length]) => {
    const fields = [
      'Partition: batch',
      'Cores per node: 16',
      'CPU Utilized: 01:02:03',
      'Account: lab',
      'Service units: 4.25',
    ];
    const nodes = steps(1, length, (node) => `  cn${node}  cpu ${40 + (node % 7)}.5%  mem ${node % 9}.2 GB`);
    return lines(echo, '', 'Job summary', ...fields) + nodes + lines('Thank you for using the cluster');
  });
const failedSetUp = fc
  .shuffledSubarray(
    [
      "rm: cannot remove 'old.out': No such file or directory",
      "mkdir: cannot create directory 'results': File exists",
      'fatal: not a git repository (or any of the parent directories): .git',
      'Lmod has detected the following error: The following module(s) are unknown: "htop/2.0"',
      '/home/u/.bashrc: line 13: fortune: command not found',
      'job.sh: line 4: nvidia-smi: command not found',
      "ls: cannot access '/tmp/stage': No such file or directory",
    ],
    { minLength: 1, maxLength: 3 },
  )
  .map((some) => lines(...some));
const deaths = [
  traceback("NameError: name 'sqaure' is not defined").replaceAll('train.py', 'earlier.py'),
  traceback('MemoryError').replaceAll('train.py', 'earlier.py'),
  lines('job.sh: line 9: 4100 Segmentation fault      (core dumped) ./earlier'),
  lines('slurmstepd: error: *** JOB 41 ON cn1 CANCELLED AT 2019-03-01T11:00:00 DUE TO TIME LIMIT ***'),
];
/** A script that says when it starts, or when it ends, and was run twice. */
const earlierRun = fc.tuple(fc.constantFrom(...deaths), fc.nat(40), fc.boolean()).map(([death, length, saysStart]) => {
  const start = (job, day) =>
    saysStart ? lines(`Job ${job} started on cn${day} at 2019-03-0${day} 09:00:00`, 'Working in /srv/job') : '';
  const work = steps(1, length, (step) => `sweep ${step}/500 residual 0.${step}`);
  return (
    start(70041, 1) +
    work +
    death +
    (saysStart ? '' : lines('Job finished at Fri Mar  1 11:00:05 UTC 2019')) +
    start(70388, 2)
  );
});

/** Holds each case's category to its label under seeded noise. */
async function changedBy(some, noise, dress) {
  const file = path.join(scratchFolder(), 'run.log');
  const diagnoseText = (text) => fs.promises.writeFile(file, text).then(() => diagnose(file, { offline: true }));
  const changed = [];
  for (const [seed, { name, text, expected }] of some.entries()) {
    for (const choice of fc.sample(noise, { seed, numRuns: 2 })) {
      const category = (await diagnoseText(dress(text, choice))).cause?.category ?? 'none';
      if (!expected.category.includes(category)) changed.push(`${name} is ${category}`);
    }
  }
  return changed;
}

describe.each([
  ['the cause survives', faulty],
  ['a healthy log stays healthy with', healthy],
])('%s', (_, some) => {
  test('a closing echo and a long footer', async () => {
    expect(await changedBy(some, footer, (text, after) => text + after)).toEqual([]);
  });

  test('failed set-up commands before it', async () => {
    expect(await changedBy(some, failedSetUp, (text, before) => before + text)).toEqual([]);
  });

  test('an earlier run that failed, in the same file', async () => {
    expect(await changedBy(some, earlierRun, (text, before) => before + text)).toEqual([]);
  });
});

test('the cause is the same in any order of the files', async () => {
  const changed = [];
  for (const [seed, { name, folder }] of corpusCases('field', 'slurm', 'training', 'wild').entries()) {
    const entries = fs.readdirSync(folder, { withFileTypes: true, recursive: true });
    const files = entries
      .filter((each) => each.isFile() && each.name !== 'expected.json')
      .map((each) => path.join(each.parentPath, each.name));
    if (files.length < 2) continue;
    const [shuffled] = fc.sample(fc.shuffledSubarray(files, { minLength: files.length }), { seed, numRuns: 1 });
    const causes = [];
    for (const order of [files, files.toReversed(), shuffled]) {
      const { cause } = await diagnose(order, { offline: true });
      causes.push(JSON.stringify([cause?.category, cause?.rank, cause?.evidence[0]]));
    }
    if (new Set(causes).size > 1) changed.push(name);
  }
  expect(changed).toEqual([]);
});
