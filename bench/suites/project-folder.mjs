import fs from 'node:fs';
import path from 'node:path';
import { FIRSTFAULT, measure, row, scaled } from '../harness.mjs';
import { ENDINGS, logText, makeLogs } from '../jobs.mjs';

export const title = 'the newest run in a project of 2,000 logs and 200,000 data files; about 3 s';

const OLD_LOGS = 2000;
const DATA_FILES = scaled(200_000);
const FILES_PER_FOLDER = 500;
const DATA = {
  png: Buffer.from(Array.from({ length: 600 }, (_, at) => (at * 7) % 32)),
  json: '{"width": 640, "height": 480}\n',
  csv: 'time,value\n0,1.5\n1,2.5\n',
  txt: '0 0.51 0.32 0.10 0.22\n'.repeat(6),
};

/** The data files are hard links to one of each kind in their folder, which keeps them off the disk. */
function addData(project) {
  const kinds = Object.keys(DATA);
  for (let at = 0; at < DATA_FILES; at++) {
    const batch = Math.floor(at / FILES_PER_FOLDER);
    const kind = kinds[batch % kinds.length];
    const placeOf = (number) => path.join(project, 'data', `batch_${batch}`, `sample_${number}.${kind}`);
    if (at % FILES_PER_FOLDER > 0) fs.linkSync(placeOf(batch * FILES_PER_FOLDER), placeOf(at));
    else {
      fs.mkdirSync(path.dirname(placeOf(at)), { recursive: true });
      fs.writeFileSync(placeOf(at), DATA[kind]);
    }
  }
}

export async function run(scratch) {
  const project = makeLogs(scratch, OLD_LOGS);
  const yesterday = new Date(Date.now() - 86_400_000);
  for (const name of fs.readdirSync(project)) fs.utimesSync(path.join(project, name), yesterday, yesterday);
  addData(project);
  fs.writeFileSync(path.join(project, 'slurm-9001.out'), logText(1));
  const peer = await measure(['rg', '-ci', 'error|traceback|killed|failed', '.'], { cwd: project });
  row('ripgrep, 4 words', peer);
  const result = await measure([...FIRSTFAULT, '.', '--offline', '--json'], { cwd: project });
  const { subject, cause } = JSON.parse(result.stdout);
  if (!subject.label.startsWith('slurm-9001.out') || cause.category !== ENDINGS[1][0])
    throw new Error(`The report was wrong: ${subject.label} ${cause.category}`);
  row('firstfault .', result, { peer });
}
