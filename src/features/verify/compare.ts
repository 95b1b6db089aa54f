import type { Analysis } from '../../diagnosis/analysis.js';
import { FirstfaultError } from '../../model/errors.js';
import type { Cause, Citation, NextStep, Report } from '../../model/report.js';
import type { UntestedGroup, Verification, VerificationWarning, VerifiedRun } from '../../model/verification.js';
import { CATEGORY_LABELS, INTERRUPTIONS } from '../../model/vocabulary.js';
import { type Order, remedyForGoodThenBad, ruleOnOlder } from './order.js';
import { type Reach, reachOf } from './reach.js';
import { isSameFault } from './same-fault.js';
import { ruleOnSpeed } from './speed.js';
import {
  GIVE_THE_JOB,
  MEND_THE_SOURCE,
  RERUN_THE_REST,
  RUN_FURTHER,
  type Ruling,
  WAIT,
  WITHOUT_THE_FALLBACK,
} from './steps.js';
import { describeUntested, untestedGroups, untestedWarning } from './untested.js';
import { warningsAbout } from './warnings.js';

interface Circumstances {
  /** Where the second run says that it stepped over the old kind of fault. */
  hidden: Citation | null;
  order: Order | undefined;
  /** The command that compares the run with no fault to the other. */
  diff: string;
}

/** What became of the first run's fault in the second. */
export function compareRuns(before: Analysis, after: Analysis, { hidden, order, diff }: Circumstances): Verification {
  const old = before.report.cause;
  const runs = { before: describeRun(before), after: describeRun(after) };
  if (!old) {
    const ruling = ruleOnSpeed(before, after);
    if (ruling) return { schemaVersion: 1, ...ruling, ...runs, warnings: [], untested: [] };
    const remedy = after.report.cause ? remedyForGoodThenBad(order, diff) : 'give the failed run first';
    throw new FirstfaultError('usage', `${before.report.subject.label} shows no fault to verify; ${remedy}.`);
  }
  if (order?.older === 'second' && !after.report.cause)
    return { schemaVersion: 1, ...ruleOnOlder(order, diff), ...runs, warnings: [], untested: [] };
  const reach = reachOf(before, after, runs);
  const ruling = after.report.cause ? ruleOnFault(old, after.report.cause, after, reach) : ruleOnPass(after, reach);
  const isPass = ruling.result === 'fixed';
  const warnings = isPass || !after.report.cause ? warningsAbout(before, after, runs.before.step, hidden) : [];
  const untested = untestedGroups(before.report, after);
  const { result, summary, next } = isPass ? qualified(ruling, warnings, before.report, untested) : ruling;
  warnings.push(...untested.map(untestedWarning));
  return { schemaVersion: 1, result, summary, ...runs, warnings, untested, next };
}

/** A pass counts for less if it left members out, or went round the fault. */
function qualified(pass: Ruling, warnings: VerificationWarning[], before: Report, untested: UntestedGroup[]): Ruling {
  const but = (words: string, next: NextStep): Ruling => ({ ...pass, summary: `${pass.summary}, but ${words}`, next });
  const has = (wanted: VerificationWarning['kind']): boolean => warnings.some(({ kind }) => kind === wanted);
  if (untested.length > 0)
    return { ...but(describeUntested(before, untested), RERUN_THE_REST), result: 'inconclusive' };
  if (has('fallback')) return but('only after a fallback', WITHOUT_THE_FALLBACK);
  return has('tolerated') ? but('only by stepping over the fault', MEND_THE_SOURCE) : pass;
}

function describeRun(analysis: Analysis): VerifiedRun {
  const { subject, outcome, cause, concern } = analysis.report;
  return { subject, outcome, cause, concern, step: stepOf(analysis) };
}

/** A run can go on long after it diverged or turned NaN, which is the step that counts. */
function stepOf({ fault, pace }: Analysis): number | null {
  const turn = fault?.lasting ? fault.captures.step : undefined;
  return turn === undefined ? (pace.last?.step ?? null) : Number(turn);
}

function ruleOnFault(old: Cause, cause: Cause, { report }: Analysis, { isPast, words }: Reach): Ruling {
  const { next } = report;
  const label = CATEGORY_LABELS[cause.category];
  const inGroup = report.groups.find((group) => group.category === old.category && group.summary === old.summary);
  if (old.category === 'unknown' || cause.category === 'unknown') {
    return {
      result: 'inconclusive',
      summary: "It failed again, but one run's cause is unknown, so the two cannot be compared",
      next,
    };
  }
  if (isSameFault(old, cause)) {
    return {
      result: 'same-fault',
      summary: `It failed in the same way (${label})${isPast ? `, but later: ${words}` : ''}`,
      next,
    };
  }
  if (inGroup) {
    return {
      result: 'same-fault',
      summary: `The old fault remains in ${inGroup.count} of its parts, beside another (${label})`,
      next: inGroup.next,
    };
  }
  if (report.outcome === 'pending') return notReached(`It has not started (${label})`, next);
  if (INTERRUPTIONS.includes(cause.category) && !isPast) {
    return notReached(`It was ended from outside (${label}) before it could show a fix${words && `: ${words}`}`, next);
  }
  const standing =
    isPast === undefined
      ? ''
      : isPast
        ? ', after it got past the old one'
        : ', before it got past the old one, so the fix is untested';
  return { result: 'new-fault', summary: `It failed in another way (${label})${standing}`, next };
}

function ruleOnPass({ report }: Analysis, { isPast, words }: Reach): Ruling {
  const { outcome } = report;
  const at = words && ` (${words})`;
  if (outcome === 'succeeded') {
    if (isPast === false) return notReached(`It finished short of the failing step${at}`, RUN_FURTHER);
    return { result: 'fixed', summary: `It finished with no fault${at}`, next: null };
  }
  if (isPast) return { result: 'fixed', summary: `It got past the failing step with no fault so far${at}`, next: null };
  if (outcome === 'pending') return notReached('It has not started', WAIT);
  if (isPast === false)
    return notReached(`It has not got past the failing step${at}`, outcome === 'running' ? WAIT : RUN_FURTHER);
  if (outcome === 'running')
    return notReached('It is still running, and its log does not show how far it has got', WAIT);
  return {
    result: 'inconclusive',
    summary: 'It shows no fault, but neither an ending nor steps to compare',
    next: GIVE_THE_JOB,
  };
}

function notReached(summary: string, next: NextStep | null): Ruling {
  return { result: 'not-reached', summary, next };
}
