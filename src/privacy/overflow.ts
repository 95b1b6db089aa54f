import { createHash } from 'node:crypto';

/** 64 MB, of which the system provides only the pages that are touched. It holds 30 million names well. */
const WORDS = 1 << 24;
/** A name's bits lie in one line of the processor's cache. */
const WORDS_PER_LINE = 16;
const BITS_PER_NAME = 8;

/**
 * The names of a log that has too many to keep, as a Bloom filter of fixed size. It never forgets a name.
 * Very rarely it takes another word for one, which is then replaced too.
 */
export class Overflow {
  private readonly bits = new Int32Array(WORDS);
  private readonly seeds: [number, number];
  private line = 0;
  private mix = 0;

  /** `key` is not published, so that nobody can test a guessed name against a placeholder. */
  constructor(key: Iterable<string>) {
    const hash = createHash('sha256');
    for (const each of key) hash.update(each);
    const digest = hash.digest();
    this.seeds = [digest.readInt32LE(0), digest.readInt32LE(4)];
  }

  /** Whether the name is new. */
  add(name: string): boolean {
    return !this.probe(name, true);
  }

  has(name: string): boolean {
    return this.probe(name, false);
  }

  /** The same for a name each time, and above any number that is counted out. */
  digitsOf(name: string): string {
    this.hash(name);
    return `${1e7 + ((this.line >>> 0) % 9e7)}${1e6 + ((this.mix >>> 0) % 9e6)}`;
  }

  private probe(name: string, isAdding: boolean): boolean {
    this.hash(name);
    const first = (this.line & (WORDS / WORDS_PER_LINE - 1)) * WORDS_PER_LINE;
    let isKnown = true;
    for (let left = BITS_PER_NAME, state = this.mix; left > 0; left--) {
      state = scramble(state + this.line);
      const at = first + (state >>> 28);
      const bit = 1 << (state & 31);
      if (((this.bits[at] as number) & bit) !== 0) continue;
      if (!isAdding) return false;
      this.bits[at] = (this.bits[at] as number) | bit;
      isKnown = false;
    }
    return isKnown;
  }

  private hash(name: string): void {
    let { 0: line, 1: mix } = this.seeds;
    for (let at = 0; at < name.length; at++) {
      line = Math.imul(line ^ name.charCodeAt(at), 0x01000193);
      mix = Math.imul(mix ^ name.charCodeAt(at), 0x5bd1e995) ^ (mix >>> 15);
    }
    this.line = scramble(line);
    this.mix = scramble(mix);
  }
}

function scramble(value: number): number {
  const mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) ^ (mixed >>> 16);
}
