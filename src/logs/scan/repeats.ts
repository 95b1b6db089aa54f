/** The lines of one shape. Past a budget they are counted but not decoded. */
export interface Repeats {
  decoded: number;
  skipped: number;
  /** The number of the last line skipped. */
  lastLine: number;
  /** The sink sets it for a line that only heads a stack. */
  opensRecord?: boolean;
  /** The sink sets it once such a line has said more than that the work goes on. */
  tells: boolean;
  /** How many in a row were decoded for the same cues, and a hash of those. */
  alarms: number;
  cues: number;
}

/** Enough for every rank of a large run to say the same thing. */
const AMPLE = { perShape: 5000, lines: 150_000 };
/** A longer line costs, and counts, as several. */
const BYTES_OF_A_LINE = 160;
const SCANT_PER_SHAPE = 8;
const MOST_SHAPES = 20_000;
/** A shape is healthy once its cues have been a false alarm this often. */
const FALSE_ALARMS = 64;

const noRepeats = (): Repeats => ({
  decoded: 0,
  skipped: 0,
  lastLine: 0,
  opensRecord: false,
  tells: false,
  alarms: 0,
  cues: 0,
});

/** The sink's last chance to say that the shape `tells`. */
export const isOnTrial = ({ alarms }: Repeats): boolean => alarms === FALSE_ALARMS;

/** Bounds the work and memory that a storm of errors can cost. */
export class RepeatBudget {
  private readonly shapes = new Map<number, Repeats>();
  private readonly overflow: Repeats = { ...noRepeats(), tells: true };
  private decoded = 0;

  /** Once there are too many shapes, a new one is known by the coarser key that `coarseKey` makes. */
  repeatsOf(shape: number, coarseKey: () => number): Repeats {
    const known = this.shapes.get(shape);
    if (known) return known;
    const key = this.shapes.size < MOST_SHAPES ? shape : coarseKey();
    let repeats = this.shapes.get(key);
    if (!repeats && this.shapes.size < 2 * MOST_SHAPES) {
      repeats = { ...noRepeats(), tells: key !== shape };
      this.shapes.set(key, repeats);
    }
    return repeats ?? this.overflow;
  }

  /** Whether to treat a line as if it had no cue. `hashCues` tells which it has. */
  isFalseAlarm(repeats: Repeats, hashCues: () => number): boolean {
    if (repeats.tells) return false;
    const cues = hashCues();
    repeats.alarms = cues === repeats.cues ? repeats.alarms + 1 : 1;
    repeats.cues = cues;
    return repeats.alarms > FALSE_ALARMS;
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
