import type { Analysis } from '../diagnosis/analysis.js';
import type { LogLead } from '../diagnosis/pointers.js';
import type { Context } from '../gather/context.js';
import type { Bounds } from '../gather/follow.js';
import type { DiagnoseOptions } from '../gather/options.js';
import type { ByteSource, EvidenceFile } from '../model/evidence.js';
import type { Period } from '../model/period.js';
import type { Rule } from '../model/rule.js';
import type { AccountingFilter, SweepPage, SweepTask } from '../model/sweep.js';
import type { Unit } from '../model/unit.js';

/**
 * Something that runs work and keeps records of it: a scheduler, a workflow manager, the operating system.
 * Every diagnosis loads this object, so it holds only rules and cheap, pure tests. The rest is behind `load`.
 */
export interface Platform {
  rules?: readonly Rule[];
  /** Whether a target that names no file is the platform's: a job id, a link. */
  claimsId?(target: string, options: DiagnoseOptions): boolean;
  /** Whether a folder target is laid out by the platform. Such a folder is not walked. */
  claimsFolder?(folder: { path: string; names: readonly string[] }): boolean;
  /** Whether a plain-looking log is the platform's, by its first and last few kilobytes. */
  claimsLog?(log: { name: string; head: string; tail: string }): boolean;
  /** Any other reason to be asked: an option, a kind of file, no target at all. */
  claims?(request: Request, options: DiagnoseOptions): boolean;
  /** Whether a finished diagnosis shows the platform at work inside it: a workflow manager in a job's log. */
  isInside?(analysis: Analysis): boolean;
  load(): Promise<Investigator>;
  /** For a platform that can list past jobs. */
  loadAccounting?(): Promise<Accounting<unknown>>;
}

export interface Investigator {
  /** Answers a request that the platform claimed, as a rule with `driver.diagnose`. Undefined passes it on. */
  investigate(request: Request, driver: Driver): Promise<Analysis | undefined>;
  /** Tells a diagnosis that it `isInside` in its own terms. Undefined leaves that as it is. */
  reconsider?(analysis: Analysis, files: readonly EvidenceFile[], driver: Driver): Promise<Analysis | undefined>;
  /** The run of a batch job, for a scheduler that knows it. */
  openJob?(job: JobLead, driver: Driver): Promise<Run | undefined>;
  /** One log that lies elsewhere, by a name that the platform claimed with `claimsId`. */
  openLog?(name: string, context: Context): Promise<ByteSource | undefined>;
}

/** Where `sweep` and `list` get their jobs. A `Record` is plain data: it crosses threads, and is saved in plans. */
export interface Accounting<Record> {
  /** On the cluster's clock. */
  now(context: Context): Promise<number>;
  /** The jobs that ended in a period, newest first. */
  jobs(asked: { period: Period; now: number; filter: AccountingFilter }, context: Context): AsyncIterable<SweepPage>;
  /** The jobs that wait or run now. */
  unended(asked: { now: number; filter: AccountingFilter }, context: Context): Promise<SweepTask[]>;
  /** Diagnoses one job after another, and runs no command. `unread` says why a log was not read. */
  examiner(shared: Context): {
    examine(record: Record, driver: Driver): Promise<{ analysis: Analysis; unread?: string }>;
  };
}

/** What the user gave, as one platform sees it. */
export interface Request {
  /** As typed. */
  targets: readonly string[];
  /** The targets that it claimed with `claimsId`. */
  ids: readonly string[];
  /** The folders that it claimed. Their files are not among `files`. */
  folders: readonly string[];
  /** All other files, with their kinds. */
  files: readonly EvidenceFile[];
  /** Those of `files` that it claimed with `claimsLog`. */
  logs: readonly EvidenceFile[];
}

/** One piece of work, what is known of it so far, and where more may be found. Runs form a tree. */
export interface Run extends Pick<Analysis, 'setup' | 'goodRuns'> {
  unit: Unit;
  /** Where the paths in its leads and logs may point. Without bounds, no path is followed. */
  bounds?: Bounds;
  /** Cheapest first. A generator can choose each by the latest decision. */
  leads?: Iterable<Lead> | ((latest: () => Analysis) => Iterable<Lead>);
  /** Whether the search can stop. By default, a known cause that is `likely` or better. */
  isSure?(analysis: Analysis): boolean;
  /** The logs of a like run that passed. They are asked for only if the run failed and its cause is not `likely`. */
  baseline?(): Promise<Unit['baseline']>;
  /** Its failed tasks, shards or subworkflows. */
  children?: readonly Run[];
  earlierAttempts?: readonly Run[];
  /** The runs that fed it or held it back, nearest first. They are tried until one has a cause. */
  upstream?(analysis: Analysis): Iterable<Run>;
  /** Puts the decision into the platform's own numbers and words, and may ask what only that needs. */
  advise?(analysis: Analysis, family: Family): Analysis | Promise<Analysis>;
}

/** The diagnoses of a run's relatives, in the order given. */
export interface Family {
  children: Analysis[];
  earlierAttempts: Analysis[];
  upstream?: Analysis;
}

/** More evidence of the same work. One that is `always` is followed even when the decision is sure. */
export type Lead = (LogLead | OwnLead) & { always?: boolean };

/** A batch job that some other work led to, such as the one that a workflow's task ran as. */
export interface JobLead {
  id: string;
  /** Saved records and logs to look in, before anything is asked. */
  files?: readonly EvidenceFile[];
}

/** Evidence that the platform fetches itself. Logs and missing evidence are added, and a verdict replaces the last. */
export interface OwnLead {
  read(): Promise<Partial<Unit> | undefined>;
}

/** What a platform is given to work with. */
export interface Driver {
  context: Context;
  /** Follows the run's leads until the decision is sure, diagnoses its relatives, and lets it advise. */
  diagnose(run: Run): Promise<Analysis>;
  /** Has some files diagnosed by the platforms that come after this one, or else as plain logs. */
  passOn(files: readonly EvidenceFile[]): Promise<Analysis>;
  /** One with a fresh record of what it reads, for a run that may turn out to be somebody else's. */
  fork(): Driver;
  /** A batch job's run, if the platform that keeps accounts knows it. */
  openJob(job: JobLead): Promise<Run | undefined>;
}
