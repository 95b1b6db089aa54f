import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { isDefined, uniqueBy } from '../../../model/collections.js';
import type { LogDigest } from '../../../model/event.js';
import type { MissingEvidence } from '../../../model/report.js';
import {
  type AttemptEvidence,
  analyseAttempt,
  hiddenFault,
  isExplained,
  isSettledByRecords,
  recordedExit,
} from '../diagnosis/attempt.js';
import { lastAttempt, logPlaces, messagesAbout, type Shard, shardName } from '../diagnosis/calls.js';
import {
  blameUpstream,
  type EarlierAttempt,
  type Finding,
  maySufferFromUpstream,
  sharpen,
} from '../diagnosis/finding.js';
import { Producers } from '../diagnosis/producers.js';
import { type Call, parseBatchJobId, type Workflow } from '../workflow.js';
import { AttemptReader } from './attempt-reader.js';
import type { Origin } from './origin.js';

/** How many earlier attempts at a shard have their stderr read. */
const EARLIER_LOGS = 2;
/** How many calls before a failed one have their stderr read, where each costs a request and where it does not. */
const UPSTREAM_LOGS = { remote: 4, local: 64 };

const DOCKER_STATUS = [125, 126, 127];
const UNWRITTEN = 'does not exist: it was never written, or has been deleted.';

export interface WalkOptions {
  origin: Origin;
  workflow: Workflow;
  /** The name that citations of the metadata use. */
  file: string;
  shards: readonly Shard[];
  /** Logs that the user gave beside the metadata, for a failure whose own cannot be found. */
  givenLogs?: LogDigest[];
  /** Sample each log more thinly, as one among hundreds. */
  brief: boolean;
}

/** Diagnoses one workflow's failed shards, reading the cheapest evidence first and stopping once it explains them. */
export class Walk {
  /** The finished calls that were searched for a hidden fault. */
  readonly consulted = new Set<Shard>();
  private readonly reader: AttemptReader;
  private producers: Producers | undefined;
  /** Many shards share the calls before them. */
  private readonly hiddenFaults = new Map<string | undefined, Promise<Analysis | undefined>>();

  constructor(
    private readonly context: Context,
    private readonly options: WalkOptions,
  ) {
    this.reader = new AttemptReader(context, options.origin, options.workflow, options.brief);
  }

  async diagnose(shard: Shard, missing: MissingEvidence[]): Promise<Finding> {
    const [analysis, earlier] = await Promise.all([this.lastAttempt(shard, missing), this.earlierAttempts(shard)]);
    const own = { shard, culprit: shard, analysis };
    const upstream = maySufferFromUpstream(shard, analysis) ? await this.upstream(own) : undefined;
    return upstream ? sharpen(upstream, []) : sharpen(own, earlier);
  }

  private recordsOf(shard: Shard, call: Call, missing: MissingEvidence[] = []): AttemptEvidence {
    const { file } = this.options;
    const { calls } = shard.scope.workflow;
    const messages = messagesAbout(shard, call);
    return {
      label: shardName(shard),
      ranNothing: shard.attempts.length === 0 && calls !== undefined && Object.keys(calls).length === 0,
      file,
      messages,
      exit: recordedExit(file, messages, call.returnCode),
      logs: [],
      missing,
    };
  }

  private async lastAttempt(shard: Shard, missing: MissingEvidence[]): Promise<Analysis> {
    const call = lastAttempt(shard);
    const evidence = this.recordsOf(shard, call, missing);
    let analysis = analyseAttempt(evidence, this.context.rulebook);
    if (isSettledByRecords(analysis, evidence)) return analysis;
    for (const read of this.readingOrder(call, evidence)) {
      await read();
      analysis = analyseAttempt(evidence, this.context.rulebook);
      if (isExplained(analysis, evidence)) break;
    }
    // A task that is known to have died early is expected to lack a log.
    const { report, fault } = analysis;
    if (fault && !evidence.exit) report.missing = report.missing.filter(({ what }) => !what.endsWith(UNWRITTEN));
    return analysis;
  }

