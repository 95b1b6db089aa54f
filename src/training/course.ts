import { maxBy } from '../model/collections.js';
import type { Curve, MetricsFile } from '../model/curve.js';
import type { LogDigest, Observation } from '../model/event.js';
import { blowUpIn } from './blow-up.js';
import { countsUp, leadingCurve } from './curves.js';
import { type Divergence, findDivergence } from './divergence.js';
import { type Break, breaksIn, type Source, sourceOf } from './non-finite.js';
import { findSlowdown, findStraggler, type Speed } from './speed.js';
import { faultOf } from './states.js';
import { stepTimesOf } from './work.js';

/** How a run's measurements went. */
export interface Course {
  logs: readonly LogDigest[];
  metrics: readonly MetricsFile[];
  curves: Curve[];
  speed: Speed;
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
  const [broken] = breaksIn(curves);
  const divergence = findDivergence(curves);
  const source = broken && !divergence?.isCertain ? sourceOf(broken, curves) : undefined;
  const found = { logs, metrics, curves, speed: speedOf(logs, curves), divergence, broken, source };
  const fault = faultOf(found);
  return { ...found, faults: fault ? [fault] : logs.flatMap((log) => log.nonFinite ?? blowUpIn(log) ?? []) };
}

function speedOf(logs: readonly LogDigest[], curves: readonly Curve[]): Speed {
  const straggler = findStraggler(curves);
  const stated = curves.filter(({ quantity, points }) => quantity === 'step-time' && points.length > 2);
  const counted = stated.filter(({ counter }) => counter !== 'line');
  const leading = leadingCurve(counted.length > 0 ? counted : stated, 'step-time');
  const isAsFull = ({ points }: Curve): boolean => 2 * points.length > (leading?.points.length ?? 0);
  const stepTimes =
    counted.find((curve) => straggler && curve.rank === straggler.curve.rank && isAsFull(curve)) ??
    leading ??
    stepTimesOf(
      logs,
      maxBy(curves.filter(countsUp), ({ points }) => points.length),
    );
  return { stepTimes, straggler, slowdown: stepTimes && findSlowdown(stepTimes, curves) };
}
