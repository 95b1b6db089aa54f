import {
  type LineReading,
  type LogLine,
  linesOf,
  type MaskedBlock,
  maskedBlocks,
} from '../../../features/session/masked-lines.js';
import type { ByteSource } from '../../../model/evidence.js';
import { clip, formatCount } from '../../../model/format.js';

const HEAD_SHARE = 1 / 5;
const AROUND_CAUSE = { lines: 5, chars: 400 };

/** Enough of a log to show it in up to `mostChars` characters. */
export interface Excerpt {
  head: string;
  /** Empty when `head` is the whole log. */
  tail: string;
  totalLines: number;
  causeLine?: number;
  aroundCause: LogLine[];
}

/** One pass, in which the lines that will not be shown are never decoded. */
export async function readExcerpt(
  source: ByteSource,
  { mostChars, causeLine }: { mostChars: number; causeLine?: number },
  reading: LineReading,
): Promise<Excerpt> {
  const isNear = (from: number, to: number): boolean =>
    causeLine !== undefined && from - AROUND_CAUSE.lines <= causeLine && causeLine <= to + AROUND_CAUSE.lines;
  const aroundCause: LogLine[] = [];
  const latest: MaskedBlock[] = [];
  let [head, latestBytes, totalLines, isWhole] = ['', 0, 0, true];
  for await (const block of maskedBlocks(source, reading)) {
    totalLines = block.lastLine;
    if (head.length <= mostChars) head += `${block.text()}\n`;
    else isWhole = false;
    if (isNear(block.firstLine, totalLines))
      aroundCause.push(...linesOf(block).filter(({ line }) => isNear(line, line)));
    latest.push(block);
    latestBytes += block.bytes;
    // A character takes up to three bytes, and colours take more.
    while (latestBytes - (latest[0]?.bytes ?? 0) > 4 * mostChars) latestBytes -= latest.shift()?.bytes ?? 0;
  }
  const tail = isWhole ? '' : latest.map((block) => `${block.text()}\n`).join('');
  return { head, tail, totalLines, causeLine, aroundCause };
}

export interface ShownExcerpt {
  text: string;
  /** The lines that are not shown whole, but for those around the cause. */
  gap?: { from: number; to: number };
}

/** The first fifth and the last four fifths of `chars`, and between them the lines around the cause. */
export function showExcerpt({ head, tail, totalLines, causeLine, aroundCause }: Excerpt, chars: number): ShownExcerpt {
  if (tail === '' && head.length <= chars) return { text: head };
  const start = head.slice(0, Math.floor(chars * HEAD_SHARE));
  const end = (tail || head).slice(-Math.max(1, chars - start.length));
  const gap = { from: start.split('\n').length, to: Math.max(1, totalLines + 2 - end.split('\n').length) };
  const range = `lines ${formatCount(gap.from)} to ${formatCount(gap.to)}`;
  const hidden = aroundCause.filter(({ line }) => line >= gap.from && line <= gap.to);
  if (hidden.length === 0) return { text: `${start}\n[… cut: ${range} …]\n${end}`, gap };
  const quoted = hidden.map(({ line, text }) => `${line}| ${clip(text, AROUND_CAUSE.chars)}`).join('\n');
  return {
    text: `${start}\n[… cut: ${range}, but for these around the cause at line ${causeLine} …]\n${quoted}\n[…]\n${end}`,
    gap,
  };
}