  /** Each step adds to the evidence. */
  private *readingOrder(call: Call, evidence: AttemptEvidence): Generator<() => Promise<unknown>> {
    const { reader } = this;
    const { logs, missing, messages } = evidence;
    const { stderr, stdout, rc, backend, launch = [] } = logPlaces(call, messages);
    const add = (...read: (LogDigest | undefined)[]): unknown => logs.push(...read.filter(isDefined));
    yield async () => {
      const [errors, output, exit] = await Promise.all([
        reader.log(stderr, missing, `${stderr} ${UNWRITTEN}`),
        reader.log(stdout, []),
        evidence.exit ?? reader.exit(rc),
      ]);
      evidence.exit = exit;
      add(...(errors ? [errors, output] : [output, ...(this.options.givenLogs ?? [])]));
    };
    if (backend) yield async () => add(await reader.log(backend, missing));
    // After a command that ran, these hold only the complaints of Cromwell's own script.
    const mayNotHaveRun = !evidence.exit || evidence.exit.code < 0 || DOCKER_STATUS.includes(evidence.exit.code);
    if (mayNotHaveRun) yield async () => add(...(await Promise.all(launch.map((log) => reader.log(log, [])))));
    const { jobId = '' } = call;
    if (!parseBatchJobId(jobId)) return;
    yield async () => Object.assign(evidence, { batch: await reader.batchJob(jobId, missing) });
    yield async () => add(await reader.batchLogs(jobId, evidence));
  }

  private async earlierAttempts(shard: Shard): Promise<EarlierAttempt[]> {
    const calls = shard.attempts.slice(0, -1);
    const attempts = calls.map(async (call, index) => {
      const evidence = this.recordsOf(shard, call);
      let analysis = analyseAttempt(evidence, this.context.rulebook);
      if (index >= calls.length - EARLIER_LOGS && !isSettledByRecords(analysis, evidence)) {
        const log = await this.reader.log(logPlaces(call, evidence.messages).stderr, []);
        if (log) analysis = analyseAttempt({ ...evidence, logs: [log] }, this.context.rulebook);
      }
      const { cause } = analysis.report;
      return cause && { attempt: call.attempt ?? index + 1, cause };
    });
    return (await Promise.all(attempts)).filter(isDefined);
  }

  /** Follows the inputs back, nearest call first. A fault that is itself the mark of bad input is followed further. */
  private async upstream(own: Finding): Promise<Finding | undefined> {
    const stderrOf = (shard: Shard): string | undefined => logPlaces(lastAttempt(shard)).stderr;
    const isRemote = this.options.origin.isRemote && stderrOf(own.shard)?.startsWith('gs://');
    const evidence = own.analysis.report.cause?.evidence ?? [];
    this.producers ??= new Producers(this.options.shards);
    let queue = this.producers.of(own.shard, evidence);
    let found: Finding | undefined;
    for (let at = 0; at < Math.min(queue.length, UPSTREAM_LOGS[isRemote ? 'remote' : 'local']); at++) {
      const producer = queue[at] as Shard;
      this.consulted.add(producer);
      const hidden = await this.faultIn(producer, stderrOf(producer));
      if (hidden) found = blameUpstream(own, producer, hidden);
      if (hidden && !maySufferFromUpstream(producer, hidden)) break;
      const rest = hidden ? queue.slice(0, at + 1) : queue;
      queue = uniqueBy([...rest, ...this.producers.of(producer, evidence)], stderrOf);
    }
    return found;
  }

  private faultIn(shard: Shard, stderr: string | undefined): Promise<Analysis | undefined> {
    const read = async (): Promise<Analysis | undefined> => {
      const log = await this.reader.log(stderr, []);
      return log && hiddenFault(shardName(shard), log, lastAttempt(shard).commandLine ?? '', this.context.rulebook);
    };
    const fault = this.hiddenFaults.get(stderr) ?? read();
    this.hiddenFaults.set(stderr, fault);
    return fault;
  }
}
