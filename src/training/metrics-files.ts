import { least, maxBy, most } from '../model/collections.js';
import type { Curve, MetricsFile } from '../model/curve.js';
import type { LogDigest } from '../model/event.js';
import { withNumbersPadded } from '../model/format.js';
import { FARTHEST_ZONE, isDated } from '../model/time.js';

/** The ranks of one run, and its writers for training and evaluation, do not all start and stop at once. */
const SLACK = 1000;

/** Steps mostly rise. In a table of many runs' results, they do not. */
export function isSeries({ points }: Curve): boolean {
  const steps = points.map(({ step = 0 }) => step);
  const falls = steps.filter((step, index) => step < (steps[index - 1] ?? step)).length;
  return falls <= steps.length / 10 && new Set(steps).size > 1;
}

/** A folder collects the metrics of every run made in it. These are the ones of the latest run that the logs can be of. */
export function metricsOfRun(files: readonly MetricsFile[], logs: readonly LogDigest[]): MetricsFile[] {
  const stamps = logs.flatMap(({ firstTime, lastTime }) => [firstTime, lastTime]).filter(isDated);
  const [began = 0, ended = 0] = [least(stamps), most(stamps)];
  const fitting = files.filter(
    ({ span }) =>
      !span || stamps.length === 0 || (span.to >= began - FARTHEST_ZONE && span.from <= ended + FARTHEST_ZONE),
  );
  const latest = maxBy(
    fitting.flatMap(({ span }) => span ?? []),
    ({ to }) => to,
  );
  const timed = fitting.filter(({ span }) => span && latest && span.to >= latest.from - SLACK);
  // With no clock, the highest number is the latest: Lightning's `version_10`, Hugging Face's `checkpoint-500`.
  const untimed = fitting
    .filter(({ span }) => !span)
    .sort((a, b) => (withNumbersPadded(a.file) < withNumbersPadded(b.file) ? -1 : 1));
  const newest = maxBy(untimed.toReversed(), ({ modified = 0 }) => Math.floor(modified / 60_000));
  const ranks = untimed.filter(
    ({ file, curves }) => curves[0]?.rank !== undefined && withoutRank(file) === withoutRank(newest?.file ?? ''),
  );
  return timed.length > 0 ? timed : ranks.length > 0 ? ranks : newest ? [newest] : [];
}

const withoutRank = (name: string): string => name.replace(/rank[-_]?\d+/gi, '');
