import fs from 'node:fs';
import path from 'node:path';
import { folderOf, GOODBYE, noted, opening, ran } from '../../test/workflows/nextflow-logs.mjs';
import { FIRSTFAULT, measure, row } from '../harness.mjs';

export const title = 'a Nextflow project of 20,000 tasks, of which 200 failed and were ignored';

const TASKS = 20_000;
const FAILURES = 200;
const HEALTHY = Array.from({ length: 40 }, (_, batch) => `[M::process] read ${batch + 1}00000 sequences\n`).join('');
const FAULTS = [
  [137, (task) => `slurmstepd: error: Detected 1 oom_kill event in StepId=${task}.batch.`],
  [1, (task) => `cat: S${task}.fq: No such file or directory`],
  [127, () => '.command.sh: line 4: samtools: command not found'],
  [1, (task) => `Traceback (most recent call last):\n  File "call.py", line 9, in <module>\nKeyError: 'S${task}'`],
];
/** Records each file that is opened, whichever way. */
const TRACE = ['strace', '-f', '-qq', '-e', 'trace=open,openat', '-o'];

/** Returns the work folders of the tasks that failed. */
function writeProject(project) {
  const log = [opening()];
  const failed = new Set();
  for (let task = 0; task < TASKS; task++) {
    const name = `WGS:ALIGN (S${task})`;
    const nth = task / (TASKS / FAILURES);
    const [code, ending] = Number.isInteger(nth) ? FAULTS[nth % FAULTS.length] : [0, () => 'done'];
    const folder = path.join(project, 'work', folderOf(name));
    fs.mkdirSync(folder, { recursive: true });
    for (const file of ['.command.err', '.command.log'])
      fs.writeFileSync(path.join(folder, file), `${HEALTHY}${ending(task)}\n`);
    fs.writeFileSync(path.join(folder, '.exitcode'), String(code));
    log.push(ran(name, code), code ? noted(name, code, 'Error is ignored') : '');
    if (code) failed.add(folderOf(name));
  }
  fs.writeFileSync(path.join(project, '.nextflow.log'), log.join('') + GOODBYE);
  return failed;
}

export async function run(scratch) {
  const project = path.join(scratch, 'project');
  const failed = writeProject(project);
  const command = [...FIRSTFAULT, project, '--offline', '--json'];
  const peer = await measure(['grep', '-rciE', 'error|killed|no such file|not found', project]);
  const result = await measure(command);
  const counts = JSON.parse(result.stdout).groups.map(({ count }) => count);
  if (counts.some((count) => count !== FAILURES / FAULTS.length)) throw new Error(`groups of ${counts}`);

  const trace = path.join(scratch, 'opened');
  await measure([...TRACE, trace, ...command], { runs: 1 });
  const opened = new Set(fs.readFileSync(trace, 'utf8').match(/(?<=\/work\/)\w\w\/\w{30}/g));
  if (opened.size !== FAILURES || [...opened].some((folder) => !failed.has(folder)))
    throw new Error(`files were opened in ${opened.size} work folders`);
  row(`grep -rci over ${TASKS} work folders`, peer);
  row(`firstfault, ${TASKS} tasks`, result, {
    peer,
    note: `${FAILURES} failures in ${counts.length} groups; no finished task's log opened`,
  });
}
