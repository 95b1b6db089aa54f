import { withoutDigit } from './words.js';

const MOST_SHAPES = 100_000;
const NONE: readonly LineReader[] = [];

/** Gets a line, and returns whether what it found there holds a digit. */
export type LineReader = (line: string) => boolean;

/**
 * Gives a text's lines to many readers. Most lines differ from an earlier one only in their digits,
 * and those go only to the readers that found something with a digit in that one.
 */
export class ShapeCache {
  private readonly interested = new Map<number, readonly LineReader[]>();

  constructor(private readonly readers: readonly LineReader[]) {}

  read(text: string): void {
    let [start, low, high] = [0, 0, 0];
    for (let at = 0; at <= text.length; at++) {
      const code = at < text.length ? withoutDigit(text.charCodeAt(at)) : 10;
      if (code === 10 || code === 13) {
        if (at > start) this.readLine(text, start, at, (low >>> 0) * 2 ** 20 + (high >>> 12));
        start = at + 1;
        low = high = 0;
        continue;
      }
      low = Math.imul(low ^ code, 0x01000193);
      high = (Math.imul(high, 0x5bd1e995) + code) ^ (high >>> 15);
    }
  }

  private readLine(text: string, start: number, end: number, shape: number): void {
    const readers = this.interested.get(shape);
    if (readers?.length === 0) return;
    const line = text.slice(start, end);
    if (readers) for (const read of readers) read(line);
    else {
      if (this.interested.size >= MOST_SHAPES) this.interested.clear();
      const found = this.readers.filter((read) => read(line));
      this.interested.set(shape, found.length > 0 ? found : NONE);
    }
  }
}

/** Hands each match on a line with the cue to `learn`, which returns the text that it learnt from. */
export function reader(
  cue: RegExp,
  sources: readonly (string | RegExp)[],
  learn: (match: RegExpExecArray) => string,
): LineReader {
  const patterns = sources.map((source) => new RegExp(source, typeof source === 'string' ? 'g' : source.flags));
  return (line) => {
    if (!cue.test(line)) return false;
    let hasDigit = false;
    for (const pattern of patterns)
      for (let match = pattern.exec(line); match; match = pattern.exec(line))
        hasDigit = /\d/.test(learn(match)) || hasDigit;
    return hasDigit;
  };
}
