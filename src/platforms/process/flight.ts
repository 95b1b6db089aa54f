import type { Frame } from '../../model/event.js';

/** A collective, a send or a receive, as one rank recorded it. */
export interface Operation {
  /** The process group's name, which is the same on all its ranks. */
  group: string;
  /** Its place among the group's collectives, or among this rank's sends and receives in the group. */
  seq: number;
  /** `nccl:all_reduce`, `nccl:send 0->3`. */
  name: string;
  isPointToPoint: boolean;
  /** Sizes and types of the inputs: `[[4096,5120]] BFloat16`. */
  inputs: string;
  finished: boolean;
  /** Outermost first; only a pickle has them. */
  frames: Frame[];
}

export interface ProcessGroup {
  description?: string;
  /** Global ranks, in the order of their ranks within the group: `[0, 4, 8]`. Text, since every member repeats it. */
  members?: string;
  lastEnqueued?: number;
  lastCompleted?: number;
}

/** One rank's Flight Recorder. */
export interface FlightDump {
  file: string;
  rank: number;
  groups: Map<string, ProcessGroup>;
  /** In the order issued. */
  operations: Operation[];
}
