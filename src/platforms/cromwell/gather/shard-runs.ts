import type { Analysis } from '../../../diagnosis/analysis.js';
import { passedMembers } from '../../../gather/baseline.js';
import { remembered } from '../../../model/collections.js';
import type { LogDigest } from '../../../model/event.js';
import type { MissingEvidence } from '../../../model/report.js';
import type { Submission, Unit } from '../../../model/unit.js';
import type { Driver, Lead, Run } from '../../platform.js';
import { jobsOwnLogs } from '../../workflow/attempt.js';
import { BatchJobs } from '../../workflow/gather/batch-jobs.js';
import {
  type AttemptEvidence,
  describeAttempt,
  isExplained,
  recordsOf,
  verdictOf,
  verdictOfDone,
} from '../diagnosis/attempt.js';
import { lastAttempt, logPlaces, type Shard, shardName, shortName } from '../diagnosis/calls.js';
import { blameUpstream, maySufferFromUpstream, type ShardFailure, sharpen } from '../diagnosis/failure.js';
import { logsOf } from '../diagnosis/inferences.js';
import { Producers } from '../diagnosis/producers.js';
import { callOf, jobIdIn } from '../records/recognise.js';
import type { Call } from '../workflow.js';
import { AttemptReader } from './attempt-reader.js';
import type { OpenWorkflow } from './origin.js';
import { type Depth, readingOrder } from './reading-order.js';

/** How many earlier attempts at a shard have their stderr read. */
const EARLIER_LOGS = 2;
/** How many calls before a failed one have their stderr read, where each costs a request and where it does not. */
const UPSTREAM_LOGS = { remote: 4, local: 64 };

export interface ShardRunsOptions extends OpenWorkflow {
  shards: readonly Shard[];
  /** It is the only workflow asked about, so a request for a shard that passed can be spared. */
  isAlone?: boolean;
  /** Sample each log more thinly, as one among hundreds. */
  brief?: boolean;
}

/** One search back from a failed shard. */
interface Trail {
  seen: Set<string | undefined>;
  most: number;
  culprit?: Shard;
}

/** One workflow's shards as runs for the driver, each with its leads in the order of their cost. */
export class ShardRuns {
  /** The finished calls that were searched for a hidden fault. */
  readonly consulted = new Set<Shard>();
  private readonly reader: AttemptReader;
  private readonly jobs: BatchJobs;
  private producers: Producers | undefined;
  /** Many shards share the calls before them. */
  private readonly finishedLogs = new Map<string | undefined, Promise<LogDigest | undefined>>();
  private readonly baselines = new Map<string | undefined, ReturnType<typeof passedMembers>>();

  constructor(
    private readonly driver: Driver,
    private readonly options: ShardRunsOptions,
  ) {
    this.reader = new AttemptReader(driver.context, options);
    this.jobs = new BatchJobs(options.given ?? [], taskOf, driver);
  }

  async diagnose(shard: Shard, missing: MissingEvidence[] = []): Promise<ShardFailure> {
    const call = lastAttempt(shard);
    const run = this.attempt(shard, call, 'all', missing);
    const isRemote = this.options.origin.isRemote && logPlaces(call).stderr?.startsWith('gs://');
    const trail: Trail = { seen: new Set(), most: UPSTREAM_LOGS[isRemote ? 'remote' : 'local'] };
    const earlier = shard.attempts.slice(0, -1);
    const analysis = await this.driver.diagnose({
      ...run,
      baseline: this.options.isAlone ? () => this.baselineOf(shard.task)() : undefined,
      earlierAttempts: earlier.map((each, at) =>
        this.attempt(shard, each, at < earlier.length - EARLIER_LOGS ? 'records' : 'stderr'),
      ),
      upstream: (own) => (own.fault || run.evidence.exit ? this.upstream(shard, own, trail) : []),
      advise: (decided, { earlierAttempts, upstream }) => {
        const own = { shard, culprit: shard, analysis: run.advise(decided), exitCode: run.evidence.exit?.code };
        if (upstream && trail.culprit) return sharpen(blameUpstream(own, trail.culprit, upstream), []);
        return sharpen(own, earlierAttempts);
      },
    });
    return { shard, culprit: trail.culprit ?? shard, analysis };
  }

