import { searchedBlocks } from '../../io/line-blocks.js';
import { errorMessage, FirstfaultError } from '../../model/errors.js';
import type { ByteSource } from '../../model/evidence.js';
import { MASK } from '../../secrets/span.js';
import { type LineReading, type LogLine, linesOf, type MaskedBlock, maskedBlocks } from './masked-lines.js';

export interface Page {
  lines: LogLine[];
  /** Known when the log was read to its end. */
  totalLines?: number;
  /** Where the next page starts, if there is one. */
  nextLine?: number;
}

export interface Search {
  /** RE2 syntax. */
  pattern: string;
  ignoreCase: boolean;
  from: number;
  /** Lines to show on each side of a match. */
  context: number;
  mostMatches: number;
}

export async function readRange(source: ByteSource, from: number, to: number, reading: LineReading): Promise<Page> {
  const lines: LogLine[] = [];
  let totalLines = 0;
  for await (const block of maskedBlocks(source, reading)) {
    totalLines = block.lastLine;
    if (totalLines < from) continue;
    for (const each of linesOf(block)) if (each.line >= from && each.line <= to) lines.push(each);
    if (totalLines > to) return { lines, nextLine: to + 1 };
  }
  return { lines, totalLines };
}

export async function readTail(source: ByteSource, count: number, reading: LineReading): Promise<Page> {
  const blocks: MaskedBlock[] = [];
  for await (const block of maskedBlocks(source, reading)) {
    keepLatest(blocks, block, count);
  }
  return { lines: blocks.flatMap(linesOf).slice(-count), totalLines: blocks.at(-1)?.lastLine ?? 0 };
}

/** Adds a block, and drops those that the last `lines` lines do not need. */
function keepLatest(blocks: MaskedBlock[], block: MaskedBlock, lines: number): void {
  blocks.push(block);
  while (blocks[0] && block.lastLine - blocks[0].lastLine >= lines) blocks.shift();
}

/** Searches the masked text, so that no series of patterns can spell a secret out. */
export async function searchLines(source: ByteSource, search: Search, reading: LineReading): Promise<Page> {
  const { from, context, mostMatches } = search;
  const matcher = await compile(search);
  const words = reading.redact ? undefined : plainWords(search);
  const skipped: MaskedBlock[] = [];
  const lines: LogLine[] = [];
  let before: LogLine[] = [];
  let [matches, shownUntil, totalLines] = [0, 0, 0];
  for await (const block of maskedBlocks(source, reading, searchedBlocks)) {
    totalLines = block.lastLine;
    const mayMatch = totalLines >= from && (words ? words.test(block.unmasked()) : matcher.mayMatch(block.text()));
    if (!mayMatch && block.firstLine > shownUntil) {
      keepLatest(skipped, block, context);
      continue;
    }
    before = context > 0 ? [...before, ...skipped.splice(0).flatMap(linesOf)].slice(-context) : [];
    for (const each of linesOf(block)) {
      // Of the pieces of one line, the first that matches stands for it.
      if (lines.at(-1)?.line === each.line && lines.at(-1)?.matchAt !== undefined) continue;
      const matchAt = mayMatch && each.line >= from ? matcher.find(each.text) : -1;
      if (matchAt >= 0) {
        if (++matches > mostMatches) return { lines: oneOfEach(lines), nextLine: each.line };
        lines.push(...before, { ...each, matchAt });
        [before, shownUntil] = [[], each.line + context];
      } else if (each.line <= shownUntil) {
        if (lines.at(-1)?.line !== each.line) lines.push(each);
      } else if (before.push(each) > context) before.shift();
    }
  }
  return { lines: oneOfEach(lines), totalLines };
}

function oneOfEach(pieces: readonly LogLine[]): LogLine[] {
  return [...new Map(pieces.map((each) => [each.line, each])).values()];
}

/**
 * Masking costs more than all the rest. A search for words that are no part of a mask matches masked text only where
 * it matches the original, so the blocks without those words need none.
 */
function plainWords({ pattern, ignoreCase }: Search): RegExp | undefined {
  const isPlain = (word: string): boolean => /^[\w :=,/'"-]+$/.test(word) && !MASK.includes(word.toLowerCase());
  return pattern.split('|').every(isPlain) ? new RegExp(pattern, ignoreCase ? 'i' : '') : undefined;
}

/** RE2 takes linear time, whatever the pattern. */
async function compile({ pattern, ignoreCase }: Search) {
  const { RE2JS } = await import('re2js');
  try {
    const compiled = RE2JS.compile(pattern, RE2JS.MULTILINE | (ignoreCase ? RE2JS.CASE_INSENSITIVE : 0));
    // These anchors would see a block's ends, not a line's.
    const needsLines = /\\[Az]|\(\?\w*-\w*m/.test(pattern);
    return {
      mayMatch: (block: string): boolean => needsLines || compiled.test(block),
      find(line: string): number {
        const matcher = compiled.test(line) ? compiled.matcher(line) : undefined;
        return matcher?.find() ? matcher.start() : -1;
      },
    };
  } catch (error) {
    throw new FirstfaultError(
      'usage',
      `The search is not an RE2 pattern (${errorMessage(error)}); put a backslash before ( [ * + ? to match them, and use no look-around or back-reference.`,
    );
  }
}
