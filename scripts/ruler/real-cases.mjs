// The real logs are other people's, so a label only names a repository, a commit and some files.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const LABELS = 'test/real-logs';
const CASES = 'build/real-logs';

/** The sets of labels: `tuned`, `batch-1` and so on. */
export function setNames() {
  return fs.readdirSync(LABELS).map((file) => path.basename(file, '.jsonl'));
}

/** Writes a set's logs out of the clones at `CLONES/OWNER+NAME/repo`. Returns its cases, and the clones that are absent. */
export function realCases(set, clones) {
  const lines = fs.readFileSync(path.join(LABELS, `${set}.jsonl`), 'utf8').split('\n');
  const cases = [];
  const absent = new Set();
  for (const expected of lines.filter(Boolean).map((line) => JSON.parse(line))) {
    const folder = path.resolve(CASES, set, expected.id);
    const clone = path.join(clones, expected.repo.replace('/', '+'), 'repo');
    if (!fs.existsSync(folder) && !fs.existsSync(clone)) absent.add(expected.repo);
    else
      cases.push({
        name: `${set}/${expected.id}`,
        folder: fs.existsSync(folder) ? folder : layOut(expected, clone, folder),
        expected,
      });
  }
  return { cases, absent: [...absent] };
}

function layOut({ commit, files, root }, clone, folder) {
  const read = (file) => execFileSync('git', ['-C', clone, 'show', `${commit}:${file}`], { maxBuffer: 1 << 28 });
  for (const [file, content] of files.map((each) => [each, read(each)])) {
    const target = path.join(folder, root === undefined ? path.basename(file) : path.relative(root, file));
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, content);
  }
  return folder;
}
