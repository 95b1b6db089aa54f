import { remembered } from '../../../model/collections.js';
import { parseDuration } from '../../../model/format.js';
import type { RawRecord } from '../../../model/report.js';
import type { Job, PathLook, Surroundings } from '../job.js';
import { assembleJobs } from './job-book.js';
import type { ParsedRows, Row } from './row.js';
import { readRows } from './rows.js';
import { parseRequestedBytes, parseTime } from './values.js';

const LONGEST_QUOTED_ROW = 120;

/** The jobs in one command's output. A live command's citations have no line. */
export function parseJobs(text: string, file: string, { isLive = false } = {}): Job[] {
  return assembleJobs(read(text, file, isLive).rows);
}

/** All that was read from Slurm's commands, live or saved. */
export class Records {
  raw: RawRecord[] = [];
  private rows: Row[] = [];
  private assembled: Job[] | undefined;

  add(text: string, file: string, { isLive = false } = {}): ParsedRows {
    const reading = read(text, file, isLive);
    this.raw.push({ name: file, text });
    this.rows = this.rows.concat(reading.rows);
    if (reading.rows.some((row) => row.source !== 'other')) this.assembled = undefined;
    return reading;
  }

  /** Takes back what one file added. */
  forget(file: string): void {
    this.raw = this.raw.filter(({ name }) => name !== file);
    this.rows = this.rows.filter(({ citation }) => citation.file !== file);
    this.assembled = undefined;
  }

  get jobs(): Job[] {
    this.assembled ??= assembleJobs(this.rows);
    return this.assembled;
  }

  surroundings(): Surroundings {
    const around: Surroundings = { ...noSurroundings(), jobs: this.jobs };
    for (const row of this.rows) if (row.source === 'other') addToSurroundings(row, around);
    return around;
  }
}

export function noSurroundings(): Surroundings {
  return {
    ownLogs: new Map(),
    jobs: [],
    nodeNotes: [],
    partitions: [],
    paths: [],
    users: new Map(),
    quietSeconds: new Map(),
  };
}

function read(text: string, file: string, isLive: boolean): ParsedRows {
  const reading = readRows(text, file);
  for (const row of reading.rows) {
    row.citation = isLive ? { file, line: null, text: essenceOf(row) } : { ...row.citation, text: startOf(row) };
  }
  return reading;
}

/** A wide row of accounting is quoted as far as its state and exit code. */
function startOf({ source, get, citation: { text } }: Row): string {
  const state = get('state');
  if (source !== 'sacct' || state === undefined || text.length <= LONGEST_QUOTED_ROW) return text;
  const afterState = text.indexOf(state) + state.length;
  const ending = state === 'PENDING' ? get('reason') : get('exitcode');
  const at = ending === undefined ? -1 : text.indexOf(ending, afterState);
  return text.slice(0, at < 0 ? afterState : at + (ending?.length ?? 0));
}

/** A live row is ours to lay out, and most of its thirty fields are beside the point. */
function essenceOf({ source, get, citation }: Row): string {
  if (source === 'other') return citation.text.replaceAll('|', '  ');
  const ending = get('state') === 'PENDING' ? get('reason') : get('exitcode');
  return [get('jobid'), get('state'), ending, get('maxrss') && `MaxRSS ${get('maxrss')}`].filter(Boolean).join('  ');
}

function addToSurroundings({ get, citation }: Row, around: Surroundings): void {
  const [nodes, reason, partition] = [get('nodelist'), get('reason'), get('partition')];
  const [path, finding, uid, job] = [get('path'), get('finding'), get('uid'), get('job')];
  if (nodes && reason) {
    around.nodeNotes.push({ nodes, reason, since: parseTime(get('timestamp')), citation });
  } else if (partition) {
    const limits = { maxSeconds: parseDuration(get('timelimit')), memoryBytes: parseRequestedBytes(get('memory')) };
    around.partitions.push({ name: partition.replace(/\*$/, ''), ...limits });
  } else if (path && finding) {
    around.paths.push({ path, finding: finding as PathLook['finding'], part: get('part') ?? path, note: get('note') });
  } else if (uid) {
    around.users.set(uid, get('user') ?? uid);
  } else if (job && get('log')) {
    remembered(around.ownLogs, job, () => []).push({ name: get('log') ?? '', isGuess: get('by') === 'time' });
  } else if (job) {
    around.quietSeconds.set(job, Number(get('quiet')));
  }
}
