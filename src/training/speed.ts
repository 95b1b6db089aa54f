import { groupBy, maxBy, median } from '../model/collections.js';
import type { Curve, Point } from '../model/curve.js';
import { leadingCurve, typical } from './curves.js';

export interface Slowdown {
  curve: Curve;
  /** The first of the slow steps. */
  onset: Point;
  before: number;
  after: number;
  /** The slow steps take about equally long, so that any few of them stand for all. */
  isSteady: boolean;
  /** It crept up, so the onset is only where it became plain. */
  isGradual: boolean;
  /** The stage that grew most, if it holds a third of the added time. */
  stage?: { name: string; before: number; after: number };
  /** Every stage that is timed. */
  stages: string[];
}

export interface Straggler {
  curve: Curve;
  seconds: number;
  /** What its peers take. */
  usual: number;
  ranks: { rank: number; seconds: number }[];
}

export interface Speed {
  stepTimes?: Curve;
  slowdown?: Slowdown;
  straggler?: Straggler;
}

/** Steps that compile and warm caches. */
const WARM_UP = 2;
const WINDOW = 5;
const SLOWER = 1.5;
const JITTER_SECONDS = 0.05;
/** A state is steady when its steps lie within this factor of their median. */
const STEADY = 1.3;
/** A slow spell that is a smaller part of the run than this may be a hiccup at which the log happens to end. */
const LEAST_SHARE = 0.02;
/** A rank spends these waiting for the slowest. */
const WAITING = /^(?:backward|bwd|comm|sync|allreduce|train)$/;

/** The steady time of a step at the run's end. */
export function finalStepSeconds({ points }: Curve): number | undefined {
  return points.length >= WARM_UP + WINDOW ? typical(points.slice(-WINDOW)) : undefined;
}

/** The step from which the run stayed slower than it began. */
export function findSlowdown(curve: Curve, curves: readonly Curve[]): Slowdown | undefined {
  const points = curve.points.filter(({ value }) => value > 0).slice(WARM_UP);
  if (points.length < 2 * WINDOW) return undefined;
  const opening = points.slice(0, Math.max(WINDOW, points.length / 10));
  const early = typical(opening);
  const after = typical(points.slice(-WINDOW));
  const limit = Math.max(Math.sqrt(SLOWER) * early, Math.min(2 * early, Math.sqrt(early * after)));
  const isFast = (_: Point, at: number): boolean =>
    (points[at] as Point).value <= limit && typical(points.slice(Math.max(0, at - 2), at + 1)) <= limit;
  const at = points.findLastIndex(isFast) + 1;
  const [fast, slow] = [points.slice(0, at), points.slice(at)];
  const [onset, before] = [slow[0], Math.min(early, typical(fast))];
  if (!onset || slow.length < WINDOW || !(after >= SLOWER * typical(fast) && after - before >= JITTER_SECONDS))
    return undefined;
  const [first = 0, last = 0] = [points[0]?.step, points.at(-1)?.step];
  if (last - (onset.step ?? 0) < LEAST_SHARE * (last - first)) return undefined;

  const timed = curves.filter(
    ({ quantity, rank, file }) => quantity === 'stage-time' && rank === curve.rank && file === curve.file,
  );
  const stages = timed.map(({ stage = '', points: own }) => ({
    name: stage,
    before: typical(own.filter(({ step = 0 }) => step <= (opening.at(-1)?.step ?? 0))),
    after: typical(own.slice(-WINDOW)),
  }));
  const grown = maxBy(stages, (stage) => stage.after - stage.before || 0);
  return {
    curve,
    onset,
    before,
    after,
    isGradual: typical(slow.slice(0, WINDOW)) < (before + after) / 2,
    isSteady: slow.slice(-2 * WINDOW).every(({ value }) => value < STEADY * after && value > after / STEADY),
    stage: grown && grown.after - grown.before >= (after - before) / 3 ? grown : undefined,
    stages: [...new Set(stages.map(({ name }) => name))],
  };
}

/** The rank that is slower than its peers. The all-reduce makes whole steps equal, so it mostly shows in one stage. */
export function findStraggler(curves: readonly Curve[]): Straggler | undefined {
  const recent = ({ points }: Curve): number => typical(points.slice(-4 * WINDOW));
  const whole = leadingCurve(curves, 'step-time');
  const least = Math.max(JITTER_SECONDS, (whole && recent(whole) / 5) || 0);
  const timed = curves.filter(
    ({ quantity, rank, points }) => quantity.endsWith('-time') && rank !== undefined && points.length >= WINDOW,
  );
  const lagging = [...groupBy(timed, ({ name }) => name).values()].flatMap((peers): Straggler[] => {
    const [slowest, ...others] = peers
      .map((curve) => ({ curve, seconds: recent(curve) }))
      .sort((a, b) => b.seconds - a.seconds);
    const usual = median(others.map(({ seconds }) => seconds));
    if (!slowest || usual === undefined) return [];
    // Of two ranks, the one that waits longer is the faster.
    if (others.length < 2 && WAITING.test(slowest.curve.stage ?? '')) return [];
    const isAlone = slowest.seconds >= SLOWER * (others[0]?.seconds ?? 0);
    const ranks = [slowest, ...others].map(({ curve, seconds }) => ({ rank: curve.rank ?? 0, seconds }));
    return isAlone && slowest.seconds - usual >= least ? [{ ...slowest, usual, ranks }] : [];
  });
  return maxBy(lagging, ({ curve, seconds, usual }) => (seconds - usual) * (curve.stage ? 2 : 1));
}
