/** The lines of one shape. Past a budget they are counted but not decoded. */
export interface Repeats {
  decoded: number;
  skipped: number;
  /** The number of the last line skipped. */
  lastLine: number;
  /** The sink sets it for a line that only heads a stack. */
  opensRecord?: boolean;
}

/** Enough for every rank of a large run to say the same thing. */
const AMPLE = { perShape: 5000, lines: 150_000 };
/** A longer line costs, and counts, as several. */
const BYTES_OF_A_LINE = 160;
const SCANT_PER_SHAPE = 8;
const MOST_SHAPES = 20_000;

/** Bounds the work and memory that a storm of errors can cost. */
export class RepeatBudget {
  private readonly shapes = new Map<number, Repeats>();
  private readonly overflow: Repeats = { decoded: 0, skipped: 0, lastLine: 0 };
  private decoded = 0;

  /** Once there are too many shapes, a new one is known by the coarser key that `coarseKey` makes. */
  repeatsOf(shape: number, coarseKey: () => number): Repeats {
    const known = this.shapes.get(shape);
    if (known) return known;
    const key = this.shapes.size < MOST_SHAPES ? shape : coarseKey();
    let repeats = this.shapes.get(key);
    if (!repeats && this.shapes.size < 2 * MOST_SHAPES) {
      repeats = { decoded: 0, skipped: 0, lastLine: 0 };
      this.shapes.set(key, repeats);
    }
    return repeats ?? this.overflow;
  }

  /** Whether to decode this line; if not, it is counted. */
  admits(repeats: Repeats, line: number, bytes: number): boolean {
    if (repeats.decoded < (this.isAmple() ? AMPLE.perShape : SCANT_PER_SHAPE)) {
      repeats.decoded++;
      this.decoded += Math.ceil(bytes / BYTES_OF_A_LINE) || 1;
      return true;
    }
    repeats.skipped++;
    repeats.lastLine = line;
    return false;
  }

  isAmple(): boolean {
    return this.decoded < AMPLE.lines;
  }
}
