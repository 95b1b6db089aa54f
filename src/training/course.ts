import { maxBy } from '../model/collections.js';
import type { Curve, MetricsFile } from '../model/curve.js';
import type { LogDigest, Observation } from '../model/event.js';
import { countsUp, leadingCurve } from './curves.js';
import { type Divergence, findDivergence } from './divergence.js';
import { type Break, breaksIn, type Source, sourceOf } from './non-finite.js';
import { faultOf } from './states.js';
import { stepTimesOf } from './work.js';

/** How a run's measurements went. */
export interface Course {
  logs: readonly LogDigest[];
  metrics: readonly MetricsFile[];
  curves: Curve[];
  stepTimes?: Curve;
  divergence?: Divergence;
  /** The first curve to turn NaN for good, and the ranks on which it began. */
  broken?: Break;
  source?: Source;
  /** States that no error announces: a divergence, a NaN. Each cites a log, or else a metrics file. */
  faults: Observation[];
}

export function courseOf(logs: readonly LogDigest[], metrics: readonly MetricsFile[] = []): Course {
  const printed = logs.flatMap(({ curves }) => curves);
  // What the run printed is surely its own, and can be quoted, so a file adds only the quantities that it did not print.
  const isPrinted = ({ quantity }: Curve): boolean =>
    printed.some((curve) => curve.quantity === quantity && curve.points.length > 2);
  const curves = [...printed, ...metrics.flatMap((file) => file.curves).filter((curve) => !isPrinted(curve))];
  const stated = leadingCurve(
    curves.filter((curve) => curve.points.length > 2 && (curve.counter !== 'line' || !curves.some(isTimedByStep))),
    'step-time',
  );
  const [broken] = breaksIn(curves);
  const divergence = findDivergence(curves);
  const source = broken && !divergence?.isCertain ? sourceOf(broken, curves) : undefined;
  const stepTimes =
    stated ??
    stepTimesOf(
      logs,
      maxBy(curves.filter(countsUp), ({ points }) => points.length),
    );
  const found = { logs, metrics, curves, stepTimes, divergence, broken, source };
  const fault = faultOf(found);
  return { ...found, faults: fault ? [fault] : logs.flatMap(({ nonFinite }) => nonFinite ?? []) };
}

function isTimedByStep({ quantity, counter }: Curve): boolean {
  return quantity === 'step-time' && counter !== 'line';
}
