import { stripVTControlCharacters } from 'node:util';

/** A shell prompt or a title may stand above a pasted record. */
const MOST_PREAMBLE_LINES = 4;

/** Above a record, this shows a short log with its footer. */
const COMPLAINT = /^(?!.*[$#>] )(?:.*(?:error:|not found|no such|exceeded|denied|fault\b)|killed)/i;

const JOB_COLUMN = /(?:^|[\s|;,"])(?:JobID(?:Raw)?|JOBID|jobid|Job[ _]I[Dd](?= ?[|;,"\t]))(?:[\s|;,"]|$)/;
const OTHER_COLUMN =
  /(?:^|[\s|;,"])(?:State|ST|ExitCode|JobName|Elapsed|MaxRSS|Partition|ReqMem|NodeList)(?:[\s|;,"]|$)/i;
const OTHER_HEADER =
  /^\s*(?:REASON[\s|]+USER[\s|]+TIMESTAMP|PARTITION[\s|]+(?:AVAIL[\s|]+)?TIMELIMIT|PATH\|FINDING|UID\|USER|JOB\|(?:QUIET|LOG))\b/;
const HEADERLESS_ROW = /^\d+[\d_+]*\|(?:[^|]*\|)*(?:[A-Z_]{6,13}|CANCELLED by \d+)\|(?:[^|]*\|)*\d+:\d+(?:\||$)/;
/** Every kind of record holds one of these, and most logs none. */
const RECORD_MARKS = ['Job', 'JOB', 'jobid', 'TIMESTAMP', 'TIMELIMIT', '|'];
const SACCT_JSON = /^\s*\{[\s\S]*"(?:derived_exit_code|allocation_nodes|Slurm OpenAPI[^"]*|data_parser)"/;

/** Without what a terminal or a web page adds to a paste. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replaceAll('\u00a0', ' ');
}

/** Whether a line names the columns of a table that Slurm printed. */
export function isTableHeader(line: string): boolean {
  if (line.length > 2000) return false;
  return OTHER_HEADER.test(line) || (JOB_COLUMN.test(line) && OTHER_COLUMN.test(line) && !/[:=]|\b\d|\s-\w/.test(line));
}

/** Whether a line is a row of `sacct --parsable2 --noheader`. */
export function isHeaderlessRow(line: string): boolean {
  return HEADERLESS_ROW.test(line.slice(0, 2000));
}

/**
 * Whether a file's start is the saved output of a Slurm command. Many jobs begin their log with their id, or with
 * scontrol's account of themselves, so neither is enough.
 */
export function isSlurmRecord(head: string): boolean {
  if (SACCT_JSON.test(head)) return true;
  if (!RECORD_MARKS.some((mark) => head.includes(mark))) return false;
  const lines = plainText(head)
    .split(/\r\n?|\n/, 80)
    .filter((line) => /\w/.test(line));
  const first = lines.slice(0, MOST_PREAMBLE_LINES + 1).findIndex(opensRecord);
  if (first < 0) return isHeaderlessRow(lines[0] ?? '');
  if (lines.slice(0, first).some((line) => COMPLAINT.test(line))) return false;
  const rest = lines.slice(first + 1, -1);
  if (/^\s*Job ID:/.test(lines[first] ?? '')) return rest.slice(0, 3).some((line) => /^\s*User\/Group:/.test(line));
  if (isTableHeader(lines[first] ?? '')) return true;
  return /\bJobState=/.test(head) && (!/\bJobState=RUNNING/.test(head) || rest.every((line) => /^\s*\S+=/.test(line)));
}

function opensRecord(line: string): boolean {
  return /^\s*(?:JobId=\d|Job ID: *\d)/.test(line) || isTableHeader(line);
}

export function isJobId(target: string): boolean {
  return /^\d+(?:[_+]\d+|_\[[\d,%:-]+\])?(?:\.(?:batch|extern|interactive|\d+(?:\+\d+)?))?$/.test(target);
}

const ID_IN_NAME =
  /slurm[-_.](\d+(?:_\d+)?)|(?<!\d|rank[-_.]?)([1-9]\d{3,8}(?:_\d+)?)\D*\.(?:out|err|log)$|\.[oe](\d{4,9})$/;

/** The job id that a log's name seems to hold. Only the job's records can confirm it. */
export function jobIdInName(name: string): string | undefined {
  return ID_IN_NAME.exec(name.slice(name.lastIndexOf('/') + 1))
    ?.slice(1)
    .find(Boolean);
}

/** Whether some files are the logs of several tasks of one array, under Slurm's default names. */
export function areArrayLogs(files: readonly { name: string; kind: string }[]): boolean {
  const ids = files.filter((file) => file.kind === 'log').map((file) => /slurm-(\d+)_(\d+)\.\w+$/.exec(file.name));
  return ids.every((id) => id && id[1] === ids[0]?.[1]) && ids.some((id) => id?.[2] !== ids[0]?.[2]);
}
