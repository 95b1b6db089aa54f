import { maxBy } from '../model/collections.js';
import type { Curve, Point } from '../model/curve.js';
import type { Details, SeriesPoint } from '../model/report.js';
import type { Course } from './course.js';
import { countsUp, leadingCurve, typical } from './curves.js';

export interface Mark {
  mark: NonNullable<SeriesPoint['mark']>;
  curve: Curve;
  point: Point;
}

const FIELDS = { loss: 'loss', gradient: 'gradientNorm', kl: 'kl', ratio: 'ratio', reward: 'reward' } as const;
const MOST_STAGES = 5;

/** The curves that speak for the run, on one axis: their counter if it only rises, else the log's lines. */
export function seriesOf(course: Course, marks: readonly Mark[]): Pick<Details, 'series' | 'seriesCounter'> {
  const { curves, divergence } = course;
  const { stepTimes } = course.speed;
  const telling = [...marks, ...(divergence?.departures ?? [])].map(({ curve }) => curve);
  const measures = Object.entries(FIELDS).flatMap(([quantity, field]) => {
    const curve =
      telling.find((each) => each.quantity === quantity) ?? leadingCurve(curves, quantity as keyof typeof FIELDS);
    return curve ? [{ curve, field }] : [];
  });
  const drawn = [...measures.map(({ curve }) => curve), ...(stepTimes ? [stepTimes] : [])];
  const main =
    telling[0] ?? maxBy(drawn, ({ points, quantity }) => points.length * (quantity === 'step-time' ? 0.01 : 1));
  if (!main) return { series: [] };
  const counter = countsUp(main) || !main.points[0]?.citation ? main.counter : 'line';
  const rows = new Map<number, SeriesPoint>();
  const rowAt = (curve: Curve, point: Point): SeriesPoint | undefined => {
    const step = counter === 'line' ? point.citation?.line : point.step;
    if (
      step === undefined ||
      step === null ||
      (counter === 'line' ? curve.file !== main.file : curve.counter !== counter)
    )
      return undefined;
    if (!rows.has(step)) rows.set(step, { step, loss: null, stepSeconds: null });
    return rows.get(step);
  };
  const fill = (curve: Curve, set: (row: SeriesPoint, value: number) => void): void => {
    if (counter !== 'line' && curve !== main && !countsUp(curve)) return;
    for (const point of curve.points) {
      const row = rowAt(curve, point);
      if (row && Number.isFinite(point.value)) set(row, point.value);
    }
  };
  for (const { curve, field } of measures) fill(curve, (row, value) => Object.assign(row, { [field]: value }));
  if (stepTimes) fill(stepTimes, (row, stepSeconds) => Object.assign(row, { stepSeconds }));
  const stages = curves.filter(
    ({ stage, rank, file }) => stage && rank === stepTimes?.rank && file === stepTimes?.file,
  );
  for (const curve of stages.sort((a, b) => typical(b.points) - typical(a.points)).slice(0, MOST_STAGES)) {
    fill(curve, (row, value) =>
      Object.assign(row, { stageSeconds: { ...row.stageSeconds, [curve.stage ?? '']: value } }),
    );
  }
  for (const { mark, curve, point } of marks) {
    const row = rowAt(curve, point);
    if (row) row.mark ??= mark;
  }
  return { series: [...rows.values()].sort((a, b) => a.step - b.step), seriesCounter: counter };
}
