import { FirstfaultError } from '../../model/errors.js';
import { BLANK_JOB } from '../../model/sweep.js';

const COLUMNS = Object.keys(BLANK_JOB).slice(0, 10);
const FATE = /^(?:# )?.+ (?:failed|succeeded|hung|is pending|is still running|has no clear ending)(?: \w+ [^:]+)?: \S/;
const SWEEP = /^(?:# )?(?:[\d,]+ of [\d,]+ jobs? failed|No jobs found|No failure found in ).*\n(?:Swept {9}|\n- )/;
/** A label in its column of 14, or a longer one of up to three words. */
const ROW = /^(?:[A-Z][^:]{12} |(?=[\w ]{14})[A-Z]\w+(?: \w+){0,2} )\S/;
const COLUMN = /^[A-Z].{11} {2}\S/m;
/** What `watch` says first, where it has nothing to read yet. */
const WAITING = /^(?:nohup: .*\n)?firstfault: waiting: .*\n/;

const STARTS = [
  /^\{\s*"schemaVersion": ?1,[\s\S]*"(?:outcome|totals|changes)":/,
  /^\{"firstfaultPlan"/,
  /^<!doctype html>.{0,150}default-src &#39;none&#39;; style-src &#39;unsafe-inline&#39;; img-src data:; base-uri/,
  /^membership:[\w.-]+_set_id\t[\w.-]+\nrerun_/,
  new RegExp(`^${COLUMNS.join(',')},`),
  new RegExp(`^\\{${COLUMNS.map((column) => `"${column}":(?:"(?:[^"\\\\]|\\\\.)*"|[^",]*),`).join('')}`),
  SWEEP,
  /^.+: [\d,]+ jobs?, \d+ failed\n\nJOB {2}/,
];

export class OwnReportError extends FirstfaultError {
  constructor(name: string) {
    super('no-evidence', `${name} is a report by firstfault, not a log; give the job's own output.`);
  }
}

/** Whether a file that starts so is something that firstfault printed, in any format. It quotes faults, but is no log. */
export function isOwnReport(head: string): boolean {
  const whole = head.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  const text = whole.replace(WAITING, '');
  if (text === '') return whole !== '';
  if (STARTS.some((start) => start.test(text))) return true;
  // The last line may be cut.
  const [headline = '', gap = '', ...body] = text.split('\n').slice(0, -1);
  if (gap !== '') return false;
  if (headline.startsWith('# ')) return FATE.test(headline) && /^(?:- \*\*|## |\| |---)/.test(body[0] ?? '');
  if (body.length === 0) return FATE.test(headline) && headline.endsWith(': no fault found');
  const isOurs = FATE.test(headline) || /^(?:Before {8}|Good {10})\S/.test(body[0] ?? '');
  return isOurs && COLUMN.test(text) && body.every(isLaidOut);
}

/** A job that prints a report and then goes on has a log. */
function isLaidOut(line: string, at: number, lines: readonly string[]): boolean {
  const isTitle = lines[at - 1] === '' && (lines[at + 1]?.startsWith('  ') ?? true);
  return line === '' || line.startsWith('  ') || ROW.test(line) || isTitle;
}
