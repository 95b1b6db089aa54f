import { groupBy } from '../model/collections.js';

/**
 * A cue is a lower-case fragment that makes a line worth decoding. It counts only where a word starts, so `oom`
 * is not in `bloom`; a cue of three letters must also end one, so `inf` is not in `INFO`.
 * `assembly/prefilter.ts` does the same over raw bytes, and a test holds the two together.
 */
export const SHORTEST_CUE = 3;

const isLetter = (code: number): boolean => ((code | 0x20) - 97) >>> 0 < 26;
const isLower = (code: number): boolean => (code - 97) >>> 0 < 26;
/** A digit, `[` or `\`: the letter after it may close a colour code or an escape (`[31mError`, `\nerror`). */
const opensEscape = (code: number): boolean => (code - 48) >>> 0 < 10 || code === 91 || code === 92;

function startsWord(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  if (!isLetter(code)) return false;
  if (at === 0 || !isLetter(text.charCodeAt(at - 1))) return true;
  if (code < 97 && at + 1 < text.length && isLower(text.charCodeAt(at + 1))) return true;
  return at > 1 && opensEscape(text.charCodeAt(at - 2));
}

/** The first three characters, folded to lower case. */
function keyAt(text: string, at: number): number {
  return text.charCodeAt(at) | (text.charCodeAt(at + 1) << 8) | (text.charCodeAt(at + 2) << 16) | 0x202020;
}

function holdsCue(text: string, at: number, cue: string): boolean {
  const end = at + cue.length;
  if (end > text.length) return false;
  for (let index = cue.length - 1; index >= 0; index--) {
    if ((text.charCodeAt(at + index) | 0x20) !== (cue.charCodeAt(index) | 0x20)) return false;
  }
  return cue.length > SHORTEST_CUE || end === text.length || !isLetter(text.charCodeAt(end));
}

export function isValidCue(cue: string): boolean {
  return cue.length >= SHORTEST_CUE && cue.length <= 64 && /^[a-z][ -@[-~]*$/.test(cue);
}

/** Cues by their first three characters. A row is text, as few are ever read: `NUMBER CUE` on each line. */
export type CueTable = [key: number, row: string][];

interface Entry {
  cue: string;
  /** Of the list that it came from. */
  number: number;
}

export function tabulateCues(lists: readonly (readonly string[])[]): CueTable {
  const entries = lists.flatMap((cues, number) => cues.map((cue) => ({ cue, number })));
  return [...groupBy(entries, ({ cue }) => keyAt(cue, 0))].map(([key, row]) => [
    key,
    row.map(({ cue, number }) => `${number} ${cue}`).join('\n'),
  ]);
}

function entryOf(line: string): Entry {
  return { cue: line.slice(line.indexOf(' ') + 1), number: Number.parseInt(line, 10) };
}

/** Finds, in one pass over a text, the lists whose cues it holds. */
export class CueIndex {
  private readonly rows: Map<number, string | Entry[]>;

  constructor(table: CueTable) {
    this.rows = new Map(table);
  }

  all(): string[] {
    return [...this.rows.keys()].flatMap((key) => this.entriesOf(key) ?? []).map(({ cue }) => cue);
  }

  private entriesOf(key: number): Entry[] | undefined {
    const row = this.rows.get(key);
    if (typeof row !== 'string') return row;
    const entries = row.split('\n').map(entryOf);
    this.rows.set(key, entries);
    return entries;
  }

  /** Each number once, in the order of the text. */
  find(text: string): number[] {
    const found: number[] = [];
    for (let at = 0, lowerRun = 0; at + SHORTEST_CUE <= text.length; at++) {
      const code = text.charCodeAt(at);
      // Most characters are inside a word, or in none.
      const isInside = lowerRun >= 2 && isLower(code);
      lowerRun = isLower(code) ? lowerRun + 1 : 0;
      if (isInside || code < 65 || !startsWord(text, at)) continue;
      const bucket = this.entriesOf(keyAt(text, at));
      if (!bucket) continue;
      for (const { cue, number } of bucket) {
        if (holdsCue(text, at, cue) && !found.includes(number)) found.push(number);
      }
    }
    return found;
  }

  /** Where the first cue that starts in [from, to) does, or `to`. */
  first(text: string, from: number, to: number): number {
    for (let at = from; at < to; at++) {
      if (startsWord(text, at) && this.entriesOf(keyAt(text, at))?.some(({ cue }) => holdsCue(text, at, cue)))
        return at;
    }
    return to;
  }
}
