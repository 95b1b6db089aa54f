import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { diagnose } from '../../src/index.js';
import { scratchFolder } from '../support/cli.js';

export const TIME_LIMIT =
  'slurmstepd: error: *** JOB 7 ON n01 CANCELLED AT 2025-03-04T12:00:00 DUE TO TIME LIMIT ***\n';

/** Diagnoses a folder of these files, or one of them, and checks that every citation of the cause is where it says. */
export async function reportOn(files, target = '') {
  const folder = scratchFolder(files);
  const report = await diagnose([path.join(folder, target)], { offline: true });
  for (const { file, line, text } of [report.cause, ...report.groups].flatMap((each) => each?.evidence ?? [])) {
    expect(fs.readFileSync(path.resolve(folder, file), 'utf8').split('\n')[line - 1]).toContain(text);
  }
  return report;
}

export const factOf = ({ facts }, label) => facts.find((fact) => fact.label === label)?.value;

export const groupsOf = ({ groups }) =>
  groups.map(({ task, category, members }) => [task, category, members.map(({ sample }) => sample)]);
