import type { NumberedLine } from '../../../model/event.js';
import type { Citation } from '../../../model/report.js';
import type { BatchJob, Ruling } from '../job.js';
import type { Terms } from './rulings.js';

/** How a report says that a job ended. */
export interface Ending {
  citation: Citation;
  /** The scheduler's own decision, where the report gives it as a code or a state. */
  ruling?: Ruling;
  /** The same in words, which the rules explain. */
  reason?: Citation;
  code?: number;
  signal?: number;
  /** For a failure with no status of its own. */
  hasFailed?: boolean;
  /** The line stays in the job's log, and speaks there. */
  isInLog?: boolean;
}

/** One job, as a saved report tells it. */
export interface SavedJob extends BatchJob {
  /** As the scheduler's commands take it. */
  id?: string;
  /** Jobs that were submitted together share it. It defaults to the id. */
  family?: string;
  name?: string;
  user?: string;
  account?: string;
  queue?: string;
  host?: string;
  ending?: Ending;
  /** For a job that has not ended. */
  state?: 'pending' | 'running';
  /** The scheduler's names for the limits, where it has several: `vmem`, `cput`. */
  limits?: { memory?: string; time?: string };
  /** The submit options that the report quotes. */
  options?: string;
  /** As far as the report quotes it. */
  script?: string;
  /** Where the report says that its errors went. */
  stderr?: string;
  /** The first and last lines of the file that may hold its output. Absent for a file that holds only records. */
  output?: [from: number, to: number];
}

export interface Reading {
  /** Oldest first. */
  jobs: SavedJob[];
  /** The lines that are the scheduler's, or that it quotes, and so are no part of any output. */
  reportLines?: ReadonlySet<number>;
}

/** A batch system whose saved reports can be read. */
export interface Scheduler {
  terms: Terms;
  /** Some line of each report matches it. */
  mark: RegExp;
  /** Of a large file, it is given only the lines near a mark. */
  read(lines: readonly NumberedLine[]): Reading;
  /** The option that asks for a longer time, or for more memory in all. */
  askTime(seconds: number, job: SavedJob): string;
  askMemory(bytes: number, job: SavedJob): string;
  /** The option that names the file for a job's errors. */
  stderrOption: string;
  /** The command that shows a past job, less its id. */
  history: string;
}

/** `26:30:00` */
export function formatClock(seconds: number): string {
  const minutes = Math.ceil(seconds / 60);
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}:00`;
}
