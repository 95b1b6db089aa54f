import { formatDuration, formatMeasure } from '../../model/format.js';
import type { Details, SeriesPoint } from '../../model/report.js';
import { type Content, html, type Markup } from './markup.js';
import { section } from './page.js';
import { linearScale, logScale, type Scale, spansDecades, timeScale } from './scale.js';

type Mark = NonNullable<SeriesPoint['mark']>;
type Measure = (point: SeriesPoint) => number | null | undefined;

interface Chart {
  name: string;
  measure: Measure;
  marks: readonly Mark[];
  /** Thinner lines beneath the main one. */
  parts?: [name: string, measure: Measure][];
}

const MARK_NAMES: Record<Mark, string> = {
  divergence: 'the turn',
  'first-nan': 'first NaN or inf',
  stall: 'stalled',
  slowdown: 'slowed down',
};
const BOX = { width: 500, height: 206, left: 62, right: 488, top: 38, bottom: 182 };
const FEWEST_POINTS = 3;
const NUMERICAL: readonly Mark[] = ['divergence', 'first-nan'];
const MEASURES: Chart[] = [
  { name: 'Loss', measure: ({ loss }) => loss, marks: NUMERICAL },
  { name: 'Gradient norm', measure: ({ gradientNorm }) => gradientNorm, marks: NUMERICAL },
  { name: 'Reward', measure: ({ reward }) => reward, marks: NUMERICAL },
  { name: 'KL divergence', measure: ({ kl }) => kl, marks: NUMERICAL },
  { name: 'Importance ratio', measure: ({ ratio }) => ratio, marks: NUMERICAL },
];
/** The colours that are neither the main line's nor an alarm's. */
const PART_COLOURS = ['g2', 'g4', 'g3', 'g5', 'g6'];

const valuesOf = (series: readonly SeriesPoint[], measure: Measure): number[] =>
  series.map(measure).filter((value): value is number => Number.isFinite(value));

/** A flat line says nothing, unless it lies at zero or breaks off. */
const isWorthDrawing = (values: readonly number[], hasTurn: boolean): boolean =>
  values.length >= FEWEST_POINTS && (hasTurn || values[0] === 0 || values.some((value) => value !== values[0]));

/** A chart of each series that the run has, with its turns marked. Time comes first when that is what went wrong. */
export function progressCharts({ series, seriesCounter = 'step', lag }: Details): Markup[] {
  const stages = [...new Set(series.flatMap(({ stageSeconds }) => Object.keys(stageSeconds ?? {})))];
  const time: Chart = {
    name: 'Time per step',
    measure: ({ stepSeconds }) => stepSeconds,
    marks: ['slowdown', 'stall'],
    parts: stages.slice(0, PART_COLOURS.length).map((stage) => [stage, ({ stageSeconds }) => stageSeconds?.[stage]]),
  };
  const isMarked = (marks: readonly Mark[]): boolean => series.some(({ mark }) => mark && marks.includes(mark));
  const isAboutTime = lag !== undefined || isMarked(time.marks);
  return (isAboutTime ? [time, ...MEASURES] : [...MEASURES, time])
    .filter(({ measure, marks }) => isWorthDrawing(valuesOf(series, measure), isMarked(marks)))
    .map((chart) => section(chart.name, draw(chart, series, seriesCounter)));
}

function draw({ name, measure, marks, parts }: Chart, series: readonly SeriesPoint[], counter: string): Content {
  const values = valuesOf(series, measure);
  const steps = series.map(({ step }) => step);
  const x = linearScale(steps, BOX.left, BOX.right, false, steps.every(Number.isInteger) ? 1 : 0);
  const isLog = !parts && spansDecades(values);
  const y = parts
    ? timeScale([...values, ...parts.flatMap(([, part]) => valuesOf(series, part))], BOX.bottom, BOX.top)
    : isLog
      ? logScale(values, BOX.bottom, BOX.top)
      : linearScale([0, ...values], BOX.bottom, BOX.top, true);
  const format = parts ? formatDuration : formatMeasure;
  const turns = marks.flatMap((mark) => {
    const step = series.find((point) => point.mark === mark)?.step;
    const shown = Number.isInteger(step) ? step : step?.toFixed(2);
    return step === undefined ? [] : [{ at: x.place(step), note: `${MARK_NAMES[mark]} at ${counter} ${shown}` }];
  });
  const label = [
    `${name}, from ${format(values[0] ?? 0)} to ${format(values.at(-1) ?? 0)}`,
    ...turns.map(({ note }) => note),
  ];
  const legend = parts?.map(([part], index) => html`<span class="swatch ${PART_COLOURS[index]}">${part}</span>`) ?? [];
  return html`<figure><svg class="chart" viewBox="0 0 ${BOX.width} ${BOX.height}" role="img" aria-label="${label.join('; ')}">
    ${turns.map(({ at }) => html`<rect class="after" x="${at}" y="${BOX.top}" width="${(BOX.right - at).toFixed(1)}" height="${BOX.bottom - BOX.top}"/>`)}
    ${y.ticks.map((tick) => gridLine(y.place(tick), format(tick)))}
    ${x.ticks.map((tick) => html`<text x="${x.place(tick)}" y="${BOX.bottom + 18}" text-anchor="${x.place(tick) > BOX.right - 12 && tick >= 1000 ? 'end' : 'middle'}">${formatMeasure(tick)}</text>`)}
    ${parts?.map(([, part], index) => html`<path class="curve thin ${PART_COLOURS[index]}" d="${curve(series, part, x, y)}"/>`)}
    <path class="curve" d="${curve(series, measure, x, y)}"/>
    ${turns.map(({ at, note }, row) => alarm(at, note, row))}</svg>
    <figcaption>By ${counter === 'line' ? 'line of the log' : counter}${isLog && ', on a logarithmic scale'}
    ${legend.length > 0 && [html`<span class="swatch">whole step</span>`, legend]}</figcaption></figure>`;
}

/** The line breaks at a NaN, and where a restart sends the step back. */
function curve(series: readonly SeriesPoint[], measure: Measure, x: Scale, y: Scale): string {
  let last: number | undefined;
  let hasBroken = false;
  return series
    .map((point) => {
      const value = measure(point) ?? Number.NaN;
      hasBroken ||= point.mark === 'first-nan';
      if (!Number.isFinite(value)) {
        if (hasBroken) last = undefined;
        return '';
      }
      const isJoined = last !== undefined && point.step >= last;
      last = point.step;
      return `${isJoined ? 'L' : 'M'}${x.place(point.step)},${y.place(value)}${isJoined ? '' : 'h0'}`;
    })
    .join('');
}

function gridLine(y: number, label: string): Markup {
  return html`<line class="rule" x1="${BOX.left}" x2="${BOX.right}" y1="${y}" y2="${y}"/>
    <text x="${BOX.left - 7}" y="${y + 4}" text-anchor="end">${label}</text>`;
}

/** A later turn's label lies lower, and an earlier one's line leaves a gap for it. */
function alarm(x: number, label: string, row: number): Markup {
  const isLate = x > 0.6 * BOX.width;
  return html`<line class="alarm" x1="${x}" x2="${x}" y1="${3 + 16 * row}" y2="${BOX.bottom}"/>
    <text class="alarm" x="${x + (isLate ? -6 : 6)}" y="${13 + 16 * row}" text-anchor="${isLate ? 'end' : 'start'}">${label}</text>`;
}
