import { maxBy } from '../model/collections.js';
import type { Curve, Point } from '../model/curve.js';
import type { Observation } from '../model/event.js';
import { formatMeasure, nameRanks } from '../model/format.js';
import { numericalState } from '../model/record-event.js';
import type { Course } from './course.js';
import { citationOf, comparePoints, describePoint } from './curves.js';
import type { Departure } from './divergence.js';
import type { Break } from './non-finite.js';

type Findings = Omit<Course, 'faults'>;

/** The one lasting fault that the curves show. Undefined where they add nothing to what a log says of its own NaN. */
export function faultOf(found: Findings): Observation | undefined {
  const { logs, broken, source, divergence } = found;
  const printed = maxBy(
    logs.flatMap(({ nonFinite }) => (nonFinite?.lasting ? [nonFinite] : [])),
    ({ captures }) => -Number(captures.step ?? 0),
  );
  const departure = divergence?.isCertain ? divergence.departures[0] : undefined;
  if (departure && !(broken && comparePoints(broken.point, departure.turn) < 0)) return diverged(departure, found);
  if (!broken || (printed && !source)) return undefined;

  const { curve, point } = broken;
  const where = source ? ` on ${nameRanks(source.ranks)} alone` : '';
  const origins = source?.ranks.map((rank) => ({ rank })) ?? [];
  return {
    ...stateAt(curve, point, found),
    rank: origins[0]?.rank,
    origins,
    summary: `${describeBreak(broken)}${where}, and the run never recovered.`,
    signature: `${curve.name} is not finite`,
    captures: { metrics: curve.name, step: point.step?.toString() },
  };
}

function diverged(departure: Departure, found: Findings): Observation {
  const { curve, turn, peak } = departure;
  const { broken } = found;
  const later = [peak !== turn && citationOf(curve, peak), broken && citationOf(broken.curve, broken.point)];
  const ending = broken ? `, and ${describeBreak(broken)}` : ', and never came back';
  return {
    ...stateAt(curve, turn, found),
    summary: `The run diverged: ${describeDeparture(departure)}${ending}.`,
    signature: `${curve.name} diverged`,
    captures: { step: turn.step?.toString() },
    related: later.filter((citation) => citation !== false && citation !== undefined).slice(-1),
  };
}

/** `` `loss` left its range at step 15, rising from 0.4 to 780``. Unseen steps lie between two samples. */
export function describeDeparture({ curve, before, turn, usual, peak }: Departure): string {
  const isExact = turn.step === undefined || before.step === undefined || turn.step - before.step === 1;
  const when = isExact
    ? `at ${describePoint(curve, turn)}`
    : `between ${describePoint(curve, before)} and ${describePoint(curve, turn)}`;
  return `\`${curve.name}\` left its range ${when}, rising from ${formatMeasure(usual)} to ${formatMeasure(peak.value)}`;
}

function describeBreak({ curve, point }: Break): string {
  return `\`${curve.name}\` turned ${Number.isNaN(point.value) ? 'NaN' : 'infinite'} at ${describePoint(curve, point)}`;
}

function stateAt(curve: Curve, point: Point, { logs }: Findings): Observation {
  const citation = citationOf(curve, point);
  const log = logs.find(({ file }) => file === curve.file);
  return numericalState({
    citation,
    time: log && point.time,
    outputBefore: log?.nonFinite?.outputBefore ?? log?.output,
    lastLine: curve.points.at(-1)?.citation?.line ?? null,
  });
}
