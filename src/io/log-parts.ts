// Parts of a log, read without a diagnosis of it.
import { remembered } from '../model/collections.js';
import type { NumberedLine } from '../model/event.js';
import type { ByteReader, ByteSource } from '../model/evidence.js';
import { clip } from '../model/format.js';
import { peek, readBytes } from './bytes.js';
import { type LineBlock, lineBlocks } from './line-blocks.js';
import { openText } from './text.js';

const END_BYTES = 8192;
const LONGEST_SHOWN = 2000;
/** Less than a pipe keeps for its second reading. */
const MOST_READ_THROUGH = 4 << 20;

interface Ends {
  head: string;
  tail: string;
}

const known = new WeakMap<ByteSource, Promise<Ends>>();

/** The first and last few kilobytes of a log. An end that is out of reach is empty. */
export function readEnds(source: ByteSource): Promise<Ends> {
  return remembered(known, source, () => endsOf(source));
}

async function endsOf(source: ByteSource): Promise<Ends> {
  const { size = 0 } = source;
  let limit = MOST_READ_THROUGH;
  const bytes = await openText(source)
    .then(async (reader) => {
      if (!reader.seek && size >= limit) limit = END_BYTES;
      return readBytes(await withoutMiddle(reader, size), limit);
    })
    .catch(() => Buffer.alloc(0));
  const textOf = (part: Buffer): string => part.toString().replaceAll('\r\n', '\n');
  return {
    head: textOf(bytes.subarray(0, END_BYTES)),
    tail: bytes.length < limit ? textOf(bytes.subarray(-END_BYTES)) : '',
  };
}

async function withoutMiddle(reader: ByteReader, size: number): Promise<ByteReader> {
  if (!reader.seek || size <= 2 * END_BYTES) return reader;
  const peeked = await peek(reader, Buffer.allocUnsafe(END_BYTES));
  reader.seek(size - END_BYTES);
  return peeked.reader;
}

/** About `bytes` of a log, from a line on, and whether it ends there. */
export async function readOpening(
  source: ByteSource,
  { firstLine = 1, bytes, signal }: { firstLine?: number; bytes: number; signal?: AbortSignal },
): Promise<{ lines: NumberedLine[]; isWhole: boolean }> {
  const lines: NumberedLine[] = [];
  let left = bytes;
  const isWhole = await visitBlocks(source, signal, (block) => {
    for (const each of block.firstLine + block.lineCount > firstLine ? linesOf(block, source) : []) {
      if (left <= 0) return false;
      if (each.line < firstLine) continue;
      lines.push(each);
      left -= each.text.length + 1;
    }
    return true;
  });
  return { lines, isWhole };
}

/** Some lines by their numbers, which are in order. It reads no further than the last. */
export async function readLines(
  source: ByteSource,
  numbers: readonly number[],
  signal?: AbortSignal,
): Promise<Map<number, string>> {
  const lines = new Map<number, string>();
  await visitBlocks(source, signal, (block) => {
    const wanted = numbers.slice(lines.size).filter((number) => number < block.firstLine + block.lineCount);
    const all = wanted.length > 0 ? linesOf(block, source) : [];
    for (const number of wanted) lines.set(number, clip(all[number - block.firstLine]?.text ?? '', LONGEST_SHOWN));
    return lines.size < numbers.length;
  });
  return lines;
}

/** Every line of the blocks that hold a mark, and of their neighbours, in which a report may begin or end. */
export async function linesNear(source: ByteSource, mark: RegExp, signal?: AbortSignal): Promise<NumberedLine[]> {
  const near = new Set<LineBlock>();
  let previous: { block: LineBlock; isMarked: boolean } | undefined;
  await visitBlocks(source, signal, (block) => {
    const isMarked = mark.test(block.bytes.toString('latin1'));
    if (isMarked || previous?.isMarked) near.add(previous?.block ?? block).add(block);
    previous = { block, isMarked };
    return true;
  });
  return [...near].flatMap((block) => linesOf(block, source));
}

/**
 * Goes on while `visit` says so, and resolves to whether it reached the end. A cut-off archive, or a pipe too long to
 * read twice, gives as much as it can.
 */
async function visitBlocks(
  source: ByteSource,
  signal: AbortSignal | undefined,
  visit: (block: LineBlock) => boolean,
): Promise<boolean> {
  try {
    for await (const block of lineBlocks(source, signal)) if (!visit(block)) return false;
    return true;
  } catch {
    signal?.throwIfAborted();
    return false;
  }
}

/** As a terminal would have left them: a progress bar redraws one line for hours, and only its last state shows. */
function linesOf({ bytes, firstLine }: LineBlock, { name: file }: ByteSource): NumberedLine[] {
  const lastState = (line: string): string => line.split('\r').findLast((state) => state.trim() !== '') ?? '';
  const texts = bytes.toString().replaceAll('\0', '').split('\n');
  return texts.map((text, at) => ({ file, line: firstLine + at, text: lastState(text) }));
}
