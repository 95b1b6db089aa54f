import type { ByteSource } from '../model/evidence.js';
import { chunksOf } from './bytes.js';
import { openText } from './text.js';

const NEWLINE = 0x0a;
/** Of a line longer than twice this, only the two ends are kept. */
const LINE_END_BYTES = 128 << 10;

/** Whole lines, still undecoded so that skipping them is cheap. */
export interface LineBlock {
  /** Counted as `grep -n` does. */
  firstLine: number;
  lineCount: number;
  /** With no final newline. */
  bytes: Buffer;
  /** Set when the block is one overlong line: `bytes` is then its start, and this is its end. */
  end?: Buffer;
}

/** A text source of any size, in constant memory. */
export async function* lineBlocks(source: ByteSource, signal?: AbortSignal): AsyncGenerator<LineBlock> {
  let firstLine = 1;
  let open: Pick<LineBlock, 'bytes' | 'end'> = { bytes: Buffer.alloc(0) };
  for await (const bytes of chunksOf(await openText(source))) {
    // Local reads are synchronous, so a cancellation needs this turn of the event loop to arrive.
    await new Promise(setImmediate);
    signal?.throwIfAborted();
    const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const first = chunk.indexOf(NEWLINE);
    open = extend(open, first < 0 ? chunk : chunk.subarray(0, first));
    if (first < 0) continue;
    const last = chunk.lastIndexOf(NEWLINE);
    if (open.end) yield { firstLine: firstLine++, lineCount: 1, ...open };
    if (!open.end || last > first) {
      const lines = open.end
        ? chunk.subarray(first + 1, last)
        : Buffer.concat([open.bytes, chunk.subarray(first, last)]);
      const lineCount = countNewlines(lines) + 1;
      yield { firstLine, lineCount, bytes: lines };
      firstLine += lineCount;
    }
    open = { bytes: chunk.subarray(last + 1) };
  }
  if (open.bytes.length > 0) yield { firstLine, lineCount: 1, ...open };
}

function extend({ bytes, end }: Pick<LineBlock, 'bytes' | 'end'>, more: Buffer): Pick<LineBlock, 'bytes' | 'end'> {
  const joined = Buffer.concat([end ?? bytes, more]);
  if (!end && joined.length <= 2 * LINE_END_BYTES) return { bytes: joined };
  return { bytes: end ? bytes : joined.subarray(0, LINE_END_BYTES), end: joined.subarray(-LINE_END_BYTES) };
}

function countNewlines(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) count++;
  return count;
}
