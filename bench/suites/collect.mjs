import fs from 'node:fs';
import path from 'node:path';
import { FIRSTFAULT, measure, row, scaled } from '../harness.mjs';
import { crash, progressLine, writeLog } from '../logs.mjs';

export const title = 'collect beside a diagnosis, and --redact on a log whose every line names new files';

const MOST_MEGABYTES = 300;

function pathLine(index) {
  const id = String(index).padStart(8, '0');
  return `2026-01-05 10:00:00 INFO reading /scratch/lab/cohort/SUBJ${id}x/scan_${id}.nii`;
}

export async function run(scratch) {
  const output = path.join(scratch, 'evidence');
  async function collect(log, ...flags) {
    const result = await measure([...FIRSTFAULT, 'collect', '--offline', log, '-o', output, ...flags], { runs: 1 });
    fs.rmSync(output, { recursive: true });
    return result;
  }

  const log = writeLog(path.join(scratch, 'run.log'), 5e7, progressLine, crash());
  const peer = await measure([...FIRSTFAULT, '--offline', log]);
  row('50 MB: a diagnosis', peer);
  row('50 MB: collect', await collect(log), { peer });
  row('50 MB: collect --redact', await collect(log, '--redact'), { peer });

  const paths = await collect(writeLog(log, scaled(2e8), pathLine, crash()), '--redact');
  const note = `${paths.megabytes < MOST_MEGABYTES ? 'within' : 'OVER'} ${MOST_MEGABYTES} MB`;
  row('200 MB of different paths: collect --redact', paths, { note });
}
