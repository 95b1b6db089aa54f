import type { Change, ChangeKind, MissingEvidence, Report } from './report.js';

/** What differs between a good run and a bad one. */
export interface Comparison {
  schemaVersion: 1;
  good: ComparedRun;
  bad: ComparedRun;
  /** How the good run was found, when none was given. */
  chosen?: string;
  /** The most telling first. */
  changes: Change[];
  /** What could not be compared. */
  missing: MissingEvidence[];
  /** Present when redacted: how many names of each kind were replaced. */
  redacted?: Record<string, number>;
}

export type ComparedRun = Pick<Report, 'subject' | 'outcome' | 'cause'>;

/** One thing that a run was given, or says of itself. */
export interface Setting {
  kind: ChangeKind;
  name: string;
  value: string;
  /** A list that is given whole, so that another run with that list and without this entry is known to lack it. */
  list?: string;
}

/** What a platform's records say of how a run was set up. */
export interface Setup {
  settings: Setting[];
  /** By a name that is the same from run to run. */
  scripts: Record<string, string>;
  /** The run's own ids, which differ in every run wherever they appear. */
  ids: string[];
  /** Milliseconds on the platform's clock. */
  startTime?: number;
}

/** An earlier run of the same name in which no fault is known. */
export interface GoodRun {
  label: string;
  targets: string[];
  /** What to give `firstfault diff` to compare the two. Only for a run that is known to have succeeded. */
  toCompare?: string[];
}
