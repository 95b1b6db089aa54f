import type { Category } from '../../model/vocabulary.js';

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
