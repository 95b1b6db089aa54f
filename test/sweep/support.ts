import fs from 'node:fs';
import path from 'node:path';
import { BLANK_JOB } from '../../src/model/sweep.js';
import { programFolder } from '../ssh/fake-ssh.js';
import { inProcess } from '../support/in-process.js';

const traceback = (last) =>
  `starting\nTraceback (most recent call last):\n  File "run.py", line 3, in <module>\n    main()\n${last}\n`;

export const LOGS = {
  environment: traceback("ModuleNotFoundError: No module named 'scipy'"),
  'disk-full': traceback('OSError: [Errno 28] No space left on device'),
  'gpu-oom': traceback('torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB'),
};

/** `count` files for each category, as `scratchFolder` takes them. */
export function logFiles(counts) {
  const named = Object.entries(counts).flatMap(([category, count]) =>
    Array.from({ length: count }, (_, at) => [`${category}-${at}.log`, LOGS[category]]),
  );
  return Object.fromEntries(named);
}

let lastId = 0;

export function rows(count, fields) {
  return Array.from({ length: count }, () => ({ ...BLANK_JOB, id: `${++lastId}`, outcome: 'succeeded', ...fields }));
}

export const failures = (count, fields) => rows(count, { outcome: 'failed', category: 'application', ...fields });

export const countsOf = ({ groups }) => groups.map(({ category, count }) => [category, count]);

/** The command in this process, and without the threads that take most of a small sweep's time. */
export const onOneThread = (args, options) =>
  inProcess(args[0] === 'sweep' ? [...args, '--workers', '1'] : args, options);

export async function jsonOf(args, { command = onOneThread, ...options } = {}) {
  const { status, stdout, stderr } = await command([...args, '--json'], options);
  if (status !== 0) throw new Error(`exit ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

const SACCT = String.raw`
const fs = require('node:fs');
const args = process.argv.slice(2);
const { records, widestHours } = JSON.parse(fs.readFileSync(__dirname + '/records.json', 'utf8'));
const option = (name) => args.find((arg) => arg.startsWith('--' + name + '='))?.split('=')[1];
if (args.includes('--helpformat')) return console.log(Object.keys(records[0] ?? {}).join(' '));
fs.appendFileSync(__dirname + '/calls', JSON.stringify(args) + '\n');
const [from, to] = [option('starttime'), option('endtime')];
if (Date.parse(to) - Date.parse(from) > widestHours * 36e5) {
  console.error('sacct: error: slurmdbd: Too wide of a date range in query');
  process.exit(1);
}
const fields = option('format').split(',').map((field) => field.replace(/%.*/, ''));
const ids = option('jobs')?.split(',');
const isAskedFor = ({ JobID, End }) => (ids ? ids.includes(JobID.split('.')[0]) : End >= from && End <= to);
const lines = records.filter(isAskedFor).map((record) => fields.map((field) => record[field] ?? ''));
console.log([fields, ...lines].map((cells) => cells.join(option('delimiter') ?? '|')).join('\n'));
`;

/** A stand-in for sacct that selects these records by their End, on a cluster where it is 10 June 2025, noon. */
export function fakeAccounting(records, { widestHours = 1000 } = {}) {
  const folder = programFolder({
    date: 'echo 2025-06-10T12:00:00',
    sacct: `exec '${process.execPath}' "$0.cjs" "$@"`,
  });
  fs.writeFileSync(path.join(folder, 'sacct.cjs'), SACCT);
  fs.writeFileSync(path.join(folder, 'records.json'), JSON.stringify({ records, widestHours }));
  fs.writeFileSync(path.join(folder, 'calls'), '');
  return {
    env: { PATH: `${folder}:${process.env.PATH}` },
    calls: () =>
      fs
        .readFileSync(path.join(folder, 'calls'), 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}
