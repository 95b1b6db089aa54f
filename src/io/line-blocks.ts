// The one reader of lines: a source of any size, in constant memory.
import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ByteSource } from '../model/evidence.js';
import { chunksOf } from './bytes.js';
import { openText } from './text.js';

const NEWLINE = 0x0a;
const LINE_END_BYTES = 128 << 10;
const GAP = Buffer.from(' [… the middle of this line is not read …] ');
/** Where a line may be split, the best place first: between two JSON values if it has any. */
const BREAKS = ['\r', '",', ' '];

interface Blocking {
  blockBytes: number;
  longestLine: number;
  /** Makes room in a longer line: gives what to hand on now, and what to hold. */
  relieve(line: Buffer): [Buffer, Buffer];
}

const parted = (bytes: Buffer, at: number): [Buffer, Buffer] => [bytes.subarray(0, at), bytes.subarray(at)];

const SPLITTING: Blocking = {
  blockBytes: 1 << 20,
  longestLine: 8 << 20,
  relieve(line) {
    const found = BREAKS.find((each) => line.includes(each));
    return parted(line, found ? line.lastIndexOf(found) + found.length : line.length);
  },
};

const SHORTENING: Blocking = {
  blockBytes: LINE_END_BYTES,
  longestLine: 2 * LINE_END_BYTES + GAP.length,
  relieve: (line) => parted(Buffer.concat([line.subarray(0, LINE_END_BYTES), GAP, line.subarray(-LINE_END_BYTES)]), 0),
};

/** Whole lines, still undecoded so that skipping them is cheap. */
export interface LineBlock {
  /** Counted as `grep -n` does. */
  firstLine: number;
  lineCount: number;
  /** With no final newline. */
  bytes: Buffer;
}

/** For whoever cites lines by number. Of an overlong line, it keeps the two ends. */
export function lineBlocks(source: ByteSource, signal?: AbortSignal): AsyncGenerator<LineBlock> {
  return numbered(blocksOf(source, SHORTENING, signal));
}

/** For a search. An overlong line comes in pieces, which all have its number. */
export function searchedBlocks(source: ByteSource, signal?: AbortSignal): AsyncGenerator<LineBlock> {
  return numbered(blocksOf(source, { ...SHORTENING, relieve: SPLITTING.relieve }, signal));
}

async function* numbered(blocks: AsyncIterable<Buffer>): AsyncGenerator<LineBlock> {
  let firstLine = 1;
  for await (const block of blocks) {
    const isEnded = block.at(-1) === NEWLINE;
    const bytes = isEnded ? block.subarray(0, -1) : block;
    let lineCount = 1;
    for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) lineCount++;
    yield { firstLine, lineCount, bytes };
    firstLine += isEnded ? lineCount : lineCount - 1;
  }
}

/** For whoever copies or parses a file: the blocks add up to its text, and only an overlong line spans two. */
export async function* textBlocks(source: ByteSource, signal?: AbortSignal): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  for await (const block of blocksOf(source, SPLITTING, signal)) yield decoder.write(block);
  const rest = decoder.end();
  if (rest) yield rest;
}

/** If reading fails, the bytes up to there come first and then the error. */
async function* blocksOf(source: ByteSource, blocking: Blocking, signal?: AbortSignal): AsyncGenerator<Buffer> {
  let held: Uint8Array[] = [];
  let fresh = 0;
  const rest = (): Buffer[] => [Buffer.concat(held)].filter(({ length }) => length > 0);
  try {
    for await (const chunk of chunksOf(await openText(source))) {
      held.push(chunk);
      fresh += chunk.length;
      if (fresh < blocking.blockBytes) continue;
      const bytes = Buffer.concat(held);
      const end = bytes.lastIndexOf(NEWLINE) + 1;
      const isOverlong = end === 0 && bytes.length > blocking.longestLine;
      const [block, open] = isOverlong ? blocking.relieve(bytes) : parted(bytes, end);
      [held, fresh] = [[open], 0];
      if (block.length > 0) yield block;
      // Local reads never wait, so nothing else would let Ctrl-C in.
      await nextTurn();
      signal?.throwIfAborted();
    }
  } catch (error) {
    if (!signal?.aborted) yield* rest();
    throw error;
  }
  yield* rest();
}
