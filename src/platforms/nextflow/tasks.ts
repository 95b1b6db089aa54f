import { sum } from '../../model/collections.js';
import type { Citation } from '../../model/report.js';
import type { TaskFailure, WorkflowRun } from '../workflow/run.js';
import type { Entry } from './entries.js';
import { hashOf, readReason, readTaskReport, splitName } from './errors.js';

const STARTED = /^\[([0-9a-f]{2}\/[0-9a-f]{6})\] (Submitted|Re-submitted|Cached) process > (.*)/;
const NOTE = /^(?:WARN: )?(?:\[([0-9a-f]{2}\/[0-9a-f]{6})\] NOTE: )?(.*) -- (Error is ignored|Execution is retried)/;
const COMPLETED =
  /^Task completed > \w+\[(?:jobId: ([^;]+); )?.*?name: (.*); status: \w+; exit: ([^;]+); error: (.*); workDir: (.*?)(?: started: .*|\])$/;
const REPORT = /^Error executing process > '(.*)'/;
const QUEUED = /^\[\w+\] submitted process .* > jobId: ([^;]+); workDir: (.*)/;
const EXECUTORS = /^(?:\[warm up\] )?executor > +(.+)/;
/** SIGINT and SIGTERM reach the local tasks a moment before Nextflow itself. */
const SIGNALLED = [130, 143];

/** The fate of one run's tasks. */
export class TaskBook {
  /** By hash, or by name for one that never had a work folder. */
  private readonly failed = new Map<string, TaskFailure>();
  private readonly running = new Map<string, { name: string; jobId?: string; workFolder?: string }>();
  /** Nextflow has itself called these failed. An old pipeline may accept an exit status other than 0. */
  private readonly declared = new Set<string>();
  private readonly retried = new Set<string>();
  private readonly counts = { completed: 0, cached: 0 };
  private firstRetry?: Citation;
  /** Only `.nextflow.log` tells when a task ends. */
  private seesEndings = false;
  /** No executor but the local one has been seen at work. */
  private isLocal?: boolean;
  /** A task that ends after this was killed by Nextflow. */
  isAborted = false;

  /** Whether the entry was about a task. */
  read(entry: Entry): boolean {
    const { message } = entry;
    this.seesEndings ||= entry.stamp !== undefined;
    const executors = EXECUTORS.exec(message)?.[1];
    if (executors) this.isLocal = this.isLocal !== false && /^local(?: \(\d+\))?$/.test(executors);
    const started = STARTED.exec(message);
    if (started) {
      const [, hash = '', how, name = ''] = started;
      if (how === 'Cached') this.counts.cached++;
      else this.running.set(hash, { ...this.running.get(hash), name });
      return true;
    }
    return this.readEnding(entry) || this.readQueued(message) || this.readNote(entry) || this.readReport(entry);
  }

  get hasFatalFailure(): boolean {
    return [...this.declared].some((id) => this.failed.has(id) && !this.failed.get(id)?.isIgnored);
  }

  finish(run: WorkflowRun): void {
    const isCause = (failure: TaskFailure): boolean =>
      run.ending === 'stopped'
        ? this.declared.has(failure.id) && !SIGNALLED.includes(failure.exit?.code ?? 0)
        : run.ending !== 'finished' || this.declared.has(failure.id);
    const all = [...this.failed.values()];
    // The one that Nextflow reported in full is the one that ended the run.
    run.failures = all
      .filter(isCause)
      .sort((a, b) => Number(this.declared.has(b.id)) - Number(this.declared.has(a.id)));
    run.retries = { count: this.retried.size, first: this.firstRetry };
    const open = this.running.size + all.length - run.failures.length;
    if (run.ending === 'finished') this.counts.completed += open;
    else run.counts[this.seesEndings ? 'unfinished' : 'submitted'] = open;
    if (this.seesEndings) run.unfinished = [...this.running.values()].map(({ name }) => splitName(name).task);
    run.isIdle = this.seesEndings && all.length + sum(Object.values(this.counts)) === 0;
    if (sum(Object.values(this.counts)) > 0) run.counts = { ...this.counts, ...run.counts };
  }

  private readQueued(message: string): boolean {
    const [, jobId, workFolder = ''] = QUEUED.exec(message) ?? [];
    const hash = hashOf(workFolder);
    if (hash) this.running.set(hash, { name: '', ...this.running.get(hash), jobId, workFolder });
    return hash !== undefined;
  }

  private readEnding({ message, head }: Entry): boolean {
    const found = COMPLETED.exec(message);
    if (!found) return false;
    const [, jobId, name = '', exit, error, workFolder = ''] = found;
    const id = hashOf(workFolder) ?? name;
    const isWell = exit === '0' && error === '-';
    if (!isWell && this.isAborted) return true;
    this.running.delete(id);
    if (isWell) this.counts.completed++;
    else {
      const code = Number(exit);
      const status = code > 0 && code < 256 ? { code, citation: head } : undefined;
      Object.assign(this.failure(id, name, head), { jobId, workFolder, exit: status });
    }
    return true;
  }

  private readNote({ message, head }: Entry): boolean {
    const found = message.includes(' -- E') ? NOTE.exec(message) : null;
    if (!found) return false;
    const [, hash, reason = '', fate] = found;
    const name = /[Pp]rocess `([^`]+)`/.exec(reason)?.[1] ?? this.running.get(hash ?? '')?.name;
    const id = hash ?? this.idOf(name);
    if (this.retried.has(id)) return true;
    const failure = this.declare(id, name ?? 'unnamed', head, readReason(reason, [head]));
    if (fate === 'Error is ignored') failure.isIgnored = true;
    else {
      this.failed.delete(id);
      this.retried.add(id);
      this.firstRetry ??= head;
    }
    return true;
  }

  private readReport({ message, head, body }: Entry): boolean {
    const name = REPORT.exec(message)?.[1];
    if (name === undefined) return false;
    const report = readTaskReport(body);
    this.declare(hashOf(report.workFolder ?? '') ?? this.idOf(name), name, head, report);
    return true;
  }

  private idOf(name = ''): string {
    const { task, sample } = splitName(name);
    return [...this.failed.values()].findLast((each) => each.task === task && each.sample === sample)?.id ?? name;
  }

  private declare(id: string, name: string, notice: Citation, news: Partial<TaskFailure>): TaskFailure {
    // One that lacks an output had exited 0.
    const hadCompleted = this.seesEndings && !this.failed.has(id) && !this.running.has(id) && news.error?.lacksOutput;
    if (hadCompleted && this.counts.completed > 0) this.counts.completed--;
    const failure = this.failure(id, name, notice);
    const { exit, workFolder } = failure;
    this.declared.add(id);
    return Object.assign(failure, { notice }, news, {
      exit: news.exit ?? exit,
      workFolder: news.workFolder ?? workFolder,
    });
  }

  private failure(id: string, name: string, notice: Citation): TaskFailure {
    const { jobId, workFolder } = this.running.get(id) ?? {};
    const failure = this.failed.get(id) ?? {
      ...splitName(name),
      id,
      notice,
      jobId,
      workFolder,
      isLocal: this.isLocal,
      quoted: [],
      logs: [],
    };
    this.running.delete(id);
    this.failed.set(id, failure);
    return failure;
  }
}
