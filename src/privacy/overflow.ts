import { createHash } from 'node:crypto';
import { withoutDigit } from './words.js';

/** 64 MB, of which the system provides only the pages that are touched. It holds 30 million names well. */
const WORDS = 1 << 24;
/** A name's bits lie in one line of the processor's cache. */
const WORDS_PER_LINE = 16;
const BITS_PER_NAME = 8;
/** The sets that share the filter. */
const [ANYWHERE, IN_PATHS, NUMBERED] = [0, 1, 2];
/** It stands only for itself, or a log's counts and ids would go with it. */
export const NUMBER = /^[\d._-]+$/;

/**
 * The names of a log that has too many to keep, as a Bloom filter of fixed size. It never forgets a name.
 * Very rarely it takes another word for one, which is then replaced too. A name stands for all that differ from it
 * only in their digits.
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

  add(name: string, isOnlyInPaths: boolean): void {
    this.hash(name, !NUMBER.test(name));
    this.probe(isOnlyInPaths ? IN_PATHS : ANYWHERE, true);
  }

  reachOf(name: string): 'anywhere' | 'path' | undefined {
    this.hash(name, !NUMBER.test(name));
    return this.probe(ANYWHERE, false) ? 'anywhere' : this.probe(IN_PATHS, false) ? 'path' : undefined;
  }

  /** The digits are the same for a name each time, and above any number that is counted out. */
  number(name: string): { digits: string; isNew: boolean } {
    this.hash(name, false);
    const digits = `${1e7 + ((this.line >>> 0) % 9e7)}${1e6 + ((this.mix >>> 0) % 9e6)}`;
    return { digits, isNew: !this.probe(NUMBERED, true) };
  }

  /** Whether the name that was last hashed is in a set. */
  private probe(set: number, isAdding: boolean): boolean {
    const first = (this.line & (WORDS / WORDS_PER_LINE - 1)) * WORDS_PER_LINE;
    let isKnown = true;
    for (let left = BITS_PER_NAME, state = this.mix + set; left > 0; left--) {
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

  private hash(name: string, byShape: boolean): void {
    let { 0: line, 1: mix } = this.seeds;
    for (let at = 0; at < name.length; at++) {
      const code = byShape ? withoutDigit(name.charCodeAt(at)) : name.charCodeAt(at);
      line = Math.imul(line ^ code, 0x01000193);
      mix = Math.imul(mix ^ code, 0x5bd1e995) ^ (mix >>> 15);
    }
    this.line = scramble(line);
    this.mix = scramble(mix);
  }
}

function scramble(value: number): number {
  const mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) ^ (mixed >>> 16);
}
