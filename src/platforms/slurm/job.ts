import type { Citation } from '../../model/report.js';
import type { Allocation, BatchJob } from '../batch/job.js';

export interface ExitStatus {
  code: number;
  signal: number;
  /** Before 25.11, sacct's tables take 128 off a code of 128 or more. Its JSON, scontrol and seff do not. */
  isExact: boolean;
}

/** What a job and a step have in common. Times are on the cluster's wall clock, read as if it were UTC. */
export interface JobOrStep extends Allocation {
  /** As sacct prints it: `48213_4`, `48199+1`, `48229.batch`. */
  id: string;
  name?: string;
  /** In full and in capitals, without `by UID`. `UNKNOWN` when the record has none. */
  state: string;
  exit?: ExitStatus;
  /** A uid, or a user's name. */
  cancelledBy?: string;
  /** A host list: `cn[01-02]`. */
  nodes?: string;
  /** The line that gives the state. */
  citation: Citation;
}

export interface Step extends JobOrStep {
  /** `batch`, `extern`, `0`. */
  step: string;
  peakTask?: number;
  /** The step's own share of memory, over all its nodes. */
  allocatedBytes?: number;
}

/** The latest attempt at a job, an array task or a component of a heterogeneous job. */
export interface Job extends JobOrStep, BatchJob {
  /** The id that log messages and `%j` use. */
  rawId?: string;
  /** The id that an array's tasks, or a heterogeneous job's components, share; else the job's own. */
  family: string;
  /** The index in an array. */
  task?: number;
  /** Array tasks that never started share one record. */
  unstartedTasks?: number[];
  user?: string;
  uid?: number;
  account?: string;
  partition?: string;
  qos?: string;
  cluster?: string;
  submit?: number;
  /** Why it waits, or last waited. */
  reason?: string;
  dependency?: string;
  failedNode?: string;
  batchHost?: string;
  restarts?: number;
  workDir?: string;
  /** Paths, which may still hold filename patterns. */
  stdout?: string;
  stderr?: string;
  /** The script's path. */
  command?: string;
  /** The sbatch command, with its quoting lost. */
  submitLine?: string;
  /** The records show a release from 23.02 on, which creates a missing log folder itself. */
  createsLogFolders?: boolean;
  /** The commands whose output describes it. */
  sources: RecordSource[];
  steps: Step[];
  /** The attempts before it, oldest first. */
  earlier: Job[];
}

export type RecordSource = 'sacct' | 'scontrol' | 'squeue' | 'seff';

/** Why some nodes are out of service. */
export interface NodeNote {
  nodes: string;
  reason: string;
  since?: number;
  citation: Citation;
}

export interface Partition {
  name: string;
  maxSeconds?: number;
  /** Of its largest node. */
  memoryBytes?: number;
}

/** What a job wanted of a path. `create` makes missing folders too; `any` is for a message that does not say. */
export interface PathNeed {
  path: string;
  need: 'exist' | 'write' | 'create' | 'any';
}

/** What a look at a path found. */
export interface PathLook {
  path: string;
  finding: 'missing' | 'not-a-folder' | 'no-entry' | 'no-read' | 'no-write' | 'no-execute' | 'usable';
  /** The component that the finding is about. */
  part: string;
  /** Its owner and mode, or a similar name beside it. */
  note?: string;
}

/** A log of a job's that is not Slurm's own. */
export interface OwnLog {
  name: string;
  /** Only its time ties it to the job. */
  isGuess: boolean;
}

/** What is known of the cluster around a job. */
export interface Surroundings {
  /** Every job in the records. */
  jobs: Job[];
  nodeNotes: NodeNote[];
  partitions: Partition[];
  paths: PathLook[];
  /** Names by uid. */
  users: Map<string, string>;
  /** By job id, how long a running job's logs had gone unwritten. */
  quietSeconds: Map<string, number>;
  /** By job id, the logs that were followed. */
  ownLogs: Map<string, OwnLog[]>;
}

export interface BatchScript {
  /** Its path, or where it came from. */
  name: string;
  text: string;
  /** The file was changed after the job was submitted, so the job may have run other lines. */
  isEdited?: boolean;
}

const WAITING = /^(PENDING|REQUEUE|RESV_DEL_HOLD|SPECIAL_EXIT|EXPEDITING)/;
const ACTIVE = /^(RUNNING|SUSPENDED|COMPLETING|CONFIGURING|RESIZING|SIGNALING|STAGE_OUT|STOPPED)$/;

export const isWaiting = ({ state }: JobOrStep): boolean => WAITING.test(state);
export const isActive = ({ state }: JobOrStep): boolean => ACTIVE.test(state);
export const hasEnded = (run: JobOrStep): boolean => !isWaiting(run) && !isActive(run) && run.state !== 'UNKNOWN';
