import type { Citation } from '../../../model/report.js';
import { UUID } from '../workflow.js';

/** How Cromwell starts a line of its own: on a terminal, and in a file. */
const ENTRY =
  /^\[\d{4}-[\d-]+ [\d:]+,\d\d\] \[[a-z]+\] |^\d{4}-[\d-]+ [\d:]+,\d+ (?:cromwell-system\S* +[A-Z]+ +- | ?[A-Z]+ +- (?=\S*Actor))/;
const START = /(?:Starting workflow |WorkflowExecutionActor-)(?:UUID\()?([\da-f-]{36})/;
const SUBWORKFLOW = /([\da-f-]{36})-SubWorkflowActor/;
const JOB = /\[(?:UUID\()?([\da-f]{8})\)?(\w+\.\w+:(?:\d+|NA):\d+)\]/;
const FAILED = /Workflow ([\da-f-]{36}) failed \(during \w+\): /;
const ENDED = /(?:Workflow actor for \S+ completed|workflow finished) with status '(\w+)'/;
const COMPLETE = /: Workflow \S+ complete\. Final Outputs:/;
/** All that a workflow's own log says of how a job ended. */
const JOB_FAILED = /: (?:Status change from \S+ to Failed|Error attempting to \w+)$/;
const JOB_PASSED = /: Status change from \S+ to Success$/;
const EXCEPTION = /^(?:Caused by: )?(?:[a-z]\w*\.){2,}[\w$]+(?:: |$)/;
/** The start of a failure, which is also what ends the stderr that the one before it quotes. */
const FAILURE =
  /^(?:Job \S+ exited with|Task \S+ failed\.|stderr for job |The compute backend terminated|The job was aborted from|Could not process output|Unable to start job|Failed to evaluate|Failed command instantiation)/;
const QUOTE = /\[First \d+ bytes\]:/;
const MOST_KEPT = 50_000;
const MOST_LINES = 200;

/** One workflow, as Cromwell's own output tells it. */
export interface ConsoleRun {
  id: string;
  status?: string;
  ending?: Citation;
  /** As `Main.Align:3:1`, outside subworkflows. */
  jobs: Set<string>;
  /** Those that the backend called a success. */
  passed: Set<string>;
  /** The folders of attempts, at any depth. */
  folders: Set<string>;
  /** Each failure's lines. */
  failures: Citation[][];
  /** Something else wrote to the log after it ended. */
  isFollowed?: boolean;
}

function statusIn(text: string, { id }: ConsoleRun): string | undefined {
  if (text.endsWith(': Aborting workflow')) return 'Aborted';
  return COMPLETE.test(text) && text.includes(id) ? 'Succeeded' : ENDED.exec(text)?.[1];
}

/** Takes the lines of the console, a workflow's log or a server's, in order. */
export class ConsoleReader {
  private readonly runs = new Map<string, ConsoleRun>();
  private newest: ConsoleRun | undefined;
  /** The run whose failures are being listed. */
  private failing: ConsoleRun | undefined;
  private isQuoting = false;
  /** By call, the failure that is the last word of it, with the exception's lines. */
  private readonly stumbles = new Map<string, { run: ConsoleRun; lines: Citation[] }>();
  private stumble: Citation[] | undefined;

  read(line: Citation): void {
    const entry = ENTRY.exec(line.text);
    if (entry) this.readEntry(line);
    else if (this.failing) this.readFailure(this.failing, line, line.text);
    else if (this.stumble) this.readStumble(this.stumble, line);
    else if (this.newest?.ending && !/^(?:[\s{}]|$|Workflow \S+ transitioned)/.test(line.text))
      this.newest.isFollowed = true;
    else this.noteFolders(line.text);
  }

  /** Oldest first. */
  finish(): ConsoleRun[] {
    for (const { run, lines } of this.stumbles.values()) if (!run.status) run.failures.push(lines);
    return [...this.runs.values()];
  }

  private runOf(id: string): ConsoleRun {
    const run = this.runs.get(id) ?? { id, jobs: new Set(), passed: new Set(), folders: new Set(), failures: [] };
    if (!this.runs.has(id)) this.newest = run;
    this.runs.set(id, run);
    return run;
  }

  private readEntry(line: Citation): void {
    const { text } = line;
    const failed = FAILED.exec(text);
    const id = failed?.[1] ?? (START.exec(text) ?? SUBWORKFLOW.exec(text))?.[1];
    // A subworkflow has an executing actor too, but is never the first to be named.
    const isNew = id !== undefined && (failed || !this.newest || text.includes('Starting workflow'));
    const run = isNew ? this.runOf(id) : (this.runs.get(UUID.exec(text)?.[0] ?? '') ?? this.newest);
    this.failing = failed ? run : undefined;
    this.isQuoting = false;
    this.stumble = undefined;
    if (!run) return;
    run.isFollowed = false;
    const status = failed ? 'Failed' : statusIn(text, run);
    if (status && status !== run.status) Object.assign(run, { status, ending: line });
    if (failed) this.readFailure(run, line, text.slice(failed.index + failed[0].length));
    const [, owner, job] = JOB.exec(text) ?? [];
    if (owner && job && run.id.startsWith(owner) && run.jobs.size < MOST_KEPT) this.readJob(run, job, line);
    this.noteFolders(text);
  }

  private readJob(run: ConsoleRun, job: string, line: Citation): void {
    run.jobs.add(job);
    if (JOB_PASSED.test(line.text)) run.passed.add(job);
    const call = `${run.id} ${job.replace(/:\d+$/, '')}`;
    this.stumble = JOB_FAILED.test(line.text) ? [line] : undefined;
    if (this.stumble) this.stumbles.set(call, { run, lines: this.stumble });
    else this.stumbles.delete(call);
  }

  private readStumble(lines: Citation[], line: Citation): void {
    if (lines.length < MOST_LINES && /^\w/.test(line.text))
      lines.push({ ...line, text: line.text.replace(EXCEPTION, '') });
  }

  private readFailure({ failures }: ConsoleRun, line: Citation, said: string): void {
    const text = said.replace(EXCEPTION, '');
    const isNext = FAILURE.test(text) || (!this.isQuoting && text !== said && !said.startsWith('Caused by'));
    if (isNext) this.isQuoting = false;
    if (failures.length >= MOST_KEPT || !said || (!this.isQuoting && /^\s+(?:at |\.\.\. \d)/.test(said))) return;
    if (isNext || failures.length === 0) failures.push([]);
    const lines = failures.at(-1) ?? [];
    if (lines.length < MOST_LINES) lines.push({ ...line, text: this.isQuoting ? said : text });
    this.isQuoting ||= QUOTE.test(said);
  }

  private noteFolders(text: string): void {
    const { folders, id } = this.newest ?? {};
    if (!folders || folders.size >= MOST_KEPT || !text.includes('/execution/script')) return;
    const folder = text.split(/[\s'"=]/).find((word) => word.endsWith('/execution/script') && word.includes(`/${id}/`));
    if (folder) folders.add(folder.slice(0, -'/execution/script'.length));
  }
}
