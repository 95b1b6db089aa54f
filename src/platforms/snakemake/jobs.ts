import type { Citation } from '../../model/report.js';
import type { TaskFailure, WorkflowRun } from '../workflow/run.js';
import { type Block, fieldOf, fieldsOf } from './blocks.js';
import type { Thrown } from './exceptions.js';

/** How much of what the local jobs print is kept for the next one to fail. */
const KEPT_OUTPUT = 300;
/** Later failures are still counted, and diagnosed from their log files. */
const MOST_QUOTED_FAILURES = 2000;

type Job = Omit<TaskFailure, 'quoted'>;

/** The fate of one run's jobs, by their numbers. */
export class JobBook {
  private readonly running = new Map<string, Job>();
  private readonly failed = new Map<string, TaskFailure>();
  private readonly retries: WorkflowRun['retries'] = { count: 0 };
  private output: Citation[] = [];
  /** The output that the last local failure took. */
  private taken?: { task: string; lines: Citation[] };
  private latest?: Job;
  private started = 0;
  lastFailure?: TaskFailure;

  get hasFailure(): boolean {
    return this.failed.size > 0;
  }

  /** The one job that has started, if it has the number that a job has when it runs by itself. */
  get loneJob(): Job | undefined {
    return this.started === 1 && this.latest?.id === '0' ? this.latest : undefined;
  }

  print(line: Citation): void {
    if (this.output.push(line) > 2 * KEPT_OUTPUT) this.output = this.output.slice(-KEPT_OUTPUT);
  }

  start(block: Block): void {
    const { head } = block;
    // A rule with a `message:` is announced by that alone.
    const [, rule, number] = /(?:rule|checkpoint) (\S+):$|^\s*Job (\d+): /.exec(head.text) ?? [];
    const id = number ?? fieldOf(block, 'jobid') ?? String(head.line);
    this.retry(id);
    this.started++;
    this.latest = {
      task: rule ?? '',
      id,
      sample: fieldOf(block, 'wildcards'),
      notice: head,
      logs: pathsIn(block),
      resources: Object.fromEntries((fieldOf(block, 'resources')?.split(', ') ?? []).map((pair) => pair.split('='))),
    };
    this.running.set(id, this.latest);
  }

  submit(id: string, external: string, log: string | undefined): void {
    const job = this.running.get(id);
    if (job) Object.assign(job, { jobId: jobIdIn(external), logs: log ? [...job.logs, log] : job.logs });
  }

  complete(id: string): void {
    this.retry(id);
    this.running.delete(id);
  }

  retry(id: string): void {
    const failure = this.failed.get(id);
    if (!failure) return;
    this.failed.delete(id);
    this.retries.count++;
    this.retries.first ??= failure.notice;
  }

  /** `Error in rule`, `Error in group`, or a submission that was refused. */
  fail(block: Block, time: number | undefined, thrown?: Thrown): void {
    const { head, body, script } = block;
    const [, kind, name] = /Error in (rule|group)(?: job)? (\S+):$/.exec(head.text) ?? [];
    const numbers = fieldsOf(block, 'jobid');
    const isRefusal = head.text.startsWith('Error submitting');
    const job = isRefusal
      ? this.latest
      : kind === 'rule'
        ? this.find(name, numbers[0])
        : this.running.get(numbers[0] ?? '');
    const id = job?.id ?? numbers[0] ?? String(head.line);
    // Snakemake 9 repeats each failure at the end, and a `run:` job's is told by two processes.
    const known = this.failed.get(id) ?? (job ? undefined : this.failureOf(name, id));
    const external = fieldOf(block, 'cluster_jobid') ?? fieldOf(block, 'external_jobid');
    const message = [head, ...body].filter(
      ({ text }) => /^ +message: (?!None$)|^\S/.test(text) && text !== head.text.trim(),
    );
    const jobId = jobIdIn(external ?? /SLURM-job '(\w+)'/.exec(message[0]?.text ?? '')?.[1]) ?? job?.jobId;
    const task = kind === 'rule' ? name : job?.task || name;
    const failure =
      known ?? this.add({ logs: [], ...job, id, task: task ?? '', notice: head, time, jobId }, script, isRefusal);
    failure.logs = [...new Set([...pathsIn(block), ...failure.logs])];
    if (!known && message.length > 0) failure.quoted.push(message);
    if (kind !== 'rule') for (const number of numbers) this.running.delete(number);
    this.lastFailure = failure;
    if (thrown) this.explain(failure, thrown);
  }

