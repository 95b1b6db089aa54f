import type { Frame, NumberedLine } from '../../model/event.js';
import type { Citation, NextStep } from '../../model/report.js';
import type { Category } from '../../model/vocabulary.js';
import type { Exit } from './attempt.js';

/** One start of a workflow manager, as its log tells it. */
export interface WorkflowRun {
  /** What tells it from the project's other runs, in the manager's own log and on its console alike. */
  key?: string;
  name?: string;
  /** Where it kept its own files, if the log says: `work`, `.snakemake`. The project may have moved since. */
  workFolder?: string;
  /** The lines that are the manager's. */
  firstLine: number;
  lastLine: number;
  /** `stopped` is by a signal from outside. */
  ending: 'finished' | 'failed' | 'stopped' | 'unseen';
  /** It is known to have run no task. */
  isIdle?: boolean;
  /** The line that shows the ending. */
  end?: Citation;
  elapsedSeconds?: number;
  /** It is no workflow, but the manager started again by itself, in a batch job, to run this one task. */
  isTask?: Pick<TaskFailure, 'task' | 'sample' | 'resources'>;
  /** The tasks that are not among `failures`, by status. */
  counts: Record<string, number>;
  /** Each task's last attempt, where that failed. */
  failures: TaskFailure[];
  /** The attempts that failed and were tried again. */
  retries: { count: number; first?: Citation };
  /** The tasks that had started and not ended, by process or rule. */
  unfinished: string[];
  /** What the manager itself refused or fell over, outside any task. */
  error?: ManagerError;
}

export interface TaskFailure {
  /** The process or rule. */
  task: string;
  /** The manager's name for this attempt: a work folder's hash, a job number. */
  id: string;
  /** Its tag or wildcards. */
  sample?: string;
  /** The workflow's error strategy let the run go on without it. */
  isIgnored?: boolean;
  /** The line on which the manager says that it failed. */
  notice: Citation;
  /** Milliseconds on the manager's wall clock, read as if it were UTC. */
  time?: number;
  exit?: Exit;
  /** The manager's own reason, where it has more to say than an exit status. */
  error?: ManagerError;
  /** What its executor said of it. */
  remarks?: Citation[];
  /** What the manager's log quotes of the task's output, one list for each stream. */
  quoted: Citation[][];
  /** The commands that it ran, where the manager quotes them. They are no evidence of an error. */
  script?: readonly string[];
  /** The manager saw it print nothing. */
  isSilent?: boolean;
  /** Other tasks were printing to the same place. */
  sharesOutput?: boolean;
  /** The paths of its logs, as the manager prints them. */
  logs: string[];
  workFolder?: string;
  /** The batch job that it ran as. */
  jobId?: string;
  /** It is known to have run beside the manager, within the limits of the manager's own job. */
  isLocal?: boolean;
  /** The scheduler would not take it, so it never ran. */
  isRefused?: boolean;
  /** What it asked for, in the manager's terms: `mem_mb`, `runtime`. */
  resources?: Record<string, string>;
  /** Where its rule or process is written. */
  frame?: Frame;
}

/** An error in the manager's own words. */
export interface ManagerError {
  /** The most telling first. */
  lines: Citation[];
  /** The first line's message, worded as its language would print it, for the rules to know it by. */
  message: string;
  /** What it is if no rule knows it. */
  category: Category;
  /** The place in the workflow's script or configuration. */
  frame?: Frame;
  /** What it means, where its lines say more than a rule can read from one of them. */
  summary?: string;
  /** What to do, where only the rest of its lines show that. */
  remedy?: Pick<NextStep, 'kind' | 'action' | 'expect'>;
  /** A task's command went well, and left no such output. */
  lacksOutput?: boolean;
}

/** Takes a log's lines in order, and keeps only what its runs' reports need. */
export interface RunReader<Run = WorkflowRun> {
  read(line: NumberedLine): void;
  /** Oldest first. Of all but the last, only the name and the ending need be right. */
  finish(): Run[];
}

export function blankRun(firstLine: number): WorkflowRun {
  return {
    firstLine,
    lastLine: firstLine,
    ending: 'unseen',
    counts: {},
    failures: [],
    retries: { count: 0 },
    unfinished: [],
  };
}

/** A line without the indent that its quoter added. */
export function dedent(line: Citation, indent: string): Citation {
  return line.text.startsWith(indent) ? { ...line, text: line.text.slice(indent.length) } : line;
}
