import type { MetricsFile } from './curve.js';
import type { LogDigest, Observation } from './event.js';
import type { MissingEvidence, Subject } from './report.js';
import type { Outcome } from './vocabulary.js';

/** One piece of work with one fate: a log, a job, an array task, an attempt at a shard. */
export interface Unit {
  subject: Subject;
  logs: LogDigest[];
  metrics?: MetricsFile[];
  verdict?: Verdict;
  missing?: MissingEvidence[];
  /** The logs of a good run of the same work. */
  baseline?: LogDigest[];
}

/** What is known of a unit from outside its logs: a scheduler's records, or a look at its processes. */
export interface Verdict {
  /** As recorded. The engine overrules `succeeded` when a fault was never made good. */
  outcome: Outcome;
  /** Rulings and exits as events: an OUT_OF_MEMORY step starts a failure, a plain exit code follows one. */
  events: Observation[];
  /** The records would show a kill for lack of memory. */
  watchesMemory?: true;
  /** On the clock of `Origin.time`. For a running unit, `endTime` is now. */
  startTime?: number;
  endTime?: number;
}

/** How a batch job was submitted, and what it was given. */
export interface Submission {
  name?: string;
  workDir?: string;
  /** The script's path, the submit command and the log's path: those that the records give. */
  paths: string[];
  memoryBytes?: number;
  timeLimitSeconds?: number;
  /** The scheduler's word on it. */
  verdict?: Verdict;
}
