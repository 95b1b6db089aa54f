import { median, uniqueBy } from '../model/collections.js';
import type { Curve, Point, Quantity } from '../model/curve.js';
import { comparePoints, isBroken, valuesOf } from './curves.js';

/** A curve that left its own range and never came back. */
export interface Departure {
  curve: Curve;
  /** The last point within the range, and the first beyond it. */
  before: Point;
  turn: Point;
  /** Its level before the turn. */
  usual: number;
  /** The highest finite point after it. */
  peak: Point;
  /** How many times its usual level it ended at; infinite after a NaN. */
  growth: number;
}

export interface Divergence {
  /** Earliest first, one for each name. */
  departures: [Departure, ...Departure[]];
  /** No healthy run does this. Otherwise a change of data or of objective might. */
  isCertain: boolean;
}

/** Growth below these levels is nothing: a KL or a policy's loss starts at zero, and a ratio lies about 1. */
const FLOORS: Partial<Record<Quantity, number>> = { loss: 0.01, gradient: 0.01, kl: 0.1, ratio: 1 };
/** The points before one that make its range. */
const WINDOW = 100;
/** A spike is over within fewer points than this. */
const LASTING = 5;
const DEPARTED = 10;
const EXPLODED = 100;
/** A language model's loss cannot explode: it falls back to that of a guess, two or three times what it had reached. */
const RELAPSE = { factor: 2, settled: 20, lasting: 10 };

const middle = (values: readonly number[]): number => median(values) ?? Number.NaN;

export function findDivergence(curves: readonly Curve[]): Divergence | undefined {
  // A ratio or a gradient means something else in a program that trains nothing.
  if (!curves.some(({ quantity }) => quantity === 'loss' || quantity === 'reward')) return undefined;
  // A policy's loss is no measure of its progress.
  const isSupervised = curves.every(({ quantity }) => quantity !== 'reward');
  const all = curves
    .flatMap((curve) => departureOf(curve, isSupervised) ?? [])
    .sort((a, b) => comparePoints(a.turn, b.turn) || b.turn.value / b.usual - a.turn.value / a.usual);
  const [first, ...others] = uniqueBy(all, ({ curve }) => curve.name);
  if (!first) return undefined;
  const growthOf = (quantity: Quantity): number =>
    Math.max(0, ...[first, ...others].map(({ curve, growth }) => (curve.quantity === quantity ? growth : 0)));
  const [loss, gradient, kl, ratio] = [growthOf('loss'), growthOf('gradient'), growthOf('kl'), growthOf('ratio')];
  const isCertain =
    loss >= EXPLODED || ratio >= DEPARTED || (gradient >= DEPARTED && loss > 0) || Math.min(gradient, kl) >= EXPLODED;
  // Clipping makes a gradient that only grew harmless, and a policy is meant to move away from its reference.
  const isWorthSaying = isCertain || (isSupervised && loss > 0) || Math.max(gradient, kl) >= EXPLODED;
  return isWorthSaying ? { departures: [first, ...others], isCertain } : undefined;
}

function departureOf(curve: Curve, isSupervised: boolean): Departure | undefined {
  const floor = FLOORS[curve.quantity];
  if (floor === undefined) return undefined;
  // A loss scaler skips steps now and then, so only the NaNs at the end count.
  const finite = curve.points.filter((point) => !isBroken(point));
  const broken = curve.points.length - 1 - curve.points.findLastIndex((point) => !isBroken(point));
  const values = valuesOf(finite);
  const mayRelapse = isSupervised && curve.quantity === 'loss' && values.every((value) => value > 0);
  const anchor = anchorIn(values, floor, broken >= 2, mayRelapse);
  if (anchor === undefined) return undefined;
  let at = anchor;
  while (at > 1 && (values[at - 1] as number) > fenceBefore(values, at - 1, floor)) at--;
  const usual = middle(windowBefore(values, at));
  const after = finite.slice(at);
  const [before, turn] = [finite[at - 1] as Point, after[0] as Point];
  const ending = broken >= 2 ? Number.POSITIVE_INFINITY : middle(values.slice(anchor).slice(-LASTING));
  // Where the counter starts again, or there is none, this may be other work with a scale of its own.
  if ((turn.step ?? -1) < (before.step ?? 0) && ending < DEPARTED * turn.value) return undefined;
  const peak = after.reduce((highest, point) => (point.value > highest.value ? point : highest));
  return { curve, before, turn, usual, peak, growth: ending / Math.max(floor, usual) };
}

const windowBefore = (values: readonly number[], at: number): number[] =>
  values.slice(Math.max(0, at - WINDOW), at).map(Math.abs);

/** The top of the range that the points before one keep to. */
function fenceBefore(values: readonly number[], at: number, floor: number): number {
  const window = windowBefore(values, at);
  const level = middle(window);
  return Math.max(1.25 * Math.max(level, floor), level + 4 * middle(window.map((value) => Math.abs(value - level))));
}

/** The first point from which every value lies far above those before it, with no sign of a way back. */
function anchorIn(values: readonly number[], floor: number, endsInNaN: boolean, mayRelapse: boolean) {
  const lowestFrom = [...values];
  for (let at = values.length - 2; at >= 0; at--) lowestFrom[at] = Math.min(...lowestFrom.slice(at, at + 2));
  const [start, ending] = [middle(values.slice(0, LASTING)), middle(values.slice(-LASTING))];
  for (let at = 1; at < values.length; at++) {
    const lowest = lowestFrom[at] as number;
    const left = values.length - at;
    if (lowest <= (values[at - 1] as number) || lowest < RELAPSE.factor * floor) continue;
    const window = windowBefore(values, at).sort((a, b) => a - b);
    const level = Math.max(floor, middle(window));
    if (lowest <= (window[Math.floor(0.9 * window.length)] as number)) continue;
    const isSoaring =
      left >= 3 && values.slice(-2).every((value, index) => value > 2 * (values.at(index - 3) as number));
    const isRecovering = ending - level < (middle(values.slice(at, at + LASTING)) - level) / 2 && ending < 1e4 * level;
    const lasts = endsInNaN || isSoaring || (left >= LASTING && !isRecovering);
    // A first value or two may lie far from where a healthy run settles.
    const needed = at < LASTING ? EXPLODED : DEPARTED;
    if (lasts && lowest >= needed * level) return at;
    const isSettled = at >= RELAPSE.settled && left >= RELAPSE.lasting && level <= 1.25 * start;
    if (mayRelapse && isSettled && lasts && lowest >= RELAPSE.factor * level) return at;
  }
  return undefined;
}
