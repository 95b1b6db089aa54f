/**
 * A cue is a lower-case fragment that makes a line worth decoding. It counts only where a word starts, so `oom`
 * is not in `bloom`; a cue of three letters must also end one, so `inf` is not in `INFO`.
 * `assembly/prefilter.ts` does the same over raw bytes, and a test holds the two together.
 */
export const SHORTEST_CUE = 3;
const LONGEST_CUE = 64;

const UPPER = 1;
const LOWER = 2;
const LETTER = UPPER | LOWER;
/** A digit, `[` or `\`: the letter after it may close a colour code or an escape (`[31mError`, `\nerror`). */
const OPENS_ESCAPE = 4;

const KINDS = new Uint8Array(1 << 16).fill(UPPER, 65, 91).fill(LOWER, 97, 123);
KINDS.fill(OPENS_ESCAPE, 48, 58).fill(OPENS_ESCAPE, 91, 93);

/** The most characters that a search reads. */
export const LONGEST_SEARCH = 4096;
/** The text under search, with room to read past its end. A typed array is read several times faster than a string. */
const CODES = new Uint16Array(LONGEST_SEARCH + LONGEST_CUE);
const CODE_BYTES = Buffer.from(CODES.buffer, 0, 2 * LONGEST_SEARCH);

/** Returns where the text ends in `CODES`. */
function load(text: string): number {
  const end = CODE_BYTES.write(text, 'utf16le') / 2;
  CODES[end] = 0;
  CODES[end + 1] = 0;
  CODES[end + 2] = 0;
  return end;
}

/** Three characters, folded to lower case. */
const keyOf = (first: number, second: number, third: number): number =>
  first | (second << 8) | (third << 16) | 0x202020;

const FLAG_BITS = 15;

/** Of four characters, so that most words are ruled out by one look in a table. */
const flagOf = (key: number, fourth: number): number =>
  Math.imul(key | ((fourth | 0x20) << 24), 0x9e3779b1) >>> (32 - FLAG_BITS);

const letterOrZero = (code: number): number => (((code | 0x20) - 97) >>> 0 < 26 ? code : 0);

function holdsCue(at: number, end: number, cue: string): boolean {
  if (at + cue.length > end) return false;
  for (let index = cue.length - 1; index >= 0; index--) {
    if (((CODES[at + index] as number) | 0x20) !== (cue.charCodeAt(index) | 0x20)) return false;
  }
  return cue.length > SHORTEST_CUE || !((KINDS[CODES[at + SHORTEST_CUE] as number] as number) & LETTER);
}

export function isValidCue(cue: string): boolean {
  return cue.length >= SHORTEST_CUE && cue.length <= LONGEST_CUE && /^[a-z][ -@[-~]*$/.test(cue);
}

interface Entry {
  cue: string;
  /** Of the list that it came from. */
  number: number;
  /** Its last character rules most places out. */
  last: number;
  lastCode: number;
}

/** Finds, in one pass over a text, the lists whose cues it holds. */
export class CueIndex {
  /** Cues by their first three characters. */
  private readonly rows = new Map<number, Entry[]>();
  private readonly flags = new Uint8Array(1 << FLAG_BITS);

  constructor(lists: readonly (readonly string[])[]) {
    for (let number = 0; number < lists.length; number++) for (const cue of lists[number] ?? []) this.add(cue, number);
  }

  private add(cue: string, number: number): void {
    const key = keyOf(cue.charCodeAt(0), cue.charCodeAt(1), cue.charCodeAt(2));
    const entry = { cue, number, last: cue.length - 1, lastCode: cue.charCodeAt(cue.length - 1) | 0x20 };
    if (!this.rows.get(key)?.push(entry)) this.rows.set(key, [entry]);
    this.flags[flagOf(key, cue.length > SHORTEST_CUE ? letterOrZero(cue.charCodeAt(3)) : 0)] = 1;
  }

  all(): string[] {
    return [...this.rows.values()].flat().map(({ cue }) => cue);
  }

  /** Each number once, in the order of the text. */
  find(text: string): number[] {
    const found: number[] = [];
    this.search(text, (number) => {
      if (!found.includes(number)) found.push(number);
      return false;
    });
    return found;
  }

  /** Where the first cue that starts in [from, to) does, or `to`. */
  first(text: string, from: number, to: number): number {
    return Math.min(
      to,
      this.search(text, (_, at) => at >= from),
    );
  }

  /** Where the first cue that `stopsAt` accepts starts, or Infinity. */
  private search(text: string, stopsAt: (number: number, at: number) => boolean): number {
    const end = load(text);
    const codes = CODES;
    const kinds = KINDS;
    const { flags } = this;
    for (let at = 0, before = 0, twoBefore = 0; at < end; at++) {
      const code = codes[at] as number;
      const kind = kinds[code] as number;
      const startsWord =
        kind & LETTER &&
        (!(before & LETTER) ||
          twoBefore === OPENS_ESCAPE ||
          (kind === UPPER && kinds[codes[at + 1] as number] === LOWER));
      twoBefore = before;
      before = kind;
      if (!startsWord) continue;
      const key = keyOf(code, codes[at + 1] as number, codes[at + 2] as number);
      const entries = flags[flagOf(key, letterOrZero(codes[at + 3] as number))] === 1 && this.rows.get(key);
      if (!entries) continue;
      for (let index = 0; index < entries.length; index++) {
        const entry = entries[index] as Entry;
        const mayHold = ((codes[at + entry.last] as number) | 0x20) === entry.lastCode;
        if (mayHold && holdsCue(at, end, entry.cue) && stopsAt(entry.number, at)) return at;
      }
    }
    return Number.POSITIVE_INFINITY;
  }
}
