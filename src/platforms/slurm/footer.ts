import type { NumberedLine } from '../../model/event.js';
import { formatSize } from '../batch/resources.js';
import { type Field, fieldOf, fieldsIn } from '../batch/saved/footer-fields.js';
import { JOB_ID } from '../batch/saved/footer-marks.js';
import { type Footer, readFooters } from '../batch/saved/footers.js';
import type { Ending, Reading, SavedJob, Scheduler } from '../batch/saved/scheduler.js';
import { formatLimit, TERMS } from './diagnosis/limits.js';
import { RULINGS } from './diagnosis/verdict.js';
import { parseState } from './records/values.js';

const OWN_KEYS = { id: /^slurm job ?(?:id|number)$/ };
const RULER = /^\s*-{2,}(?: -{2,})+$/;

/** The table that `sacct` prints, if its ruler is the line at `at`. A step's row adds only its memory, or its lack of it. */
function tableAt(lines: readonly NumberedLine[], at: number): Field[] {
  const [header, ruler] = [lines[at - 1], lines[at]];
  if (!header || !ruler || !RULER.test(ruler.text) || !/^\s*JobID\b/.test(header.text)) return [];
  const columns = [...ruler.text.matchAll(/-+/g)];
  const cellsOf = ({ text }: NumberedLine): string[] =>
    columns.map(({ index, 0: dashes }) => text.slice(index, index + dashes.length).trim());
  const labels = cellsOf(header);
  const fields: Field[] = [{ key: 'other', value: '', line: header }];
  for (let row = at + 1; /^\s*\d[\d_+]*[.\s]/.test(lines[row]?.text ?? ''); row++) {
    const line = lines[row] as NumberedLine;
    const cells = cellsOf(line).flatMap((cell, index) => (cell ? fieldOf(labels[index] ?? '', cell, line) : []));
    const isTelling = ({ key, value }: Field): boolean =>
      (row === at + 1 && !value.endsWith('+')) || (key === 'state' && (row === at + 1 || value.startsWith('OUT_OF_')));
    fields.push({ key: 'other', value: '', line }, ...cells.filter(isTelling));
  }
  return fields;
}

function endingOf(footer: Footer): Ending | undefined {
  const [stateField, exitField] = [footer.get('state'), footer.get('exit')];
  const state = parseState(stateField?.value);
  const [, code, signal] =
    /^(\d+)(?::(\d+))?/.exec(exitField?.value ?? '') ?? /exit code (\d+)/.exec(stateField?.value ?? '') ?? [];
  const exit = { code: Number(code) || undefined, signal: Number(signal) || undefined };
  if (stateField && state) {
    const citation = stateField.line;
    if (RULINGS[state]) return { citation, ruling: RULINGS[state] };
    if (state === 'COMPLETED') return { citation, code: 0 };
    if (state === 'FAILED') return { citation, hasFailed: true, ...exit };
  }
  // Accounting shows 0:0 until the job has ended, and also after a time-out.
  if (exitField && (exit.code || exit.signal)) return { citation: exitField.line, ...exit };
  return state === 'RUNNING' ? undefined : footer.bareEnding;
}

function jobOf(footer: Footer): SavedJob | undefined {
  const job = footer.job();
  return /^\d[\d_+]*$/.test(job.id ?? '') ? { ...job, ending: endingOf(footer) } : undefined;
}

function read(lines: readonly NumberedLine[]): Reading {
  const fields = lines.flatMap((line, at) => [...fieldsIn(line, OWN_KEYS), ...tableAt(lines, at)]);
  return readFooters(lines, fields, jobOf);
}

export const scheduler: Scheduler = {
  terms: TERMS,
  mark: JOB_ID,
  read,
  askTime: (seconds) => `--time=${formatLimit(seconds)}`,
  askMemory: (bytes) => `${formatSize(bytes)} of memory in all (--mem=${formatSize(bytes)} on one node)`,
  stderrOption: '--error',
  history: 'sacct -P -o JobID,State%30,ExitCode,End,Timelimit,ReqMem,MaxRSS -j',
};
