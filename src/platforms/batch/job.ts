import type { Analysis } from '../../diagnosis/analysis.js';
import type { Observation } from '../../model/event.js';
import { type Category, FACT } from '../../model/vocabulary.js';

export interface MemoryRequest {
  bytes: number;
  per: 'job' | 'node' | 'cpu';
}

/** A scheduler's own decision to end a job. */
export interface Ruling {
  category: Category;
  summary: string;
}

/** What a job, or one step of it, held and used. */
export interface Allocation {
  start?: number;
  end?: number;
  elapsedSeconds?: number;
  nodeCount?: number;
  cpus?: number;
  tasks?: number;
  cpuSeconds?: number;
  /** The largest single task at any sample, in bytes. */
  peakBytes?: number;
  /** The most that one task wrote. */
  writtenBytes?: number;
}

/** A job's resources under any batch scheduler. A field is absent where the records do not give it. */
export interface BatchJob extends Allocation {
  timeLimitSeconds?: number;
  memory?: MemoryRequest;
  gpus?: number;
  /** The parts that were measured on their own. */
  steps?: readonly Allocation[];
}

/** A job's facts that are about its work, rather than about how to submit it again. */
export const JOB_FACTS: readonly string[] = [FACT.memory, FACT.time, FACT.node];

/** The scheduler's ruling on the job that a workflow's task ran as. */
export function rulingsOn(job: Analysis | undefined): Observation[] {
  return job?.fault?.force === 'verdict' && job.fault.witness === 'scheduler' ? [job.fault] : [];
}
