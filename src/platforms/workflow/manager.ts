import type { Context } from '../../gather/context.js';
import type { LogDigest, Observation } from '../../model/event.js';
import type { NextStep } from '../../model/report.js';
import type { Submission } from '../../model/unit.js';
import type { Exit } from './attempt.js';
import type { RunReader, TaskFailure, WorkflowRun } from './run.js';

/** What is particular to one workflow manager. All else is shared. */
export interface Manager {
  name: string;
  /** Its word for a task, and for what a task is an instance of. */
  nouns: { task: string; definition: string };
  /** The file or folder that marks a project's top. */
  ownFolder: string;
  /** Its console holds all that its own log does, and more. */
  consoleTellsMore: boolean;
  /** How the shell complains of the script that the manager wraps around every task's own. */
  wrapper?: RegExp;
  reader(): RunReader;
  /** The logs that it keeps in a project, newest first, relative to the project's folder. */
  ownLogs(root: string, context: Context): Promise<string[]>;
  /** Where a failed task's logs may be. */
  findLogs(failure: TaskFailure, run: WorkflowRun, root: string, context: Context): Promise<LogPlaces>;
  /** The failed task whose own folder this is. */
  failureIn?(folder: string, context: Context): Promise<TaskFailure | undefined>;
  /** Whether a log holds any of its output. */
  isMarked(log: LogDigest): boolean;
  /** The task that a batch job ran, if the manager submitted that job. */
  taskOf(job: Submission): Pick<TaskFailure, 'task' | 'sample'> | undefined;
  words: Words;
}

/** The part that is loaded only when a run is found. */
export type LazyManager = Omit<Manager, 'taskOf' | 'isMarked'>;

export interface LogPlaces {
  /** For each log, the paths that it may have now, the likeliest first. */
  logs: string[][];
  /** A folder of the manager's own outside the project, which they may lie in. */
  folder?: string;
  /** The exit status that the task left behind. */
  exit?: Exit;
}

/** A task, and what the scheduler gave it. */
export interface Advisee
  extends Pick<
    TaskFailure,
    'task' | 'logs' | 'workFolder' | 'resources' | 'frame' | 'isLocal' | 'isRefused' | 'jobId' | 'exit'
  > {
  /** Some of what it printed was seen. */
  hasOutput?: boolean;
  limits?: Pick<Submission, 'memoryBytes' | 'timeLimitSeconds'>;
}

export type Step = Pick<NextStep, 'action' | 'command'>;

/** The manager's own way to say each remedy. A step is whole sentences. */
export interface Words {
  /** `rerun with -resume`. */
  resume: string;
  /** The same, after the manager was stopped while tasks were running. */
  resumeStopped: string;
  memory(task: Advisee): Step;
  time(task: Advisee): Step;
  retry(task: Advisee): Step;
  /** What to change, for a fault that comes of how the manager runs a task. */
  mend?(fault: Observation, task: Advisee, usual: NextStep | null): string | undefined;
  /** The same, for an exception that the manager itself died of, with no account of its own. */
  mendCrash?(fault: Observation): string | undefined;
  /** Where the task's command is written, as a phrase. */
  script(task: Advisee): string;
  /** Where the task's programs come from, as a phrase. */
  software(task: Advisee): string;
  /** What sets the options that it is submitted with, as a phrase. */
  submission(task: Advisee): string;
  /** How to run the task alone. */
  reproduce(task: Advisee): Step;
  /** How to get the output of a task whose logs were not found. */
  findOutput(task: Advisee): Step;
  /** What shows that the workflow's script is accepted. */
  dryRun: string;
}
