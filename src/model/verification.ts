import type { Cause, Citation, Member, NextStep, Subject } from './report.js';
import type { Category, Outcome } from './vocabulary.js';

/** What became of one run's fault in a later run. Later releases may add fields; they keep these. */
export interface Verification {
  schemaVersion: 1;
  /**
   * - `fixed`: the later run finished, or got past the failing step, with no fault.
   * - `same-fault`, `new-fault`: it failed again.
   * - `not-reached`: it has no fault of its own, but has not got as far as the failing step.
   * - `inconclusive`: the evidence cannot tell, as when only some of the failed members were rerun.
   */
  result: 'fixed' | 'same-fault' | 'new-fault' | 'not-reached' | 'inconclusive';
  summary: string;
  before: VerifiedRun;
  after: VerifiedRun;
  /** Reasons to distrust a pass, such as a fallback to a slower path. */
  warnings: VerificationWarning[];
  /** The earlier run's failed tasks or workflows that are not seen in the later run. */
  untested: UntestedGroup[];
  /** The one thing to do; null when there is nothing to do. */
  next: NextStep | null;
}

export interface VerifiedRun {
  subject: Subject;
  outcome: Outcome;
  /** Its `owner` is the layer in which a fix belongs. */
  cause: Cause | null;
  /** As in its report: `it slowed down at step 15`. */
  concern?: string;
  /** The step at which it failed, else its last; null when the logs count none. */
  step: number | null;
}

export interface VerificationWarning {
  kind: 'fallback' | 'tolerated' | 'slower' | 'fewer-ranks' | 'skipped' | 'untested';
  summary: string;
  evidence: Citation | null;
}

export interface UntestedGroup {
  /** Its number in the earlier run's report, from 1. */
  group: number;
  category: Category;
  members: Member[];
}
