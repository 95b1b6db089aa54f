import type { GoodRun, Setup } from '../model/comparison.js';
import type { LogDigest, Observation, ProgressMark, TimedCitation } from '../model/event.js';
import type { Details, Report } from '../model/report.js';
import type { SweepJob } from '../model/sweep.js';
import type { Submission } from '../model/unit.js';
import type { Speed } from '../training/speed.js';

/** A report, with the findings that a platform needs to sharpen its advice. */
export interface Analysis {
  report: Report & { details: Details };
  /** The event behind `report.cause`; absent when there is no cause, or it is unknown. */
  fault?: Observation;
  /** Set where a workflow manager runs the work. It `goesOn` until it ends, or tells of a failure that it does not ignore. */
  manager?: { goesOn: boolean };
  pace: Pace;
  speed?: Speed;
  logs: LogDigest[];
  /** What a scheduler's records say of the job, or of each of an array's tasks. */
  rows?: SweepJob[];
  /** Set for one batch job, so that a workflow manager can know its own. */
  submission?: Submission;
  /** What the records say of how the run was set up. */
  setup?(): Setup;
  /** The earlier runs of its name that show no fault, newest first. It may ask the platform. */
  goodRuns?(): Promise<GoodRun[]>;
}

/** How the work was getting on. Each field is absent where the logs cannot tell. */
export interface Pace {
  /** The last line of the main work: its `step`, `total` and `counter`. */
  last?: ProgressMark;
  /** From the log's own timestamps, else from the verdict's start and end. */
  secondsPerStep?: number;
  /** How much longer the work needed after `last`. */
  remainingSeconds?: number;
  /** The usual time between lines. */
  cadenceSeconds?: number;
  /** From the last ordinary line to the ending (or to now). */
  silenceSeconds?: number;
  /** The silence is far longer than any before it. */
  stalled: boolean;
  /** How far an evaluation got that followed `last`. */
  evaluation?: ProgressMark;
  lastCheckpoint?: TimedCitation;
  checkpointEverySeconds?: number;
  /** The work done after the last checkpoint. */
  lostSeconds?: number;
}
