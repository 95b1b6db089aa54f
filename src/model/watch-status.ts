import type { Subject } from './report.js';

/** How a watched job is getting on. Each optional field is absent where the evidence cannot tell. */
export interface WatchStatus {
  label: string;
  /** `waiting` while there is nothing to read. Logs with no scheduler's record are taken to be `running`. */
  state: 'waiting' | 'pending' | 'running';
  members?: Subject['members'];
  step?: number;
  total?: number;
  /** What `step` counts: `step`, `epoch`, `percent`. */
  counter?: string;
  secondsPerStep?: number;
  /** How much longer the work needs, and how much of its time limit is left. */
  remainingSeconds?: number;
  allowedSeconds?: number;
  /** Since its logs last grew. */
  quietSeconds?: number;
  /** A fault that may yet be survived, or what it waits for. */
  note?: string;
  /** Why there is nothing to read, or why the state may be out of date. */
  problem?: string;
}
