import path from 'node:path';
import { FirstfaultError } from '../model/errors.js';
import { OutputFile } from './output.js';
import { isEvidence, statOf } from './protect-evidence.js';

/**
 * For an output that is written long after the command starts, when a log may have taken its name. It refuses now what
 * cannot be written, and returns the check to make just before writing.
 */
export function reserveOutput(output: string, inputs: readonly string[]): () => void {
  if (inputs.some((input) => path.resolve(input) === path.resolve(output))) throw isEvidence(output);
  const before = statOf(output);
  // Opening a pipe would end its reader's input.
  if (!before || before.isFile()) new OutputFile(output).discard();
  return () => {
    const now = statOf(output);
    if (!now?.isFile() || (now.ino === before?.ino && now.mtimeMs === before.mtimeMs)) return;
    throw new FirstfaultError('usage', `${output} was written by something else meanwhile, so it was left as it is.`);
  };
}