  /** An attempt that failed. */
  attempt(shard: Shard, call: Call, depth: Depth, missing: MissingEvidence[] = []) {
    const { rulebook } = this.driver.context;
    const evidence = { ...recordsOf(shard, call, this.options.file), missing, lineOf: this.lineFinder(call) };
    const leadOf = (read: () => Promise<unknown>): Lead => ({
      read: async () => {
        await read();
        return { logs: logsOf(evidence), verdict: verdictOf(evidence, rulebook) };
      },
    });
    const steps = readingOrder(evidence, depth, this.reader, this.options.givenLogs);
    return {
      evidence,
      unit: { subject: subjectOf(shard), logs: [], verdict: verdictOf(evidence, rulebook) },
      leads: [
        ...steps.map(leadOf),
        ...(depth === 'all' ? [{ ...leadOf(() => this.askScheduler(shard, evidence)), always: true }] : []),
      ],
      isSure: (analysis: Analysis) => isExplained(analysis, evidence),
      advise: (analysis: Analysis) => describeAttempt(analysis, evidence, rulebook),
    };
  }

  /** Shards often fail in the same words, so the search starts at the attempt's own message. */
  private lineFinder(call: Call): AttemptEvidence['lineOf'] {
    const { said = [] } = this.options;
    const [first] = call.failures?.[0]?.message?.split('\n') ?? [];
    return (text) => {
      const own = Math.max(
        0,
        said.findIndex((line) => line.text === first),
      );
      return said.find((line, at) => at >= own && line.text.includes(text))?.line ?? null;
    };
  }

  /** A scheduler's ruling explains even an error that the task printed. */
  private async askScheduler({ task = '' }: Shard, evidence: AttemptEvidence): Promise<void> {
    const { call, workflow } = evidence;
    const submitted = await this.reader.note(logPlaces(call).submitted);
    const name = workflow.id?.slice(0, 8) + shortName(task);
    evidence.job = await this.jobs.diagnose({ jobId: jobIdIn(submitted?.text), task: name });
    if (evidence.job) evidence.logs = [...(evidence.logs ?? []), ...jobsOwnLogs(evidence)];
  }

  /** The shards of a scatter that passed show what its task prints when all is well. */
  private baselineOf(task: string | undefined): ReturnType<typeof passedMembers> {
    const passed = () => this.options.shards.filter((shard) => shard.task === task && shard.status === 'Done');
    const unitOf = (shard: Shard) => async () => {
      const read = await this.readFinished(lastAttempt(shard));
      const stdout = read && (await this.reader.log(logPlaces(lastAttempt(shard)).stdout));
      return read && { ...read, subject: subjectOf(shard), logs: [...read.logs, ...(stdout ? [stdout] : [])] };
    };
    return remembered(this.baselines, task, () => passedMembers(passed().map(unitOf), this.driver.context));
  }

  private async readFinished(call: Call): Promise<Pick<Unit, 'logs' | 'verdict'> | undefined> {
    const { stderr } = logPlaces(call);
    const reading = remembered(this.finishedLogs, stderr, () => this.reader.log(stderr));
    const log = await reading;
    return log && { logs: [log], verdict: verdictOfDone(log, call.commandLine) };
  }

  /** A call that Cromwell marked Done. */
  finished(shard: Shard, call: Call): Run {
    const read = () => this.readFinished(call);
    return { unit: { subject: subjectOf(shard), logs: [] }, leads: [{ read, always: true }] };
  }

  /** Follows the inputs back, nearest call first. A fault that is itself the mark of bad input is followed further. */
  private *upstream(shard: Shard, analysis: Analysis, trail: Trail): Generator<Run> {
    if (!maySufferFromUpstream(shard, analysis)) return;
    const evidence = analysis.report.cause?.evidence ?? [];
    this.producers ??= new Producers(this.options.shards);
    const queue = this.producers.of(shard, evidence);
    for (const producer of queue) {
      const call = lastAttempt(producer);
      if (trail.seen.size >= trail.most) return;
      if (trail.seen.has(logPlaces(call).stderr)) continue;
      trail.seen.add(logPlaces(call).stderr);
      this.consulted.add(producer);
      yield {
        ...this.finished(producer, call),
        upstream: (own) => (own.fault ? this.upstream(producer, own, trail) : []),
        advise: (own, { upstream }) => {
          if (own.fault) trail.culprit ??= producer;
          return upstream?.fault ? upstream : own;
        },
      };
      queue.push(...this.producers.of(producer, evidence));
    }
  }
}

/** A job is believed to be a call's only if it names the workflow too. */
function taskOf(job: Submission) {
  const named = callOf(job);
  return named && { task: named.workflow + named.call };
}

function subjectOf(shard: Shard) {
  return { kind: 'workflow', label: shardName(shard) } as const;
}
