import type { Citation } from '../../model/report.js';
import type { TaskFailure, WorkflowRun } from '../workflow/run.js';
import { redirectsIn } from '../workflow/script.js';
import { type Block, fieldOf, listOf } from './blocks.js';
import type { Thrown } from './exceptions.js';
import { SharedOutput, type Writer } from './output.js';

/** Later failures are still counted, and diagnosed from their log files. */
const MOST_QUOTED_FAILURES = 2000;
const MOST_PATHS = 20;
const MOST_NEIGHBOURS = 256;

type Job = Omit<TaskFailure, 'quoted'> & Writer & { output?: string };

/** The fate of one run's jobs, by their numbers. */
export class JobBook {
  readonly output = new SharedOutput();
  lastFailure?: TaskFailure;
  /** Only a `localrule` runs beside Snakemake. */
  isRemote = false;
  private readonly running = new Map<string, Job>();
  private readonly failed = new Map<string, TaskFailure & Job>();
  private readonly retries: WorkflowRun['retries'] = { count: 0 };
  /** The jobs that were submitted as one, by their group's id, and those of the group that is being announced. */
  private readonly groups = new Map<string, string[]>();
  private readonly members: string[] = [];
  private latest?: Job;
  private isLone = true;

  get hasFailure(): boolean {
    return this.failed.size > 0;
  }

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  /** The run's one job, if it has the number that a job has when it runs by itself. */
  get loneJob(): Job | undefined {
    return this.isLone ? this.latest : undefined;
  }

  start(block: Block): void {
    // A rule with a `message:` is announced by that alone.
    const [, rule = '', number] = /(?:rule|checkpoint) (\S+):$|^\s*Job (\d+): /.exec(block.head.text) ?? [];
    const job = jobOf(block, rule, number);
    this.retry(job.id);
    this.isLone &&= job.id === '0';
    job.isLocal = !this.isRemote || block.head.text.includes('localrule ');
    if (this.isRemote && block.head.text.startsWith(' ')) this.members.push(job.id);
    this.latest = job;
    this.running.set(job.id, job);
  }

  submit(id: string, external: string, log: string | undefined): void {
    if (!this.running.has(id) && this.members.length > 0) this.groups.set(id, this.members.splice(0));
    for (const job of this.numbersOf(id).flatMap((number) => this.running.get(number) ?? [])) {
      job.jobId = jobIdIn(external);
      if (log) job.logs.push(log);
    }
  }

  restart(id: string): void {
    for (const number of this.numbersOf(id)) this.retry(number);
  }

  complete(id: string): void {
    this.retry(id);
    this.running.delete(id);
  }

  private retry(id: string): void {
    const failure = this.failed.get(id);
    if (!failure) return;
    this.failed.delete(id);
    this.retries.count++;
    this.retries.first ??= failure.notice;
  }

  /** `Error in rule`, `Error in group`, or a submission that was refused. */
  fail(block: Block, time: number | undefined, thrown?: Thrown): void {
    const { head, body, script } = block;
    const [, kind, name = ''] = /Error in (rule|group)(?: job)? (\S+):$/.exec(head.text) ?? [];
    const told = jobOf(block, name);
    const isUnsent = head.text.startsWith('Error submitting');
    // Snakemake 9 repeats each failure at the end, and a `run:` job's is told by two processes.
    const known = isUnsent ? undefined : sameJob(this.failed, told);
    const job = isUnsent ? this.latest : sameJob(this.running, told);
    const message = body.filter(({ text }) => /^ +message: (?!None$)|^(?!Reason: )\S/.test(text));
    if (head.text.includes(' message: ')) message.unshift(head);
    const external = fieldOf(block, 'cluster_jobid') ?? fieldOf(block, 'external_jobid');
    const jobId = jobIdIn(external ?? /SLURM-job '(\w+)'/.exec(message[0]?.text ?? '')?.[1]) ?? job?.jobId;
    const isRefused = isUnsent || message.some(({ text }) => text.includes('submission failed'));
    const task = (kind === 'rule' ? name : job?.task) || name;
    // The logs of a job that never ran are an earlier run's.
    const declared = told.logs.length > 0 ? told.logs : redirectsIn(script);
    const logs = isRefused ? [] : [...new Set([...declared, ...(job?.logs ?? [])])];
    const failure = known ?? this.add({ ...(job ?? told), task, notice: head, time, jobId, isRefused, logs }, script);
    failure.remarks ??= message;
    if (kind !== 'rule') for (const number of listOf(block, 'jobid')) this.running.delete(number);
    this.lastFailure = failure;
    if (thrown) explain(failure, thrown);
  }

