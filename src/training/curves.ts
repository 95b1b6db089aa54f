import { maxBy, median } from '../model/collections.js';
import type { Curve, Point, Quantity } from '../model/curve.js';
import { formatCount } from '../model/format.js';
import type { Citation } from '../model/report.js';

export const valuesOf = (points: readonly Point[]): number[] => points.map(({ value }) => value);

/** The median; NaN of no points, which fails every comparison. */
export const typical = (points: readonly Point[]): number => median(valuesOf(points)) ?? Number.NaN;

export const isBroken = ({ value }: Point): boolean => !Number.isFinite(value);

/** The curve that speaks for a quantity: the fullest, and of equals the plainest name and the lowest rank. */
export function leadingCurve(curves: readonly Curve[], quantity: Quantity): Curve | undefined {
  return maxBy(
    curves.filter((curve) => curve.quantity === quantity),
    ({ points, name, rank = 0 }) => Math.round(Math.log2(points.length)) - name.length / 1e3 - rank / 1e8,
  );
}

/** Whether its steps place its points: a counter that starts again with each epoch does not. */
export function countsUp({ points }: Pick<Curve, 'points'>): boolean {
  const rises = points.every(({ step }, index) => step !== undefined && step >= (points[index - 1]?.step ?? 0));
  return rises && (points.length === 1 || points[0]?.step !== points.at(-1)?.step);
}

/** `step 1,500`, or `line 88` where the steps would not tell the place. */
export function describePoint(curve: Curve, { step, citation }: Point): string {
  const line = citation?.line && `line ${citation.line}`;
  if (step === undefined) return line || 'an unknown step';
  const place = `${curve.counter} ${Number.isInteger(step) ? formatCount(step) : Number(step.toFixed(3))}`;
  return line && !countsUp(curve) ? `${place} (${line})` : place;
}

export function citationOf({ file, name }: Curve, { citation, step, value }: Point): Citation {
  return citation ?? { file, line: null, text: `step ${step}: ${name} = ${Number(value.toPrecision(6))}` };
}

/** Orders two points of one run: by line in one file, else by step. */
export function comparePoints(a: Point, b: Point): number {
  const [first, second] = [a.citation, b.citation];
  const byLine = first && first.file === second?.file ? (first.line ?? 0) - (second.line ?? 0) : undefined;
  return byLine ?? (a.step ?? 0) - (b.step ?? 0);
}
