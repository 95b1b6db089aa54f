import fs from 'node:fs';
import path from 'node:path';
import { scratchFolder } from '../support/cli.js';

export const OOM =
  'slurmstepd: error: Detected 1 oom_kill event in StepId=31007.batch. Some of the step tasks have been OOM Killed.\n';
export const KEY_ERROR = `Traceback (most recent call last):\n  File "train.py", line 3, in <module>\n    main()\nKeyError: 'label'\n`;
export const R_ERROR = 'Error in library(DESeq2) : there is no package called ‘DESeq2’\nExecution halted\n';
export const FINE = 'step 1/2 loss=0.5\nstep 2/2 loss=0.4\nTraining completed successfully\n';
export const DAY = 24 * 60;

/** Each file is its text, or its text and how many minutes ago it was written. */
export function datedFolder(files) {
  const entries = Object.entries(files).map(([name, value]) => [name, ...[value].flat()]);
  const folder = scratchFolder(Object.fromEntries(entries));
  const now = Date.now();
  for (const [name, , minutes = 0] of entries) {
    const time = new Date(now - minutes * 60_000);
    fs.utimesSync(path.join(folder, name), time, time);
  }
  return folder;
}
