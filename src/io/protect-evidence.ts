import fs from 'node:fs';
import { FirstfaultError } from '../model/errors.js';
import { readBytes } from './bytes.js';
import { HEAD_BYTES } from './files/kinds.js';
import { isOwnReport } from './files/own-reports.js';
import { isInside } from './files/roots.js';
import { localMachine } from './local-machine.js';
import { isSameFile, readWatch, setReadWatch } from './read-watch.js';

const STDIN = 0;

/**
 * Call before the work. It refuses an output that is one of the `inputs` or lies in one, and otherwise has `OutputFile`
 * refuse it if the work then reads it. An earlier report may be replaced, unless it is itself an input.
 */
export async function protectEvidence(output: string, inputs: readonly string[]): Promise<void> {
  const existing = statOf(output);
  if (!existing?.isFile()) return;
  if (inputs.some((input) => isSameFile(existing, input === '-' ? fs.fstatSync(STDIN) : statOf(input)))) {
    throw isEvidence(output);
  }
  if (existing.size === 0 || (await holdsReport(output))) return;
  const real = fs.realpathSync(output);
  if (inputs.some((input) => statOf(input)?.isDirectory() && isInside(fs.realpathSync(input), real))) {
    throw isEvidence(output);
  }
  setReadWatch({ dev: existing.dev, ino: existing.ino, reads: new Int32Array(new SharedArrayBuffer(4)) });
}

/** Call before the output is written. */
export function refuseIfRead(output: string): void {
  const watch = readWatch();
  if (watch && Atomics.load(watch.reads, 0)) throw isEvidence(output);
}

export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

function holdsReport(file: string): Promise<boolean> {
  return localMachine()
    .open(file)
    .then(async (reader) => isOwnReport((await readBytes(reader, HEAD_BYTES)).toString()))
    .catch(() => false);
}

export function isEvidence(output: string): FirstfaultError {
  return new FirstfaultError(
    'usage',
    `${output} is among the files that this command reads, and writing to it would destroy it; name another file.`,
  );
}
