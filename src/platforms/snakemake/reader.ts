import type { Citation } from '../../model/report.js';
import { blankRun, type WorkflowRun } from '../workflow/run.js';
import { RunSplitter } from '../workflow/run-splitter.js';
import { type Block, BlockSplitter, TIMESTAMP } from './blocks.js';
import { readException, type Thrown } from './exceptions.js';
import { explain, JobBook } from './jobs.js';

const OPENING = /^(?:Assuming unrestricted|Building DAG of jobs)/;
const PLAN = /^(?:Job stats:|Job counts:|Nothing to be done|Unlock)/;
const JOBS_EXCEPTION = /^(?:Rule|MissingOutput)Exception/;
const SUBMITTED =
  /^(?:Submitted (?:DRMAA |group )?job|Job) (\S+) .*?with (?:external|SLURM|LSF) jobid '?(.*?)'?(?: \(log: (.*)\))?\.?$/;
const STOP = /^(?:Terminating processes on user|Will exit after finishing|Cancelling snakemake on)/;
const GIVING_UP = /^(?:Exiting because a job|At least one job did not)/;
const NO_WORK = /^Nothing to be done/;
/** These leave the project as the run before them left it. */
const NO_RUN = /^(?:Unlock|This was a dry-run|Creating report|digraph snakemake_dag)/;

/** Reads Snakemake's runs from its own log or from its console. */
export class SnakemakeReader extends RunSplitter<RunInProgress> {
  protected readonly messages = new BlockSplitter((block) => this.readBlock(block));
  /** A job with a `run:` block opens as a run does, on the same console. Only a new run goes on to show a plan. */
  private opening?: number;

  private readBlock(block: Block): void {
    const { kind, head } = block;
    const { text } = head;
    const { current } = this;
    const isOpening = kind === 'notice' && OPENING.test(text);
    if (isOpening && current?.hasBegun) this.opening ??= head.line;
    // An error in the Snakefile comes before any opening.
    const isRefusal = kind === 'exception' && text.includes(' in ') && current?.isOver;
    const isFresh = PLAN.test(text) || (kind === 'exception' && !JOBS_EXCEPTION.test(text));
    const isNext = isRefusal || (this.opening !== undefined && (current?.isOver || !current?.isBusy || isFresh));
    const firstLine = this.opening ?? head.line;
    if (isNext) this.closeRun();
    if (isNext || text.startsWith('Select jobs')) this.opening = undefined;
    if (isNext || isOpening || kind === 'job' || kind === 'failure' || kind === 'exception')
      this.current ??= new RunInProgress(firstLine);
    this.current?.read(block);
  }
}

class RunInProgress {
  /** Another opening would be another run's. */
  hasBegun = false;
  /** It has said its last. */
  isOver = false;
  /** It only unlocked the folder, or described the workflow. */
  private ranNothing = false;
  private readonly run: WorkflowRun;
  private readonly jobs = new JobBook();
  /** Snakemake 5 prints it after its job's `Error in rule`, and later releases before. */
  private pending?: { thrown: Thrown; head: Citation; followsFailure: boolean };
  /** It has shown a plan or named its own log, as a run inside one of its batch jobs does not. */
  private isPlanned = false;
  private wasSignalled = false;
  private previous?: Block['kind'];
  private steps = { done: 0, total: 0 };
  private startTime?: number;
  private time?: number;

  constructor(firstLine: number) {
    this.run = blankRun(firstLine);
  }

  get isBusy(): boolean {
    return this.jobs.isBusy;
  }

  read(block: Block): void {
    const { kind, head, body } = block;
    const { run, jobs } = this;
    if (kind === 'output') {
      if (head.text) jobs.output.print(head);
      return;
    }
    const stamp = kind === 'notice' ? TIMESTAMP.exec(head.text)?.[1] : undefined;
    if (kind !== 'failure' && !stamp) this.settle();
    // What fails after a signal was killed by it.
    const isLive = run.ending !== 'stopped';
    if (stamp) this.tick(stamp);
    else if (kind === 'notice') this.readNotice(head);
    else if (kind === 'job') this.start(block);
    else if (kind === 'log') jobs.lastFailure?.quoted.unshift(body.filter(({ text }) => !/^=+$/.test(text)));
    else if (kind === 'failure' && isLive) jobs.fail(block, this.time, this.pending?.thrown);
    else if (isLive && body.length + Number(head.text !== 'WorkflowError:') > 0) this.hold(block);
    if (kind === 'failure') this.pending = undefined;
    this.hasBegun ||= !/^(?:Assuming|host: )/.test(head.text);
    this.previous = kind;
    // Nothing marks the end of an exception's text.
    run.lastLine = kind === 'exception' ? (body[0] ?? head).line : (body.at(-1) ?? head).line;
  }

