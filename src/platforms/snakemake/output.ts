import type { Citation } from '../../model/report.js';

/** How much is kept for the next job to fail. */
const KEPT_LINES = 300;

export interface Writer {
  task: string;
  /** The line on which it started. */
  since: number;
  /** Its inputs and outputs. */
  paths: readonly string[];
}

/** What the local jobs print on Snakemake's console, where nothing says whose line is whose. */
export class SharedOutput {
  private lines: Citation[] = [];
  /** What the last job to fail took. */
  private taken?: { task: string; lines: Citation[] };

  print(line: Citation): void {
    if (this.lines.push(line) > 2 * KEPT_LINES) this.lines = this.lines.slice(-KEPT_LINES);
  }

  /**
   * What was printed while a job ran, less its own command and the lines that name only another job's files.
   * Jobs of one rule that fail together share it.
   */
  take(job: Writer, script: readonly string[], others: readonly Writer[]): Citation[] {
    const commands = new Set(script);
    const names = ({ paths }: Writer, text: string): boolean => paths.some((path) => text.includes(path));
    const isOwn = ({ line, text }: Citation): boolean =>
      (line ?? 0) > job.since &&
      !commands.has(text.trim()) &&
      (names(job, text) || !others.some((other) => names(other, text)));
    const fresh = this.lines.filter(isOwn);
    const lines = fresh.length === 0 && this.taken?.task === job.task ? this.taken.lines.filter(isOwn) : fresh;
    const gone = new Set(fresh);
    this.lines = this.lines.filter((line) => !gone.has(line));
    this.taken = { task: job.task, lines: lines.filter(({ text }) => !names(job, text)) };
    return lines;
  }
}
