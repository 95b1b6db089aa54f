import { formatBytes, formatCount, formatDuration } from '../../model/format.js';
import type { MemoryUse, SeriesPoint } from '../../model/report.js';
import { type Content, html, type Markup } from './markup.js';
import { bar, section, sideBySide } from './page.js';

const MARK_NAMES = { divergence: 'diverged', 'first-nan': 'first NaN', stall: 'stall', slowdown: 'slowdown' };
const BOX = { width: 500, height: 190, left: 52, right: 488, top: 22, bottom: 164 };
const FEWEST_POINTS = 3;
const NEARLY_FULL = 0.9;

interface Scale {
  ticks: number[];
  place(value: number): number;
}

/** Loss and step time by step, each only where the log has it. */
export function progressCharts(series: readonly SeriesPoint[]): Content {
  return sideBySide(
    section(
      'Loss by step',
      chart(series, 'Loss', ({ loss }) => loss, shortNumber),
    ),
    section(
      'Time per step',
      chart(series, 'Time per step', ({ stepSeconds }) => stepSeconds, formatDuration),
    ),
  );
}

export function memoryBars(memory: readonly MemoryUse[]): Content {
  const rows = memory.map(({ label, peakBytes, limitBytes }) => {
    const share = peakBytes / limitBytes;
    const amount = `${formatBytes(peakBytes)} of ${formatBytes(limitBytes)}`;
    return html`<dt>${label}</dt><dd class="${share >= NEARLY_FULL && 'bad'}">${bar(share, amount)}</dd>
      <dd>${amount} (${Math.round(100 * share)}%)</dd>`;
  });
  return (
    rows.length > 0 &&
    html`<dl class="meters">${rows}</dl><p class="note">Use is sampled, so the true peak may be higher.</p>`
  );
}

function chart(
  series: readonly SeriesPoint[],
  name: string,
  measure: (point: SeriesPoint) => number | null,
  format: (value: number) => string,
): Content {
  const values = series.map(measure).filter((value): value is number => Number.isFinite(value));
  if (values.length < FEWEST_POINTS) return null;
  const x = scale(
    series.map(({ step }) => step),
    BOX.left,
    BOX.right,
    false,
  );
  const y = scale([0, ...values], BOX.bottom, BOX.top, true);
  const marked = series.filter(({ mark }, index) => mark && series.findIndex((each) => each.mark === mark) === index);
  const notes = marked.map(({ mark = 'stall', step }) => `${MARK_NAMES[mark]} at step ${formatCount(step)}`);
  const label = [`${name}, from ${format(values[0] ?? 0)} to ${format(values.at(-1) ?? 0)}`, ...notes].join('; ');
  return html`<svg class="chart" viewBox="0 0 ${BOX.width} ${BOX.height}" role="img" aria-label="${label}">
    ${y.ticks.map((tick) => gridLine(y.place(tick), format(tick)))}
    ${x.ticks.filter(Number.isInteger).map((tick) => html`<text x="${x.place(tick)}" y="${BOX.bottom + 18}" text-anchor="middle">${shortNumber(tick)}</text>`)}
    <path class="curve" d="${curve(series, measure, x, y)}"/>
    ${marked.map(({ step }, index) => alarm(x.place(step), notes[index] ?? '', index))}</svg>`;
}

/** The line breaks at a NaN, and where a restart sends the step back. */
function curve(
  series: readonly SeriesPoint[],
  measure: (point: SeriesPoint) => number | null,
  x: Scale,
  y: Scale,
): string {
  let last: number | undefined;
  return series
    .map((point) => {
      const value = measure(point);
      if (point.mark === 'first-nan' && value === null) last = undefined;
      if (value === null || !Number.isFinite(value)) return '';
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

function alarm(x: number, label: string, row: number): Markup {
  const isLate = x > BOX.width / 2;
  return html`<line class="alarm" x1="${x}" x2="${x}" y1="4" y2="${BOX.bottom}"/>
    <text class="alarm" x="${x + (isLate ? -6 : 6)}" y="${14 + 15 * row}" text-anchor="${isLate ? 'end' : 'start'}">${label}</text>`;
}

/** A linear scale with up to six round ticks. With `widen`, it ends on ticks. */
function scale(values: readonly number[], from: number, to: number, widen: boolean): Scale {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  const rough = (most - least || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const [low, high] = widen ? [Math.floor(least / step) * step, Math.ceil(most / step) * step] : [least, most];
  const first = Math.ceil(low / step - 1e-9);
  const ticks = Array.from(
    { length: Math.floor(high / step + 1e-9) - first + 1 },
    (_, index) => (first + index) * step,
  );
  return { ticks, place: (value) => Number((from + ((value - low) / (high - low || 1)) * (to - from)).toFixed(1)) };
}

function shortNumber(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e7 || (size > 0 && size < 1e-3)) return value.toExponential(1).replace('.0e', 'e');
  return Number.isInteger(value) ? formatCount(value) : String(Number(value.toPrecision(3)));
}
