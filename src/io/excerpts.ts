import type { ByteSource } from '../model/evidence.js';
import { clip } from '../model/format.js';
import { chunksOf } from './bytes.js';
import { openText } from './text.js';

const NEWLINE = 10;
const LONGEST_LINE = 2000;
/** A progress bar redraws one line for hours, and only its last state is shown. */
const KEPT_LINE_BYTES = 256 << 10;

/** The text of some lines of a log, by their numbers. It reads no further than the last of them. */
export async function readLines(
  source: ByteSource,
  wanted: ReadonlySet<number>,
  signal?: AbortSignal,
): Promise<Map<number, string>> {
  const lines = new Map<number, string>();
  let number = 1;
  let pending = Buffer.alloc(0);
  try {
    for await (const bytes of chunksOf(await openText(source))) {
      signal?.throwIfAborted();
      const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, start);
        if (wanted.has(number)) pending = extend(pending, chunk.subarray(start, end < 0 ? undefined : end));
        if (end < 0) break;
        if (wanted.has(number)) {
          lines.set(number, shown(pending));
          pending = Buffer.alloc(0);
          if (lines.size === wanted.size) return lines;
        }
        number++;
        start = end + 1;
      }
    }
  } catch {
    // A cut-off archive, or a pipe too long to read twice: the report stands without these lines.
    signal?.throwIfAborted();
  }
  if (pending.length > 0) lines.set(number, shown(pending));
  return lines;
}

function extend(line: Buffer, more: Buffer): Buffer<ArrayBuffer> {
  const joined = Buffer.concat([line, more]);
  if (joined.length <= KEPT_LINE_BYTES) return joined;
  const lastRedraw = joined.lastIndexOf('\r', -2) + 1;
  return joined.subarray(lastRedraw, lastRedraw + KEPT_LINE_BYTES);
}

/** As a terminal would have left it. */
function shown(line: Buffer): string {
  const states = line.toString().replaceAll('\0', '').split('\r');
  return clip(states.findLast((state) => state.trim() !== '') ?? '', LONGEST_LINE);
}
