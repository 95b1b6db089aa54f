import { errorMessage } from '../../model/errors.js';
import type { ByteReader } from '../../model/evidence.js';
import type { CueMap } from './cue-map.js';
import { BUFFER_BYTES, OVERREAD_BYTES, type Prefilter } from './prefilter.js';
import { dropNuls, NEWLINE } from './segments.js';
import { type Density, LineSelector, type LineSink } from './selector.js';

export interface ScanOptions {
  cueMap?: CueMap;
  signal?: AbortSignal;
  onBytes?: (bytes: number) => void;
}

export interface ScanResult {
  lines: number;
  bytes: number;
  /** Why the log could not be read to its end. */
  damage?: string;
}

const BREATH_MILLISECONDS = 50;
let lastBreath = Date.now();

/**
 * Feeds a log's chosen lines to `sink`. The buffer is filled to the brim each time, so that the choice does not
 * depend on how the reader splits the bytes.
 */
export class Scan {
  private readonly selector: LineSelector;
  private bytes = 0;
  private filled = 0;
  private damage?: string;

  constructor(
    private prefilter: Prefilter,
    sink: LineSink,
    density: Density,
  ) {
    this.selector = new LineSelector(prefilter, sink, density);
  }

  /** Takes all that a reader has. What does not fill the buffer waits there for more, or for `finish`. */
  async read(reader: ByteReader, { cueMap, signal, onBytes }: ScanOptions): Promise<void> {
    const { buffer } = this.prefilter;
    this.selector.cueMap = cueMap;
    for (;;) {
      const length = await reader.read(buffer.subarray(this.filled, BUFFER_BYTES)).catch((error) => {
        this.damage = errorMessage(error);
        return 0;
      });
      if (Date.now() - lastBreath > BREATH_MILLISECONDS) await breathe(() => onBytes?.(this.bytes + length));
      signal?.throwIfAborted();
      if (length === 0) break;
      this.bytes += length;
      cueMap?.reach(this.bytes);
      const end = this.filled + length;
      this.filled = dropNuls(buffer, this.filled, end);
      // That moves every later cue from its place in the file.
      if (this.filled < end) this.selector.cueMap = undefined;
      if (this.filled === BUFFER_BYTES) this.filled = this.selector.readFull();
    }
    onBytes?.(this.bytes);
  }

  finish(): ScanResult {
    const { prefilter, selector, bytes, filled, damage } = this;
    const endsLine = filled === 0 || prefilter.buffer[filled - 1] === NEWLINE;
    prefilter.buffer.fill(NEWLINE, filled, filled + OVERREAD_BYTES);
    selector.readLast(filled);
    return { lines: selector.line - Number(endsLine), bytes, damage };
  }

  /** A copy of the bytes that wait, so that the prefilter can serve another log until `resume`. */
  pause(): Buffer {
    return Buffer.from(this.prefilter.buffer.subarray(0, this.filled));
  }

  resume(prefilter: Prefilter, waiting: Buffer): void {
    waiting.copy(prefilter.buffer);
    this.prefilter = prefilter;
    this.selector.moveTo(prefilter);
  }
}

/** Local reads never yield, so a signal or a cancellation would otherwise wait for the end. */
async function breathe(report: () => void): Promise<void> {
  report();
  await new Promise(setImmediate);
  lastBreath = Date.now();
}
