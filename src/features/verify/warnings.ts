import type { Analysis } from '../../diagnosis/analysis.js';
import { uniqueBy } from '../../model/collections.js';
import type { Observation } from '../../model/event.js';
import { clip, formatDuration, plural } from '../../model/format.js';
import type { Citation } from '../../model/report.js';
import type { VerificationWarning } from '../../model/verification.js';

const MOST_FALLBACKS = 3;
const MUCH_SLOWER = 1.5;
const LONGEST_MESSAGE = 120;

/** Reasons to think that a run with no fault has only gone round it. */
export function warningsAbout(
  before: Analysis,
  after: Analysis,
  failingStep: number | null,
  hidden: Citation | null,
): VerificationWarning[] {
  return [
    ...fallbacks(before, after),
    ...tolerated(before, after, hidden),
    ...slower(before, after),
    ...fewerRanks(before, after),
    ...skipped(after, failingStep),
  ];
}

function eventsOf({ logs }: Analysis): Observation[] {
  return logs.flatMap(({ events }) => events);
}

/** One that the earlier run also made cannot be why the later one passes. */
function fallbacks(before: Analysis, after: Analysis): VerificationWarning[] {
  const isFallback = ({ handled }: Observation): boolean => handled === 'fallback';
  const known = new Set(
    eventsOf(before)
      .filter(isFallback)
      .map(({ signature }) => signature),
  );
  const fresh = eventsOf(after).filter((event) => isFallback(event) && !known.has(event.signature));
  return uniqueBy(fresh, ({ signature }) => signature)
    .slice(0, MOST_FALLBACKS)
    .map(({ message, citation }) => ({
      kind: 'fallback',
      summary: `It fell back to another path, which the earlier run did not: ${clip(message, LONGEST_MESSAGE)}`,
      evidence: citation,
    }));
}

function tolerated({ fault }: Analysis, after: Analysis, hidden: Citation | null): VerificationWarning[] {
  const again = eventsOf(after).find(
    ({ signature, handled }) => signature === fault?.signature && handled !== 'fallback',
  );
  const evidence = again?.citation ?? hidden;
  const summary = `${again ? 'The old error' : 'The same kind of fault'} still occurs, and the run only carries on after it`;
  return evidence ? [{ kind: 'tolerated', summary, evidence }] : [];
}

function slower(before: Analysis, after: Analysis): VerificationWarning[] {
  const [old, now] = [before.pace.secondsPerStep, after.pace.secondsPerStep];
  if (!old || !now || now < MUCH_SLOWER * old || before.pace.last?.counter !== after.pace.last?.counter) return [];
  const summary = `Each ${after.pace.last?.counter ?? 'step'} takes ${formatDuration(now)}, against ${formatDuration(old)} before: something may have moved to a slower path`;
  return [{ kind: 'slower', summary, evidence: after.pace.last?.citation ?? null }];
}

/** Only a size that a log states counts: a failing run makes more ranks speak than a healthy one does. */
function fewerRanks(before: Analysis, after: Analysis): VerificationWarning[] {
  const sizeOf = ({ logs }: Analysis): number => Number(logs.find(({ about }) => about.worldSize)?.about.worldSize);
  const [old, now] = [sizeOf(before), sizeOf(after)];
  const summary = `It ran on ${plural(now, 'rank')}, against ${old} before, and the fault may need them all`;
  return now < old ? [{ kind: 'fewer-ranks', summary, evidence: null }] : [];
}

function skipped({ report, pace }: Analysis, failingStep: number | null): VerificationWarning[] {
  const [first, second] = report.details.series;
  if (failingStep === null || !first || !second || report.details.seriesCounter !== pace.last?.counter) return [];
  // A log that prints every tenth step may begin ten steps in, and the fault may have come ten after its last line.
  const isBeyond = first.step - failingStep > 2 * (second.step - first.step);
  const summary = `Its log begins at step ${first.step}, so it may have skipped the failing step`;
  return isBeyond ? [{ kind: 'skipped', summary, evidence: null }] : [];
}
