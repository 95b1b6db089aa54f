import type { Identity } from './evidence.js';
import type { MissingEvidence } from './report.js';
import type { Category, Confidence, Outcome } from './vocabulary.js';

/** The diagnosis of many jobs. Later releases may add fields; they keep these. */
export interface SweepReport {
  schemaVersion: 1;
  /** The folder, or the period and filters that accounting was asked for. */
  source: string;
  totals: SweepTotals;
  /** Failed jobs by category, costliest first. */
  groups: SweepGroup[];
  /** Faults that ended three or more jobs, costliest first. */
  repeats: SweepGroup[];
  /** Nodes where jobs fail more often than chance explains, clearest first. */
  nodes: SuspectNode[];
  missing: MissingEvidence[];
  /** From `merge`: the shards that are absent or repeated. They head `missing` too. */
  shardProblems: string[];
  /** With `redact`: how many names of each kind were replaced. */
  redacted?: Record<string, number>;
  /** Present in the report of one shard. */
  shard?: Shard;
  /** Every job, in the order of their ids. As JSON, only a shard's report has them. */
  jobs: SweepJob[];
}

/** Recent jobs. Later releases may add fields; they keep these. */
export interface JobList extends Pick<SweepReport, 'schemaVersion' | 'source' | 'redacted'> {
  /** Newest first, after those that have not ended. */
  jobs: SweepJob[];
  /** The limit left older jobs out. */
  hasMore: boolean;
}

export interface Hours {
  coreHours: number;
  gpuHours: number;
}

export interface SweepTotals {
  jobs: number;
  failed: number;
  succeeded: number;
  /** Jobs that have not ended, or whose evidence does not tell their fate. */
  undecided: number;
  /** Jobs with a log that could not be found or read, whatever their fate. */
  missingEvidence: number;
  used: Hours;
  lost: Hours;
}

/** Failed jobs that have something in common, and the hours that they held. */
export interface SweepGroup extends Hours {
  category: Category;
  count: number;
  /** Those with the most jobs first. */
  users: string[];
  members: { id: string }[];
  /** The costliest job of the group's costliest fault. */
  example: SweepJob;
}

export interface SuspectNode {
  node: string;
  jobs: number;
  failed: number;
  /** The share of jobs that failed on all other nodes. */
  rateElsewhere: number;
  /** How often chance alone would make some node look this bad. */
  chance: number;
  /** The most common category among its failures. */
  category: Category;
  /** How many users' jobs failed on it. One user's failures may be that user's doing. */
  users: number;
}

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
  /** What was asked for: the folder, or the filters as they were given. */
  scope: string;
  /** Equal for shards that divided the same list of jobs. */
  census: string;
  /** The names in its rows that `merge --redact` replaces, beyond those that have a column. */
  identities: Identity[];
}

/** What `merge` needs of a shard's report. */
export interface SweepPart extends Pick<SweepReport, 'source' | 'jobs'> {
  file: string;
  shard: Shard;
}

/** A job to look at: a child of the swept folder, or a row from accounting with the record to diagnose it by, if it needs that. */
export type SweepTask = PathTask | { id: string; row: SweepJob; record?: unknown };

export interface PathTask {
  id: string;
  path: string;
  /** The job's own files, where `path` is a folder that holds other jobs' too. */
  files?: string[];
  /** What to say where the evidence has no record. */
  known?: Pick<Partial<SweepJob>, 'name' | 'ended'>;
}

/** What came of some tasks. */
export interface Examined {
  jobs: SweepJob[];
  identities: Identity[];
}

/** Which jobs to ask accounting for. With no user, account or partition, they are the caller's own. */
export interface AccountingFilter {
  /** A span before now (`36h`, `7d`, `2w`) or a time on the cluster's clock (`2025-06-01T08:00`). Defaults to `7d`. */
  since?: string;
  /** Likewise. Defaults to now. */
  until?: string;
  /** Each of these three may be a list with commas. */
  user?: string;
  account?: string;
  partition?: string;
  allUsers?: boolean;
}

/** The jobs of a sweep, a page at a time, so that their records never fill the memory. */
export interface SweepPlan {
  source: string;
  scope: string;
  /** The archive that the tasks' paths lie in. Only the thread that mounted it can read them. */
  archive?: string;
  /** The jobs that wait or run, for a period that reaches the present. */
  unended?(): Promise<SweepTask[]>;
  pages: AsyncIterable<SweepPage> | Iterable<SweepPage>;
}

export interface SweepPage {
  tasks: SweepTask[];
  /** How much of the whole has been listed by the end of the page, from 0 to 1. */
  share: number;
}

/** One job, array task or attempt. What its evidence does not tell is null. */
export interface SweepJob {
  /** The job id, or the name in the swept folder. */
  id: string;
  name: string | null;
  user: string | null;
  account: string | null;
  partition: string | null;
  /** As the scheduler recorded it. */
  state: string | null;
  /** On the cluster's clock: `2025-06-01T12:00:00`. */
  ended: string | null;
  /** A host list: `cn[01-02]`. */
  nodes: string | null;
  coreHours: number | null;
  gpuHours: number | null;
  outcome: Outcome;
  category: Category | null;
  confidence: Confidence | null;
  summary: string | null;
  signature: string | null;
  /** Where the first fault arose. */
  host: string | null;
  /** The fault's own line: its file, number and text. */
  file: string | null;
  line: number | null;
  text: string | null;
  next: string | null;
  /** Why a log was not read. */
  missing: string | null;
}

/** A job of which nothing is known. Its fields are in the order of a table's columns. */
export const BLANK_JOB: Readonly<SweepJob> = {
  id: '',
  name: null,
  user: null,
  account: null,
  partition: null,
  state: null,
  ended: null,
  nodes: null,
  coreHours: null,
  gpuHours: null,
  outcome: 'unknown',
  category: null,
  confidence: null,
  summary: null,
  signature: null,
  host: null,
  file: null,
  line: null,
  text: null,
  next: null,
  missing: null,
};

/** Fine enough for one core-second. */
export function roundHours(hours: number): number {
  return Math.round(hours * 1e6) / 1e6;
}

/** An array's id, given one of its tasks'. */
export const familyOf = (id: string): string => id.replace(/_(?:\d+|\[.*)$/, '');

export const MOST_SHARDS = 100_000;