  /** An exception with no `Error in rule` of its own. Whether it was a job's. */
  failBy(thrown: Thrown, notice: Citation, time: number | undefined): boolean {
    const job = this.running.get(thrown.jobNumber ?? '') ?? this.find(thrown.rule) ?? this.atFrame(thrown);
    if (!job) return false;
    this.lastFailure = this.add({ ...job, task: job.task || (thrown.rule ?? ''), notice, time }, []);
    this.explain(this.lastFailure, thrown);
    return true;
  }

  explain(failure: TaskFailure, { exit, error, frame }: Thrown): void {
    failure.exit ??= exit;
    failure.error ??= error;
    failure.frame ??= frame;
  }

  /** Snakemake waits for its jobs before it gives up, so those that never finished are the ones that failed. */
  failRunning(notice: Citation): void {
    for (const job of [...this.running.values()]) this.add({ ...job, notice }, []);
  }

  finish(run: WorkflowRun): void {
    run.failures = [...this.failed.values()].map((each) => ({ ...each, id: `job ${each.id}` }));
    run.retries = this.retries;
    run.unfinished = run.ending === 'finished' ? [] : [...this.running.values()].map(({ task }) => task);
  }

  /** A job that runs in a process of its own calls itself job 0. */
  private find(rule: string | undefined, number?: string): Job | undefined {
    const job = this.running.get(number ?? '');
    if (job && (job.task === rule || job.task === '')) return job;
    const alike = number === undefined || number === '0' ? [...this.running.values()] : [];
    const ofRule = alike.filter(({ task }) => task === rule);
    return number === undefined || ofRule.length === 1 ? ofRule[0] : undefined;
  }

  /** Old releases name no rule when an output is missing, so it is known only if one rule is running. */
  private atFrame({ error, exit }: Thrown): Job | undefined {
    const jobs = [...this.running.values()];
    return (error?.lacksOutput || exit) && jobs.every(({ task }) => task === jobs[0]?.task) ? jobs[0] : undefined;
  }

  private failureOf(rule: string | undefined, number: string): TaskFailure | undefined {
    return number === '0' && this.lastFailure?.task === rule ? this.lastFailure : undefined;
  }

  private add(job: Job, script: readonly string[], isRefused = false): TaskFailure {
    const isQuoted = job.jobId === undefined && this.failed.size < MOST_QUOTED_FAILURES;
    const lines = isQuoted ? this.takeOutput(job, new Set(script)) : [];
    const failure = { ...job, isLocal: job.jobId === undefined && !isRefused, quoted: lines.length > 0 ? [lines] : [] };
    this.running.delete(job.id);
    this.failed.set(job.id, failure);
    return failure;
  }

  /** What was printed while the job ran, less its own command. Jobs of one rule that fail together share it. */
  private takeOutput({ id, task }: Job, script: ReadonlySet<string>): Citation[] {
    const since = this.running.get(id)?.notice.line ?? 0;
    const isOwn = ({ line, text }: Citation): boolean =>
      (line ?? 0) > since && text.trim() !== '' && !script.has(text.replace(/^Shell command: ?/, '').trim());
    const fresh = this.output.filter(isOwn);
    const lines = fresh.length === 0 && this.taken?.task === task ? this.taken.lines.filter(isOwn) : fresh;
    this.output = this.output.filter(({ line }) => (line ?? 0) <= since);
    this.taken = { task, lines };
    return lines;
  }
}

function pathsIn(block: Block): string[] {
  return fieldsOf(block, 'log').flatMap((list) => list.split(', '));
}

/** The submit command's whole reply stands for the id: `Submitted batch job 8812`, `8812.head1`, `Job <8812> is…`. */
function jobIdIn(reply: string | undefined): string | undefined {
  return reply && (/\d+(?:_\d+)?/.exec(reply)?.[0] ?? reply);
}
