import { errorMessage } from '../../model/errors.js';
import type { ByteReader } from '../../model/evidence.js';
import type { CueMap } from './cue-map.js';
import { BUFFER_BYTES, OVERREAD_BYTES, type Prefilter } from './prefilter.js';
import { dropNuls, NEWLINE } from './segments.js';
import { type Density, LineSelector, type LineSink } from './selector.js';

export interface ScanOptions {
  density: Density;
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
export async function scan(
  reader: ByteReader,
  prefilter: Prefilter,
  sink: LineSink,
  { density, cueMap, signal, onBytes }: ScanOptions,
): Promise<ScanResult> {
  const { buffer } = prefilter;
  const selector = new LineSelector(prefilter, sink, density);
  const result: ScanResult = { lines: 0, bytes: 0 };
  let filled = 0;
  for (;;) {
    const length = await reader.read(buffer.subarray(filled, BUFFER_BYTES)).catch((error) => {
      result.damage = errorMessage(error);
      return 0;
    });
    if (Date.now() - lastBreath > BREATH_MILLISECONDS) await breathe(() => onBytes?.(result.bytes + length));
    signal?.throwIfAborted();
    if (length === 0) break;
    result.bytes += length;
    filled = dropNuls(buffer, filled, filled + length);
    if (filled === BUFFER_BYTES) filled = selector.readFull();
  }
  const endsLine = filled === 0 || buffer[filled - 1] === NEWLINE;
  buffer.fill(NEWLINE, filled, filled + OVERREAD_BYTES);
  // A log may have grown since it was mapped, and dropping NULs moves its cues.
  selector.readLast(filled, cueMap?.bytes === filled && result.bytes === filled ? cueMap : undefined);
  onBytes?.(result.bytes);
  result.lines = selector.line - Number(endsLine);
  return result;
}

/** Local reads never yield, so a signal or a cancellation would otherwise wait for the end. */
async function breathe(report: () => void): Promise<void> {
  report();
  await new Promise(setImmediate);
  lastBreath = Date.now();
}
