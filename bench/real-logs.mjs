// Large logs made of real text. The logs are other people's, so they come from clones of their repositories.
import fs from 'node:fs';
import path from 'node:path';
import { realCases } from '../scripts/ruler/real-cases.mjs';

const NEWLINE = 10;

/** Each labelled case's name and files. Undefined, with a note, where the clones are absent. */
export function realLogs() {
  const clones = process.env.FIRSTFAULT_CLONES;
  const { cases, absent } = clones ? realCases('tuned', clones) : { cases: [] };
  if (cases.length === 0)
    return console.log('  Skipped: set FIRSTFAULT_CLONES to a folder of clones (docs/performance.md).');
  if (absent.length > 0)
    console.log(`  ${absent.length} repositories have no clone, so the figures are for fewer logs.`);
  return cases.map(({ folder, expected }) => ({
    name: expected.id,
    files: fs
      .readdirSync(folder, { recursive: true })
      .sort()
      .map((name) => path.join(folder, name))
      .filter((file) => fs.statSync(file).isFile()),
  }));
}

export function writeJoined(file, cases) {
  fs.writeFileSync(file, Buffer.concat(cases.flatMap(({ files }) => files.map((each) => fs.readFileSync(each)))));
  return file;
}

/** Repeats all but a log's first and last tenth until it has `bytes`, as if the job had run for longer. */
export function writeStretched(file, original, bytes) {
  const text = fs.readFileSync(original);
  const [from, to] = [0.1, 0.9].map((share) => text.indexOf(NEWLINE, Math.floor(text.length * share)) + 1);
  fs.writeFileSync(file, text.subarray(0, from));
  for (let size = 0; size < bytes && to > from; size += to - from) fs.appendFileSync(file, text.subarray(from, to));
  fs.appendFileSync(file, text.subarray(Math.max(from, to)));
  return file;
}

/** The largest file of each of the `count` cases with the largest logs. */
export function largestLogs(cases, count) {
  const sizeOf = (file) => fs.statSync(file).size;
  return cases
    .map(({ name, files }) => ({ name, file: files.toSorted((a, b) => sizeOf(b) - sizeOf(a))[0] }))
    .filter(({ file }) => !file.endsWith('.json'))
    .sort((a, b) => sizeOf(b.file) - sizeOf(a.file))
    .slice(0, count);
}
