import type { IdentityKind } from '../model/evidence.js';
import { copyOf } from '../model/memo.js';
import type { OrdinaryWords } from './ordinary-words.js';
import { NUMBER, Overflow } from './overflow.js';
import { isInWord, WordSieve, wordEnd } from './words.js';

export type NameKind = Exclude<IdentityKind, 'path'> | 'address' | 'email' | 'dir' | 'data';

/**
 * Where a name is replaced. A word that messages also use, such as a partition called `gpu`, is replaced only in a
 * `field` that holds such names; a plain word that named a folder, only in a `path`.
 */
export type Reach = 'field' | 'path' | 'anywhere';

export interface Name {
  kind: NameKind;
  reach: Reach;
  /** Another spelling of the name, whose placeholder this one shares. */
  sameAs?: string;
}

type Reaches = (name: Name, text: string, start: number, end: number) => boolean;

const REACH_ORDER: Reach[] = ['field', 'path', 'anywhere'];
const LONGEST_NAME = 256;
/** Past this many of one kind, or of all, names go to the overflow. A log may list a huge data set. */
const MOST_OF_A_KIND = 10_000;
const MOST_NAMES = 40_000;

/** The names to replace, and the one placeholder of each. Placeholders count up in the order of first use. */
export class Names {
  private readonly names = new Map<string, Name>();
  /** The lengths of the names that begin with each word, longest first. */
  private readonly lengths = new Map<string, number[]>();
  private readonly placeholders = new Map<string, string>();
  private readonly originals = new Map<string, string>();
  private readonly lastNumber = new Map<NameKind, number>();
  private readonly hostPrefixes = new Set<string>();
  private readonly sizes = new Map<NameKind, number>();
  /** The first word of each name. */
  readonly firstWords = new WordSieve();
  private overflow: Overflow | undefined;
  /** Which lengths the overflow's names have. */
  private readonly overflowLengths = new Uint8Array(LONGEST_NAME + 1);
  readonly counts: Record<string, number> = {};

  constructor(private readonly ordinary: OrdinaryWords) {}

  /** From then on, a name in a path stands for all that differ from it only in their digits. */
  get isOverflowing(): boolean {
    return this.overflow !== undefined;
  }

  get(value: string): Name | undefined {
    return this.names.get(value);
  }

  add(text: string, name: Name): void {
    const value = isInWord(text.charCodeAt(0)) ? text : text.replace(/^[^\p{L}\p{N}]+/u, '');
    const word = value.slice(0, wordEnd(value, 0));
    if (!word || value.length > LONGEST_NAME || value.includes('\n')) return;
    const known = this.names.get(value);
    if (!known) this.firstWords.add(word);
    else {
      if (REACH_ORDER.indexOf(name.reach) > REACH_ORDER.indexOf(known.reach)) known.reach = name.reach;
      if (isOfAPath(known)) known.kind = name.kind;
    }
    const size = this.sizes.get(name.kind) ?? 0;
    const isFull = !known && (size >= MOST_OF_A_KIND || this.names.size >= MOST_NAMES);
    if (isFull || (this.overflow && isOfAPath(name))) {
      this.overflow ??= new Overflow(this.names.keys());
      this.overflowLengths[value.length] = 1;
      this.overflow.add(value, name.reach !== 'anywhere');
      return;
    }
    if (known) return;
    this.sizes.set(name.kind, size + 1);
    const own = copyOf(value);
    this.names.set(own, { ...name, sameAs: name.sameAs && copyOf(name.sameAs) });
    if (name.kind === 'host' && /\d$/.test(own)) this.hostPrefixes.add(own.replace(/\d+$/, ''));
    const lengths = this.lengths.get(word) ?? [];
    if (!lengths.includes(own.length)) {
      this.lengths.set(
        own.slice(0, word.length),
        [...lengths, own.length].sort((a, b) => b - a),
      );
    }
  }

  /** The longest name that starts with the word from `start` to `end`, and reaches there. */
  find(text: string, start: number, end: number, reaches: Reaches): string | undefined {
    const overflowed = this.findOverflowed(text, start, reaches);
    for (const length of this.lengths.get(text.slice(start, end)) ?? []) {
      if (overflowed && overflowed.length > length) break;
      if (start + length > text.length || !endsWord(text, start + length)) continue;
      const value = text.slice(start, start + length);
      const name = this.names.get(value);
      if (name && reaches(name, text, start, start + length)) return value;
    }
    return overflowed;
  }

  private findOverflowed(text: string, start: number, reaches: Reaches): string | undefined {
    if (!this.overflow) return undefined;
    let longest: string | undefined;
    for (let end = start + 1; end <= Math.min(text.length, start + LONGEST_NAME) && text[end - 1] !== '/'; end++) {
      if (text.charCodeAt(end - 1) < 32) break;
      if (!this.overflowLengths[end - start] || !endsWord(text, end)) continue;
      const value = text.slice(start, end);
      const reach = this.overflow.reachOf(value);
      const isName = reach && (NUMBER.test(value) || !this.ordinary.has(value));
      if (isName && reaches({ kind: 'data', reach }, text, start, end)) longest = value;
    }
    return longest;
  }

  /** Whether a host is named by this prefix and a number. */
  hasNumberedHost(prefix: string): boolean {
    return this.hostPrefixes.has(prefix);
  }

  /** The first known name that a table has cut down to `start`. */
  complete(start: string, kind: NameKind): string | undefined {
    for (const [value, name] of this.names) if (name.kind === kind && value.startsWith(start)) return value;
    return undefined;
  }

  placeholderOf(value: string): string {
    const name = this.names.get(value);
    if (!name) {
      const { digits, isNew } = (this.overflow as Overflow).number(value);
      if (isNew) this.count('data');
      return `data-${digits}`;
    }
    const { kind, sameAs } = name;
    if (sameAs !== undefined && sameAs !== value && this.names.has(sameAs)) return this.placeholderOf(sameAs);
    return this.placeholders.get(value) ?? this.issue(copyOf(value), kind);
  }

  originalOf(placeholder: string): string | undefined {
    return this.originals.get(placeholder);
  }

  private issue(value: string, kind: NameKind): string {
    let placeholder: string;
    // `partition-1` would not fit sacct's column.
    do {
      this.lastNumber.set(kind, (this.lastNumber.get(kind) ?? 0) + 1);
      placeholder = `${kind === 'partition' ? 'queue' : kind}-${this.lastNumber.get(kind)}`;
    } while (this.names.has(placeholder));
    this.placeholders.set(value, placeholder);
    this.originals.set(placeholder, value);
    this.count(kind);
    return placeholder;
  }

  private count(kind: NameKind): void {
    this.counts[kind] = (this.counts[kind] ?? 0) + 1;
  }
}

const isOfAPath = ({ kind }: Name): boolean => kind === 'dir' || kind === 'data';

function endsWord(text: string, end: number): boolean {
  return end >= text.length || !isInWord(text.charCodeAt(end));
}
