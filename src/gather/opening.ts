import { lastState, lineBlocks } from '../io/line-blocks.js';
import type { ByteSource } from '../model/evidence.js';

export interface Opening {
  /** The number of the first of `lines`. */
  firstLine: number;
  /** Each as a terminal would have left it. */
  lines: string[];
  /** Whether the log ends with them. */
  isWhole: boolean;
}

/** About `bytes` of a log, from a line on. A log that cannot be read again gives as much as could. */
export async function readOpening(
  source: ByteSource,
  { firstLine = 1, bytes, signal }: { firstLine?: number; bytes: number; signal?: AbortSignal },
): Promise<Opening> {
  const lines: string[] = [];
  let left = bytes;
  try {
    for await (const block of lineBlocks(source, signal)) {
      if (block.firstLine + block.lineCount <= firstLine) continue;
      const texts = block.bytes.toString().split('\n');
      for (const text of texts.slice(Math.max(0, firstLine - block.firstLine))) {
        if (left <= 0) return { firstLine, lines, isWhole: false };
        lines.push(text.includes('\r') ? lastState(text) : text);
        left -= text.length + 1;
      }
    }
    return { firstLine, lines, isWhole: true };
  } catch {
    signal?.throwIfAborted();
    return { firstLine, lines, isWhole: false };
  }
}
