import type { Frame } from '../../model/event.js';
import type { Citation } from '../../model/report.js';

export interface StackFrame extends Frame {
  citation: Citation;
  /** The shared object that holds a native frame. */
  library?: string;
}

export interface ThreadStack {
  id: string;
  isMain: boolean;
  /** On a CPU, or ready for one. Absent when the dump does not say. */
  active?: boolean;
  /** Outermost first. */
  frames: StackFrame[];
}

/** Which process something was seen in. */
export interface ProcessName {
  pid?: number;
  host?: string;
  rank?: number;
}

/** One look at the threads of one process. */
export interface StackDump extends ProcessName {
  command?: string;
  threads: ThreadStack[];
}

/** What a debugger shows of a process that a signal ended. */
export interface Crash extends StackDump {
  /** `SIGSEGV`. */
  signal: string;
  citation: Citation;
  faulting?: ThreadStack;
  /** The address that could not be read or written. */
  address?: string;
}

/** One process as `/proc` showed it during a watch. */
export interface ProcessFacts {
  pid: number;
  parent: number;
  rank?: number;
  command: string;
  directory?: string;
  /** The state's letter at each look: `SSR`. */
  states: string;
  /** Where the kernel last had its main thread asleep: `futex_wait`. */
  sleepsIn?: string;
  threads: number;
  residentBytes: number;
  ageSeconds: number;
  /** Used during the watch. */
  cpuSeconds: number;
  ioBytes: number;
  /** How often its main thread woke and slept again between looks. */
  wakeups: number;
  /** It started or ended during the watch. */
  transient: boolean;
}

export interface GpuFacts {
  index: number;
  busyPercent: number | null;
  usedBytes: number;
  totalBytes: number;
}

/** A watch over a process and its workers. It is stored as `processes.json`, and its first key tells its kind. */
export interface Snapshot {
  firstfaultProcesses: 1;
  host: string;
  /** The watch's end, on the clock of `Origin.time`. */
  time: number;
  watchedSeconds: number;
  /** The process that was asked about comes first. */
  processes: ProcessFacts[];
  gpus: GpuFacts[];
  /** Why a process has no stacks, when a Python process has none. */
  stackProblem?: string;
  gpuProblem?: string;
}
