import type { Curve, Point } from '../model/curve.js';
import { meaningOf } from './quantities.js';

const MOST_SAMPLES = 1024;
/** The points kept whole at a curve's end, and before its last NaN. */
const DENSE = 64;
const MOST_NAMES = 4096;

/** Keeps a curve of any length in constant memory. */
export class CurveRecorder {
  private count = 0;
  private stride = 1;
  private samples: Point[] = [];
  private readonly recent: Point[] = [];
  /** The points up to and with the one that last turned non-finite, and the index of the first. */
  private onset = { from: 0, points: [] as Point[] };

  constructor(
    private readonly curve: Omit<Curve, 'points'>,
    private readonly scale: number,
  ) {}

  add(point: Point): void {
    const last = this.recent[(this.count + DENSE - 1) % DENSE];
    point.value *= this.scale;
    // A bar that is redrawn repeats its figures.
    if (last && point.step !== undefined && last.step === point.step && Object.is(last.value, point.value)) return;
    if (this.count % this.stride === 0 && this.samples.push(point) > MOST_SAMPLES) {
      this.samples = this.samples.filter((_, index) => index % 2 === 0);
      this.stride *= 2;
    }
    this.recent[this.count++ % DENSE] = point;
    if (!Number.isFinite(point.value) && Number.isFinite(last?.value)) this.onset = this.latest();
  }

  private latest() {
    const cut = this.count % DENSE;
    return { from: this.count - this.recent.length, points: [...this.recent.slice(cut), ...this.recent.slice(0, cut)] };
  }

  finish(): Curve {
    if (this.stride === 1) return { ...this.curve, points: this.samples };
    const kept = new Map(this.samples.map((point, index) => [index * this.stride, point]));
    for (const { from, points } of [this.onset, this.latest()]) {
      for (const [index, point] of points.entries()) kept.set(from + index, point);
    }
    return { ...this.curve, points: [...kept].sort(([a], [b]) => a - b).map(([, point]) => point) };
  }
}

/** The curves of one file, by name. */
export class CurveBook {
  private readonly recorders = new Map<string, CurveRecorder | null>();

  /** Null for a name that is not worth a curve. */
  recorderOf(file: string, name: string, counter: string, rank: number | undefined): CurveRecorder | null {
    const key = `${name} ${counter} ${rank}`;
    const known = this.recorders.get(key);
    if (known !== undefined || this.recorders.size >= MOST_NAMES) return known ?? null;
    const meaning = meaningOf(name);
    const recorder = meaning
      ? new CurveRecorder(
          { file, name, quantity: meaning.quantity, stage: meaning.stage, rank, counter },
          meaning.scale,
        )
      : null;
    this.recorders.set(key, recorder);
    return recorder;
  }

  finish(): Curve[] {
    return [...this.recorders.values()]
      .flatMap((recorder) => recorder?.finish() ?? [])
      .filter(({ points }) => points.length > 0);
  }
}
