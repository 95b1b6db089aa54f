import type { Citation } from '../../model/report.js';
import { blankRun, type WorkflowRun } from '../workflow/run.js';
import { RunSplitter } from '../workflow/run-splitter.js';
import { type Entry, EntrySplitter } from './entries.js';
import { readError } from './errors.js';
import { TaskBook } from './tasks.js';

const BANNER = /^\s*N E X T F L O W\b/;
const COMMAND = /^\$> .*\b(?:run|kuberun|\S+\.nf)\b/;
const RUN_NAME = /^(?:Launching `.*` \[(\w[\w-]*)\]|Run name: (\S+))/;
const ABORT = /^Session aborted -- Cause: (.*)/;
const FINISH = /^> Execution complete -- Goodbye|^Completed at: |Pipeline completed successfully/;
const GIVING_UP = /^Execution cancelled -- |Pipeline completed with errors/;
/** These come after the run's fate is settled, and do not change it. */
const AFTERWORD = /^Failed to invoke `workflow\.on|^Pipeline failed\. Please refer/;
const TOTAL = /^(Succeeded|Cached) +: ([\d',]+)$/;
const SUMMARY = /^(?:Duration|CPU hours|Succeeded|Cached|Ignored|Failed) +: /;
/** A row of the animated console's table, which is drawn again at each change. */
const ROW = /^\[(?:[0-9a-f]{2}\/[0-9a-f]{6}|- +|skipp\w+ *)\] /;

/** Reads Nextflow's runs from `.nextflow.log` or from its console. */
export class NextflowReader extends RunSplitter<RunInProgress> {
  protected readonly messages = new EntrySplitter((entry) => this.readEntry(entry));

  private readEntry(entry: Entry): void {
    const { message, stamp, head } = entry;
    const isOpening = stamp === undefined ? BANNER.test(message) : COMMAND.test(message);
    if (isOpening) this.closeRun();
    // A pasted piece of a log has no opening.
    const isPiece = (entry.isError && message !== head.text) || message.includes(' process > ');
    if (isOpening || isPiece) this.current ??= new RunInProgress(head.line);
    this.current?.read(entry);
  }
}

class RunInProgress {
  private readonly run: WorkflowRun;
  private readonly tasks = new TaskBook();
  private readonly scripts = new Map<string, string>();
  private readonly totals: Record<string, number> = {};
  private error?: Entry;
  private abort?: Entry;
  private givingUp?: Citation;
  private finished?: Citation;
  /** The last row of the latest table, while every row of it has its tick. */
  private tickedRow?: Citation | false;
  private firstStamp?: string;
  private lastStamp?: string;

  constructor(firstLine: number) {
    this.run = blankRun(firstLine);
  }

  read(entry: Entry): void {
    this.firstStamp ??= entry.stamp;
    this.lastStamp = entry.stamp ?? this.lastStamp;
    if (this.readOwn(entry) || entry.stamp !== undefined) this.run.lastLine = (entry.body.at(-1) ?? entry.head).line;
  }

  finish(): WorkflowRun {
    const { run, tasks, abort } = this;
    const cause = ABORT.exec(abort?.message ?? '')?.[1] ?? (abort && 'SIGINT');
    // A pipeline may log an error and go on.
    const isOutlived = !abort && this.finished && !this.error?.logger?.endsWith('Launcher');
    const error = isOutlived ? undefined : this.error;
    if (/^SIG[A-Z]+$/.test(cause ?? '')) [run.ending, run.end] = ['stopped', abort?.head];
    else if (tasks.hasFatalFailure || abort || error || this.givingUp) {
      [run.ending, run.end] = ['failed', (abort ?? error)?.head ?? this.givingUp];
      const told = error ?? abort;
      if (told && !tasks.hasFatalFailure)
        run.error = readError(error?.message ?? cause ?? '', [told.head, ...told.body], this.scripts);
    } else if (this.finished || this.tickedRow)
      [run.ending, run.end] = ['finished', this.finished || this.tickedRow || undefined];
    tasks.finish(run);
    if (this.totals.completed !== undefined) run.counts = this.totals;
    run.elapsedSeconds = secondsBetween(this.firstStamp, this.lastStamp);
    return run;
  }

  /** Whether Nextflow said it, rather than whatever else writes to its console. */
  private readOwn(entry: Entry): boolean {
    const { message, head, body } = entry;
    if (this.tasks.read(entry)) return true;
    // The launcher's refusals are logged only for debugging, with the reason below.
    if (entry.isError || message === 'Operation aborted') {
      if (!AFTERWORD.test(message) && !this.error?.logger?.endsWith('Launcher')) this.keepError(entry);
    } else if (ABORT.test(message) || message === 'Adieu') {
      this.abort ??= entry;
      this.tasks.isAborted = true;
    } else if (GIVING_UP.test(message)) this.givingUp ??= head;
    else if (FINISH.test(message)) this.finished = head;
    else if (message.startsWith('executor > ')) this.tickedRow = undefined;
    else if (ROW.test(message)) this.tickedRow = this.tickedRow !== false && message.endsWith('✔') && head;
    else if (message.startsWith('Parsed script files')) this.learnScripts(body);
    else return this.readSetting(message);
    return true;
  }

  /** The launcher's error is the one that ended the run. Short of that, the first is. */
  private keepError(entry: Entry): void {
    if (!this.error || entry.logger?.endsWith('Launcher')) this.error = entry;
  }

  private learnScripts(lines: readonly Citation[]): void {
    for (const { text } of lines) {
      const [, name, file] = /^\s+(Script_\w+): (.+)/.exec(text) ?? [];
      if (name && file) this.scripts.set(name, file);
    }
  }

  private readSetting(message: string): boolean {
    const { run } = this;
    const [, status, count] = TOTAL.exec(message) ?? [];
    if (count) this.totals[status === 'Cached' ? 'cached' : 'completed'] = Number(count.replace(/\D/g, ''));
    const named = RUN_NAME.exec(message);
    if (named) run.key = run.name = named[1] ?? named[2];
    const folder = /^Work-dir: (.*?)(?: \[[^\]]*\])?$/.exec(message)?.[1];
    if (folder) run.workFolder = folder;
    return Boolean(named) || SUMMARY.test(message);
  }
}

/** A stamp has no year, and its month may be in any language, so only a run within one month is timed. */
function secondsBetween(first = '', last = ''): number | undefined {
  const [start, end] = [first, last].map((stamp) => /^(.*)-(\d\d) (\d\d):(\d\d):(\d\d)/.exec(stamp));
  if (!start || !end || start[1] !== end[1]) return undefined;
  const seconds = ([, , ...parts]: string[]): number =>
    [86_400, 3600, 60, 1].reduce((total, unit, at) => total + unit * Number(parts[at]), 0);
  return Math.max(0, seconds(end) - seconds(start));
}
