import type { NextStep } from './report.js';
import type { Category, Layer } from './vocabulary.js';

/** Whether a message may start a failure, only follows one, or is noise. */
export type Role = 'start' | 'follow' | 'noise';

/**
 * What a message says about the job's fate.
 * - `verdict`: a scheduler's or the kernel's ruling. It outranks what it triggers, wherever it is printed.
 * - `fatal`: a process or command ended with it.
 * - `error`: fatal if its structure says so or if nothing healthy follows it.
 * - `symptom`: fatal, but the first fault only when nothing deeper explains it (a segfault, a collective time-out).
 * - `omen`: a warning that counts only if the job then dies in a way that it explains (a CFL violation).
 */
export type Force = 'verdict' | 'fatal' | 'error' | 'symptom' | 'omen';

/**
 * - `exact`: one program's own message.
 * - `broad`: text that many programs pass on, such as `strerror`'s. An exact match on the line beats it.
 * - `vague`: everyday words. They only classify a line that structure has shown to be an error.
 */
export type Precision = 'exact' | 'broad' | 'vague';

/** A pattern's named groups. The engine reads `rank`, `localRank`, `ranks`, `host`, `pid`, `path`, `code`, `signal`, `seq`, `op`, `numel` and `group`. */
export type Captures = Readonly<Record<string, string | undefined>>;

/** Text that may use what the pattern captured. It must read well when an optional group is absent. */
export type Wording = string | ((found: Captures) => string);

export interface Advice {
  kind: NextStep['kind'];
  action: Wording;
  command?: string | ((found: Captures) => string | undefined);
  expect: Wording;
  /** Defaults to that of a rerun. */
  cost?: string;
}

/** A RegExp, or a linear-time engine for a site's own patterns. */
export interface Pattern {
  exec(text: string): { index: number; 0: string; groups?: Captures } | null;
}

interface RuleBase {
  /** `family/name`. */
  id: string;
  /**
   * Lower-case ASCII fragments, of which each matching line holds one, starting at a word or a capital.
   * The scanner looks at no other line, so a cue should be rare in healthy output.
   */
  cues: readonly string[];
  /** Tried on a line after its rank tags and timestamps are stripped. */
  pattern: Pattern;
  /** Defaults to `exact`. */
  precision?: Precision;
  /** What the message means, in one short sentence. */
  summary: Wording;
  /** The program that prints it. */
  source: string;
  /** Set where a scheduler speaks, and not the job. A rule of the `scheduler` family needs none. */
  witness?: 'scheduler';
  /** Lines that must resolve to this rule. */
  matches: readonly string[];
  /** Near misses that must not. */
  rejects?: readonly string[];
}

export interface StartRule extends RuleBase {
  role: 'start';
  category: Category;
  /** Defaults to `error`. */
  force?: Force;
  /** Where the fix belongs, when the message settles that. */
  layer?: Layer;
  /** What a match does not prove. */
  caveat: string;
  advice: Advice;
}

/** Shows that something failed, but not what. With a `code` or `signal` capture it reports a process's exit. */
export interface FollowRule extends RuleBase {
  role: 'follow';
  /** The program states its reason just above this line, in words that need not sound like an error. */
  reasonAbove?: boolean;
  /** The evidence to get when the log has nothing better. `files` in the run's folder are read unasked; `*` is any text. */
  fetch?: {
    what: Wording;
    command?: Advice['command'];
    files?: readonly string[];
    /** Any other report of the failure knows better what to get. */
    isLastResort?: true;
  };
}

export interface NoiseRule extends RuleBase {
  role: 'noise';
}

/** Reports no fault, but shows where a run begins or how it ends. */
export interface LandmarkRule extends RuleBase {
  role: 'landmark';
  /**
   * - `opening`: the first line of a run. `end`: the last line of one, such as that of a scheduler's report.
   * - `finish`: a program's own word that it is done. `claim`: everyday words that name the work as finished.
   * - `done`: the same of the job, or of nothing, as a script's last `echo` would have it.
   * - `closing`: the script or the site says that the job is over. `trailer`: timings, which follow any command.
   * - `stage`: something else is said to be done, which may be one stage of many. `help`: a program's usage text.
   *
   * The scanner seeks only openings and ends. The rest matter near an error or the log's end, which are read anyway.
   */
  marks: 'opening' | 'end' | 'finish' | 'claim' | 'done' | 'closing' | 'trailer' | 'help' | 'stage';
  /** The commands that fail below it are not the job's. */
  isSites?: true;
}

export type Rule = StartRule | FollowRule | NoiseRule | LandmarkRule;

/** What a scheduler's ruling is called under any scheduler: `scheduler/time-limit` for `scheduler/time-limit-pbs`. */
export function kindOfRuling(id: string): string {
  return /^scheduler\/(?:\w+-limit|node-lost|cancelled|preempted)/.exec(id)?.[0] ?? id;
}

export function word(wording: Wording, found: Captures): string {
  return typeof wording === 'string' ? wording : wording(found);
}
