import type { Pace } from '../../diagnosis/analysis.js';
import { isStall, SMALLEST_BLOCK, timeToFillBuffer } from '../../diagnosis/pace.js';
import { sum } from '../../model/collections.js';
import type { Observation } from '../../model/event.js';
import { formatDuration } from '../../model/format.js';
import { recordEvent } from '../../model/record-event.js';
import type { Unit } from '../../model/unit.js';

/** A silence is unusual once it is this many times the longest before it. */
const LONGEST_GAPS = 3;
const FEWEST_GAPS = 2;

/** When one piece of work wrote, by the watch's own clock: that needs no stamps, and sees through a buffer. */
export class Silence {
  private size?: number;
  private firstGrowth?: number;
  private gaps = 0;
  private longestGap = 0;
  private earlierCadence?: number;
  private isUnbuffered = false;

  constructor(private lastGrowth: number) {}

  note({ logs, metrics = [], subject }: Unit, now: number): void {
    const steps = metrics.flatMap(({ curves }) => curves.map(({ points }) => points.at(-1)?.step ?? points.length));
    const size = sum([...logs.map(({ bytes }) => bytes), ...steps]);
    if (this.size === undefined) this.noteFirst(logs, subject.elapsedSeconds, now);
    const before = this.size ?? size;
    this.size = size;
    if (size === before) return;
    if (this.firstGrowth !== undefined) {
      this.gaps++;
      this.longestGap = Math.max(this.longestGap, now - this.lastGrowth);
    }
    this.isUnbuffered ||= Math.abs(size - before) < SMALLEST_BLOCK;
    this.firstGrowth ??= now;
    this.lastGrowth = now;
  }

  /** What the logs show of the time before the watch. */
  private noteFirst(logs: Unit['logs'], elapsedSeconds: number | undefined, now: number): void {
    const marks = sum(logs.map(({ progress }) => progress.length));
    const lines = sum(logs.map((log) => log.lines));
    if (elapsedSeconds !== undefined && marks > FEWEST_GAPS)
      this.earlierCadence = Math.max(1, elapsedSeconds - this.lengthAt(now) / 1000) / lines;
    this.isUnbuffered = logs.some(({ bytes, progress }) => progress.length > 0 && bytes < SMALLEST_BLOCK);
  }

  /** In milliseconds. */
  lengthAt(now: number): number {
    return Math.max(0, now - this.lastGrowth);
  }

  /** Whether it is longer than `least`, and than any that the work has come back from by far. */
  isLongerThan(least: number, now: number): boolean {
    return this.lengthAt(now) >= Math.max(least, LONGEST_GAPS * this.longestGap);
  }

  /** The usual seconds between lines, while the work is in the middle of a count or a routine. */
  cadenceOf({ last, cadenceSeconds }: Pace): number | undefined {
    if (!last || (last.total !== undefined && last.step === last.total)) return undefined;
    const seen = (this.lastGrowth - (this.firstGrowth ?? 0)) / this.gaps / 1000;
    return cadenceSeconds ?? (this.gaps < FEWEST_GAPS ? this.earlierCadence : seen);
  }

  /** The silence as a fault, if it is far beyond the cadence. */
  asStall({ logs }: Unit, pace: Pace, now: number): Observation | undefined {
    const cadence = this.cadenceOf(pace);
    const log = logs.find(({ file }) => file === pace.last?.citation.file);
    const last = log?.lastActivity.at(-1);
    const seconds = this.lengthAt(now) / 1000;
    if (cadence === undefined || !log || !last || !isStall(seconds, cadence, log)) return undefined;
    if (!this.isUnbuffered && seconds < LONGEST_GAPS * timeToFillBuffer(log, cadence)) return undefined;
    const usual = cadence > 0 ? `, after output about every ${formatDuration(cadence)}` : '';
    return recordEvent({
      category: 'hang',
      // A long, quiet phase looks the same.
      force: 'error',
      tentative: true,
      summary: `The run has printed nothing for ${formatDuration(seconds)}${usual}.`,
      signature: 'silent while running',
      citation: last.citation,
    });
  }
}
