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
    this.slots[slotOf(word, 0, word.length)] = 1;
  }

  mayHave(text: string, start: number, end: number): boolean {
    return this.slots[slotOf(text, start, end)] === 1;
  }
}

function slotOf(text: string, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
  return hash >>> (32 - SIEVE_BITS);
}