  finish(): WorkflowRun | undefined {
    this.settle();
    if (this.ranNothing && !this.run.error && !this.jobs.hasFailure && !this.steps.done) return undefined;
    const { run, jobs, steps, startTime, time } = this;
    const hasWaited = !jobs.hasFailure || (this.isOver && !this.wasSignalled);
    if (run.ending === 'failed' && run.end && !run.error && hasWaited) jobs.failRunning(run.end);
    if (run.ending === 'unseen' && run.error) run.ending = 'failed';
    jobs.finish(run);
    if (!this.isPlanned) run.isTask = jobs.loneJob;
    for (const failure of run.isTask ? run.failures : []) failure.isLocal = false;
    const left = Math.max(0, steps.total - steps.done - run.failures.length - run.unfinished.length);
    run.counts = { done: steps.done, unfinished: run.unfinished.length, 'not started': left };
    if (time && startTime) run.elapsedSeconds = (time - startTime) / 1000;
    return run;
  }

  private start(block: Block): void {
    this.jobs.start(block);
    // What gave up was a job's own process.
    if (this.run.ending === 'failed') this.run.ending = 'unseen';
  }

  private tick(stamp: string): void {
    this.time = Date.parse(`${stamp} UTC`);
    this.startTime ??= this.time;
    this.run.key ??= stamp;
  }

  private hold({ head, body }: Block): void {
    this.pending = { thrown: readException([head, ...body]), head, followsFailure: this.previous === 'failure' };
    this.isOver ||= this.startTime === undefined;
  }

  /** Finds the owner of an exception that no `Error in rule` followed. */
  private settle(): void {
    const { pending, jobs, run } = this;
    if (!pending) return;
    this.pending = undefined;
    const { thrown, head, followsFailure } = pending;
    if (followsFailure && jobs.lastFailure) explain(jobs.lastFailure, thrown);
    else if (!jobs.failBy(thrown, head, this.time)) run.error ??= thrown.error;
  }

  private readNotice(line: Citation): void {
    const { text } = line;
    const { run, jobs, steps } = this;
    const [, finished, restarted] = /^Finished job(?:id:)? (\d+)|^Trying to restart job ([\w-]+)/.exec(text) ?? [];
    const [, done, total, planned] = /^(\d+) of (\d+) steps|^total +(\d+)/.exec(text) ?? [];
    const [, submitted, external = '', log] = SUBMITTED.exec(text) ?? [];
    if (finished) jobs.complete(finished);
    else if (restarted) jobs.restart(restarted);
    else if (submitted) jobs.submit(submitted, external, log);
    else if (planned) steps.total ||= Number(planned);
    else if (done) this.steps = { done: Number(done), total: Number(total) };
    if (done ? done === total && !jobs.hasFailure : NO_WORK.test(text)) this.end('finished', line);
    else if (GIVING_UP.test(text)) this.end('failed', line);
    else if (STOP.test(text) && !jobs.hasFailure) this.end('stopped', line);
    this.wasSignalled ||= STOP.test(text);
    jobs.isRemote ||= /^Provided (?:cluster|remote) nodes/.test(text);
    run.isIdle ||= NO_WORK.test(text);
    this.ranNothing ||= NO_RUN.test(text) && this.run.ending === 'unseen';
    this.isOver ||= text.startsWith('Complete log');
    this.isPlanned ||= this.isOver || planned !== undefined;
    run.workFolder ??= /^Complete log.*?: (\/.*\.snakemake)\/log\//.exec(text)?.[1];
  }

  private end(ending: WorkflowRun['ending'], line: Citation): void {
    const { run } = this;
    if (run.ending === 'stopped' || run.ending === ending) return;
    [run.ending, run.end] = [ending, line];
    if (ending === 'finished') run.error = undefined;
  }
}
