import type { ByteSource } from '../model/evidence.js';
import { clip } from '../model/format.js';
import { chunksOf } from './bytes.js';
import { openText } from './text.js';

const NEWLINE = 0x0a;
/** Of a line longer than twice this, only the two ends are kept. */
const LINE_END_BYTES = 128 << 10;
const LONGEST_SHOWN = 2000;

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

/**
 * A text source of any size, in constant memory, for whoever cites lines by number. It drops the middle of an overlong
 * line, so whoever copies or parses a file takes `textBlocks`, which loses nothing.
 */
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

/** Some lines of a log by their numbers, as a terminal would have left them. It reads no further than the last. */
export async function readLines(
  source: ByteSource,
  wanted: ReadonlySet<number>,
  signal?: AbortSignal,
): Promise<Map<number, string>> {
  const lines = new Map<number, string>();
  const numbers = [...wanted].sort((a, b) => a - b);
  try {
    for await (const { firstLine, lineCount, bytes, end } of lineBlocks(source, signal)) {
      let texts: string[] | undefined;
      while (numbers[0] !== undefined && numbers[0] < firstLine + lineCount) {
        const number = numbers.shift() as number;
        texts ??= (end?.includes('\r') ? end : bytes).toString().split('\n');
        lines.set(number, clip(lastState((texts[number - firstLine] ?? '').replaceAll('\0', '')), LONGEST_SHOWN));
      }
      if (numbers.length === 0) break;
    }
  } catch {
    // A cut-off archive, or a pipe too long to read twice: the report stands without these lines.
    signal?.throwIfAborted();
  }
  return lines;
}

/** A progress bar redraws one line for hours, and only its last state is shown. */
export function lastState(line: string): string {
  return line.split('\r').findLast((state) => state.trim() !== '') ?? '';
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
