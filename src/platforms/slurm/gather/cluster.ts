import type { Context } from '../../../gather/context.js';
import { memorySource } from '../../../io/bytes.js';
import type { Query, QueryResult } from '../../../io/programs/query.js';
import { remembered } from '../../../model/collections.js';
import type { MissingEvidence } from '../../../model/report.js';
import { familyOf } from '../../../model/sweep.js';
import { type BatchScript, hasEnded, type Job } from '../job.js';
import type { Records } from '../records/records.js';
import { parseTime } from '../records/values.js';
import { zoneOf } from './file-times.js';
import * as queries from './queries.js';
import { keepScript, readScriptFile, scriptFileOf } from './script-file.js';

/** A live Slurm. What it answers goes into the records, and is kept for an evidence folder. */
export class Cluster {
  /** Commands that were absent, refused or slow. */
  readonly missing: MissingEvidence[] = [];
  /** A program that hung or is absent is not tried again. */
  private readonly givenUp = new Map<string, QueryResult>();
  private readonly answers = new Map<string, Promise<QueryResult>>();
  private readonly noted = new Set<QueryResult>();

  constructor(
    readonly context: Context,
    readonly records: Records,
    private readonly mostSeconds = Number.POSITIVE_INFINITY,
  ) {}

  /** No question is put twice. */
  run(query: Query): Promise<QueryResult> {
    const key = [query.program, ...query.args].join(' ');
    return remembered(this.answers, key, () => this.runOnce(query));
  }

  private async runOnce(query: Query): Promise<QueryResult> {
    const known = this.givenUp.get(query.program);
    if (known) return known;
    this.context.progress({ message: `Asking ${query.program}` });
    const result = await this.context.run({
      ...queries.onCluster(query, this.context.options.cluster),
      timeoutSeconds: Math.min(query.timeoutSeconds, this.mostSeconds),
    });
    if (!result.ok && result.why !== 'failed') this.givenUp.set(query.program, result);
    return result;
  }

  /** Adds a query's output to the records. `lacking` says what its failure leaves unknown, if that matters. */
  async ask(query: Query, keepAs: string, lacking?: string): Promise<QueryResult> {
    const result = await this.run(query);
    if (this.noted.has(result)) return result;
    if (result !== this.givenUp.get(query.program)) this.noted.add(result);
    if (result.ok) this.note(result.stdout, keepAs, query.program);
    else if (lacking && !queries.FORGOTTEN.test(result.problem))
      this.missing.push({ what: `${lacking}: ${result.problem.replace(/\.$/, '')}.` });
    return result;
  }

  /** Records text in the form of a command's output. */
  note(text: string, keepAs: string, name = keepAs): void {
    if (!/\n\s*\S|JobId=/.test(text)) return;
    this.records.add(text, name, { isLive: true });
    this.context.keep({ path: keepAs, source: memorySource(name, text) });
  }

  /** Accounting and the controller, for a job or a whole array, in the same few calls. */
  async fetchJob(target: string): Promise<void> {
    const id = target.replace(/_\[.*|\..*/, '');
    // A heterogeneous job's log is known to its first component only.
    const whole = id.replace(/\+.*/, '');
    const [, controller] = await Promise.all([
      this.fields().then((fields) =>
        this.ask(queries.jobsQuery([whole], fields), 'sacct.txt', "The job's steps and their memory use"),
      ),
      this.ask(queries.controllerQuery(whole), 'scontrol.txt', "The controller's record of the job"),
    ]);
    // Accounting keeps the tasks that never started in one row, which it gives only for the whole array.
    if (this.records.jobs.length === 0 && familyOf(id) !== id)
      await this.ask(queries.jobsQuery([familyOf(id)], await this.fields()), 'sacct.txt');
    const { jobs } = this.records;
    const isUnanswered =
      !controller.ok && controller.why !== 'timed-out' && !queries.FORGOTTEN.test(controller.problem);
    if (isUnanswered && (jobs.length === 0 || !jobs.every(hasEnded)))
      await this.ask(queries.queueQuery(id), 'squeue.txt');
  }

  /** The script as it was submitted, where the site stores it; else as it now is on disk. */
  async fetchScript(job: Job, keepAs: string): Promise<BatchScript | undefined> {
    const { context } = this;
    const { stdout } = await this.run(queries.scriptQuery(job.rawId ?? job.family));
    const text = /^-{20,}\n(#![\s\S]*?)(?:^Batch Script for |$(?![\s\S]))/m.exec(stdout)?.[1];
    const script: BatchScript | undefined = text
      ? { name: scriptFileOf(job) ?? 'sacct --batch-script', text }
      : await readScriptFile(job, context, { zoneMinutes: await this.fetchZone() });
    return script && keepScript(script, keepAs, context);
  }

  /** The fields that this Slurm's accounting has. */
  async fields(): Promise<string[]> {
    return queries.accountingFields((await this.run(queries.FIELDS_QUERY)).stdout);
  }

  /** Minutes that a remote cluster's clock is ahead of UTC. */
  async fetchZone(): Promise<number | undefined> {
    if (this.context.options.ssh === undefined) return undefined;
    const now = parseTime((await this.run(queries.CLOCK_QUERY)).stdout);
    return now === undefined ? undefined : zoneOf(now);
  }
}
