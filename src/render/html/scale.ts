import { least, most } from '../../model/collections.js';

export interface Scale {
  ticks: number[];
  place(value: number): number;
}

const rangeOf = (values: readonly number[]): [number, number] => [least(values) ?? 0, most(values) ?? 0];

/** Up to six round ticks. With `widen`, it ends on ticks. */
export function linearScale(values: readonly number[], from: number, to: number, widen: boolean, finest = 0): Scale {
  const [min, max] = rangeOf(values);
  const rough = Math.max(finest, max / 5 - min / 5 || 0.2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const [low, high] = widen ? [Math.floor(min / step) * step, Math.ceil(max / step) * step] : [min, max];
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.min(8, Math.floor(high / step + 1e-9) - first + 1) || 0;
  const ticks = Array.from({ length: count }, (_, index) => (first + index) * step);
  return { ticks, place: (value) => Number((from + ((value - low) / (high - low || 1)) * (to - from)).toFixed(1)) };
}

/** Whether a linear scale would flatten all but the largest of some values. */
export function spansDecades(values: readonly number[]): boolean {
  const sizes = values.filter((value) => value > 0);
  const [min, max] = rangeOf(sizes);
  return sizes.length > values.length / 2 && max > 300 * min && values.every((value) => -value < max / 300);
}

/** Powers of ten. Zero and less lie on the bottom line. */
export function logScale(values: readonly number[], from: number, to: number): Scale {
  const powers = linearScale(values.filter((value) => value > 0).map(Math.log10), from, to, true, 1);
  return {
    ticks: powers.ticks.map((power) => 10 ** power),
    place: (value) => (value > 0 ? powers.place(Math.log10(value)) : from),
  };
}

/** Ticks at round numbers of seconds, minutes or hours. */
export function timeScale(seconds: readonly number[], from: number, to: number): Scale {
  const unit = [3600, 60, 30].find((each) => seconds.some((value) => value >= 3 * each)) ?? 1;
  const units = linearScale([0, ...seconds.map((value) => value / unit)], from, to, true, unit > 1 ? 1 : 0);
  return { ticks: units.ticks.map((tick) => tick * unit), place: (value) => units.place(value / unit) };
}
