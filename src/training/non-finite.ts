import { LASTING } from '../logs/non-finite.js';
import type { Curve, Point, Quantity } from '../model/curve.js';
import { sortedSet } from '../model/format.js';
import { comparePoints, isBroken } from './curves.js';

/** Where a curve turned NaN or infinite for good. */
export interface Break {
  curve: Curve;
  point: Point;
}

/** The ranks on which a measurement broke first, and the peers on which it was still finite in that very step. */
export interface Source {
  ranks: number[];
  sound: number[];
}

/** The path of a value through a step. The all-reduce lies between the loss and the gradient. */
const UPSTREAM_FIRST: readonly Quantity[] = ['reward', 'logprob', 'ratio', 'kl', 'loss', 'gradient'];

/** The curves that end in NaNs: the earliest first, and within a step the furthest upstream. */
export function breaksIn(curves: readonly Curve[]): Break[] {
  const depth = ({ curve }: Break): number => UPSTREAM_FIRST.indexOf(curve.quantity);
  return curves
    .flatMap((curve) => {
      const at = curve.points.findLastIndex((point) => !isBroken(point)) + 1;
      const lasts = curve.points.length - at >= (curve.quantity === 'loss' ? LASTING.loss : LASTING.other);
      return lasts ? [{ curve, point: curve.points[at] as Point }] : [];
    })
    .filter((each) => depth(each) >= 0)
    .sort((a, b) => (isSameStep(a.point, b.point) ? depth(a) - depth(b) : comparePoints(a.point, b.point)));
}

function isSameStep(a: Point, b: Point): boolean {
  return a.step !== undefined && a.step === b.step;
}

export function sourceOf({ curve, point }: Break, curves: readonly Curve[]): Source | undefined {
  const ranks: number[] = [];
  const sound: number[] = [];
  for (const { name, counter, rank, points } of curves) {
    if (name !== curve.name || counter !== curve.counter || rank === undefined) continue;
    // A counter that starts again with each epoch has been at this step before.
    const at = points.findLastIndex((each) => !isBroken(each));
    const same = points.slice(Math.max(0, at), at + 2).findLast((each) => isSameStep(each, point));
    if (same) (isBroken(same) ? ranks : sound).push(rank);
  }
  return ranks.length > 0 && sound.length > 0 ? { ranks: sortedSet(ranks), sound: sortedSet(sound) } : undefined;
}