  /** An exception with no `Error in rule` of its own. Whether it was a job's. */
  failBy(thrown: Thrown, notice: Citation, time: number | undefined): boolean {
    const { jobNumber = '', rule, error, exit } = thrown;
    // Old releases name no rule, so the job is known only if it is the one that is running.
    const suspects = [...this.running.values()].filter(({ task }) =>
      rule ? task === rule : error?.lacksOutput || exit,
    );
    const named = suspects.find(({ paths }) => error?.lines.some(({ text }) => paths.includes(text.trim())));
    const job = this.running.get(jobNumber) ?? named ?? (suspects.length === 1 ? suspects[0] : undefined);
    if (!job) return false;
    this.lastFailure = this.add({ ...job, task: job.task || (rule ?? ''), notice, time }, []);
    explain(this.lastFailure, thrown);
    return true;
  }

  /** Snakemake waits for its jobs before it gives up, so those that never finished failed. */
  failRunning(notice: Citation): void {
    for (const job of [...this.running.values()]) this.add({ ...job, notice }, []);
  }

  finish(run: WorkflowRun): void {
    run.failures = [...this.failed.values()].map((each) => ({ ...each, id: `job ${each.id}` }));
    run.retries = this.retries;
    run.unfinished = run.ending === 'finished' ? [] : [...this.running.values()].map(({ task }) => task);
  }

  private numbersOf(id: string): string[] {
    return this.groups.get(id) ?? [id];
  }

  private add(job: Job, script: readonly string[]): TaskFailure & Job {
    this.running.delete(job.id);
    const isHere = job.jobId === undefined && this.failed.size < MOST_QUOTED_FAILURES;
    const others = isHere ? [...this.running.values()].filter(({ jobId }) => !jobId).slice(0, MOST_NEIGHBOURS) : [];
    const lines = isHere ? this.output.take(job, script, others) : [];
    const isLocal = (job.isLocal ?? !this.isRemote) && job.jobId === undefined && !job.isRefused;
    const failure = { ...job, isLocal, quoted: lines.length > 0 ? [lines] : [], sharesOutput: others.length > 0 };
    if (this.failed.size < MOST_QUOTED_FAILURES) failure.script = script;
    this.failed.set(job.id, failure);
    return failure;
  }
}

export function explain(failure: TaskFailure, { exit, error, frame }: Thrown): void {
  failure.exit ??= exit;
  failure.error ??= error;
  failure.frame ??= frame;
}

function jobOf(block: Block, task: string, number = fieldOf(block, 'jobid')): Job {
  const { head } = block;
  return {
    task,
    id: number ?? `at line ${head.line}`,
    sample: fieldOf(block, 'wildcards'),
    notice: head,
    since: head.text.includes('Error') ? 0 : head.line,
    output: fieldOf(block, 'output'),
    paths: ['output', 'input'].flatMap((name) => listOf(block, name).slice(0, MOST_PATHS)),
    logs: listOf(block, 'log'),
    resources: Object.fromEntries(listOf(block, 'resources').map((pair) => pair.split('='))),
  };
}

/** A job that runs in a process of its own calls itself job 0, and is then known by its outputs. */
function sameJob<Known extends Job>(jobs: ReadonlyMap<string, Known>, { id, output }: Job): Known | undefined {
  if (id !== '0' || output === undefined) return jobs.get(id);
  const all = [...jobs.values()];
  const unnamed = all.filter((job) => job.output === undefined && job.task === '');
  return all.find((job) => job.output === output) ?? (unnamed.length === 1 ? unnamed[0] : undefined);
}

/** The submit command's whole reply stands for the id: `Submitted batch job 8812`, `8812.head1`, `Job <8812> is…`. */
function jobIdIn(reply: string | undefined): string | undefined {
  return reply && (/\d+(?:_\d+|\.[a-z][\w.-]*)?/i.exec(reply)?.[0] ?? reply);
}
