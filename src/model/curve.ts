import type { Citation } from './report.js';

/** What a measurement is, whatever its program calls it. */
export type Quantity = 'reward' | 'logprob' | 'ratio' | 'kl' | 'loss' | 'gradient' | 'step-time' | 'stage-time';

export interface Point {
  step?: number;
  /** May be NaN or infinite. Times are in seconds. */
  value: number;
  /** On the clock of `Origin.time`. */
  time?: number;
  /** Absent in a file that has no lines. */
  citation?: Citation;
}

/** One measurement of one writer, in the order written. A long one is sampled, except at its end and before a NaN. */
export interface Curve {
  file: string;
  /** The program's own name for it. */
  name: string;
  quantity: Quantity;
  /** For a `stage-time`, the part of the step: `rollout`, `data`. */
  stage?: string;
  rank?: number;
  /** What its steps count. */
  counter: string;
  points: Point[];
}

/** The latest line that announced the start or the end of a stage. */
export interface StageMarker {
  stage: string;
  isOpen: boolean;
  step?: number;
  citation: Citation;
}

/** What a TensorBoard event file, or a table of metrics, holds. */
export interface MetricsFile {
  file: string;
  curves: Curve[];
  /** The times of its first and last records, in milliseconds of UTC. */
  span?: { from: number; to: number };
  modified?: number;
}
