import type { Analysis } from '../../diagnosis/analysis.js';
import { Context } from '../../gather/context.js';
import type { DiagnoseOptions } from '../../gather/options.js';
import type { Query, QueryResult } from '../../io/programs/query.js';
import type { DigestOptions } from '../../logs/digest.js';
import { most } from '../../model/collections.js';
import type { LogDigest, Observation } from '../../model/event.js';
import type { ByteSource } from '../../model/evidence.js';
import type { Unit } from '../../model/unit.js';
import type { Answers } from './answers.js';
import type { GrowingLogs } from './growing-logs.js';

/** What a watch keeps from one look to the next, so that it reads and asks only for what is new. */
export interface Memory {
  logs: GrowingLogs;
  answers: Answers;
}

/** One piece of work, as the engine judged it. */
export interface Judged {
  unit: Unit;
  analysis: Analysis;
}

/** The context of one of a watch's diagnoses. */
export class Look extends Context {
  override readonly isRereading = true;
  /** Each piece of work that was judged, by its label: the job, or each task of an array. */
  readonly judged = new Map<string, Judged>();

  constructor(
    { options, machine, site, rulebook }: Pick<Context, 'options' | 'machine' | 'site' | 'rulebook'>,
    private readonly memory: Memory,
    /** The silences that the watch has witnessed, by label. */
    private readonly stalls: ReadonlyMap<string, Observation> = new Map(),
  ) {
    super(options, machine, site, rulebook);
  }

  protected override scan(source: ByteSource, options: DigestOptions): Promise<LogDigest> {
    return this.memory.logs.read(source, options);
  }

  /** Not listed among the `commands`, which are then the requests that were really made. */
  override run(query: Query): Promise<QueryResult> {
    return this.memory.answers.to(query, this.machine.run);
  }

  override analyse(unit: Unit): Analysis {
    const { subject, verdict } = unit;
    const stall = verdict?.outcome === 'hung' ? undefined : this.stalls.get(subject.label);
    const analysis = super.analyse(
      stall ? { ...unit, verdict: { ...verdict, outcome: 'hung', events: [...(verdict?.events ?? []), stall] } } : unit,
    );
    this.judged.set(subject.label, { unit, analysis });
    return analysis;
  }

  override fork(options: DiagnoseOptions = this.options): Context {
    return new Look({ ...this, options }, this.memory);
  }

  /** When a unit's logs were last written, where their files tell. */
  lastWritten({ logs, metrics = [] }: Pick<Unit, 'logs' | 'metrics'>): number | undefined {
    const times = [...logs.map(({ file }) => this.logSources.get(file)), ...metrics].map((each) => each?.modified);
    return times.every(Boolean) ? most(times) : undefined;
  }
}
