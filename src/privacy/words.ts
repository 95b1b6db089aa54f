const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;
const [UNASKED, INSIDE, OUTSIDE] = [0, 1, 2];
const classes = new Uint8Array(1 << 16);

export function isInWord(code: number): boolean {
  if (classes[code] === UNASKED) classes[code] = LETTER_OR_DIGIT.test(String.fromCharCode(code)) ? INSIDE : OUTSIDE;
  return classes[code] === INSIDE;
}

/** Where the letters and digits that start at `start` end. */
export function wordEnd(text: string, start: number): number {
  let end = start;
  while (end < text.length && isInWord(text.charCodeAt(end))) end++;
  return end;
}

const SIEVE_BITS = 20;

/** Tells quickly, and with no string made, that a word is not among those added. */
export class WordSieve {
  private readonly slots = new Uint8Array(1 << SIEVE_BITS);

  add(word: string): void {
    let hash = 0;
    for (let at = 0; at < word.length; at++) hash = mixed(hash, word.charCodeAt(at));
    this.slots[hash >>> (32 - SIEVE_BITS)] = 1;
  }

  /** Where the next word starts that may have been added, or that an escape may hide the start of. -1 if none does. */
  next(text: string, from: number): number {
    const { slots } = this;
    for (let at = from, start = from, hash = 0; at <= text.length; at++) {
      const code = at < text.length ? text.charCodeAt(at) : 0;
      if (classes[code] === INSIDE || (classes[code] === UNASKED && isInWord(code))) {
        hash = mixed(hash, code);
        continue;
      }
      if (at > start && (slots[hash >>> (32 - SIEVE_BITS)] === 1 || followsEscape(text, start))) return start;
      start = at + 1;
      hash = 0;
    }
    return -1;
  }
}

/** A character's code, with any digit made a 0. */
export const withoutDigit = (code: number): number => ((code - 48) >>> 0 < 10 ? 48 : code);

/** All digits count alike, so that a million numbered names do not fill the sieve. */
function mixed(hash: number, code: number): number {
  return Math.imul(hash ^ withoutDigit(code), 0x9e3779b1);
}

/** After `\`, `%`, or the `[` of a colour code, which JSON writes `\u001b[`. */
function followsEscape(text: string, start: number): boolean {
  if (start === 0) return false;
  const code = text.charCodeAt(start - 1);
  return code === 92 || code === 37 || (code === 91 && (text[start - 2] === '\x1b' || text[start - 2] === 'b'));
}
