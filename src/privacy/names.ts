import type { IdentityKind } from '../model/evidence.js';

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

const REACH_ORDER: Reach[] = ['field', 'path', 'anywhere'];
const FIRST_WORD = /^[\p{L}\p{N}]+/u;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const LONGEST_NAME = 256;
/** Bounds the memory that a log which lists a huge data set can take. */
const MOST_NAMES = 2_000_000;

/** The names to replace, and the one placeholder of each. Placeholders count up in the order of first use. */
export class Names {
  private readonly names = new Map<string, Name>();
  /** The lengths of the names that begin with each word, longest first. */
  private readonly lengths = new Map<string, number[]>();
  private readonly placeholders = new Map<string, string>();
  private readonly originals = new Map<string, string>();
  private readonly lastNumber = new Map<NameKind, number>();
  private readonly hostPrefixes = new Set<string>();
  readonly counts: Record<string, number> = {};

  get(value: string): Name | undefined {
    return this.names.get(value);
  }

  add(text: string, name: Name): void {
    const value = text.replace(/^[^\p{L}\p{N}]+/u, '');
    const word = FIRST_WORD.exec(value)?.[0];
    if (!word || value.length > LONGEST_NAME || value.includes('\n') || this.names.size >= MOST_NAMES) return;
    const known = this.names.get(value);
    if (known) {
      if (REACH_ORDER.indexOf(name.reach) > REACH_ORDER.indexOf(known.reach)) known.reach = name.reach;
      if (known.kind === 'dir' || known.kind === 'data') known.kind = name.kind;
      return;
    }
    // A copy, since a slice would keep the whole block that it was cut from alive.
    const own = Buffer.from(value).toString();
    this.names.set(own, name);
    if (name.kind === 'host' && /\d$/.test(own)) this.hostPrefixes.add(own.replace(/\d+$/, ''));
    const lengths = this.lengths.get(word) ?? [];
    if (!lengths.includes(own.length)) {
      this.lengths.set(
        own.slice(0, word.length),
        [...lengths, own.length].sort((a, b) => b - a),
      );
    }
  }

  /** The longest name that starts with `word`, at `start`, and reaches there. */
  find(text: string, start: number, word: string, reaches: (name: Name, end: number) => boolean): string | undefined {
    for (const length of this.lengths.get(word) ?? []) {
      const value = text.slice(start, start + length);
      const name = this.names.get(value);
      const end = start + value.length;
      if (name && !WORD_CHARACTER.test(text[end] ?? '') && reaches(name, end)) return value;
    }
    return undefined;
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
    const { kind, sameAs } = this.names.get(value) as Name;
    if (sameAs !== undefined && sameAs !== value && this.names.has(sameAs)) return this.placeholderOf(sameAs);
    return this.placeholders.get(value) ?? this.issue(value, kind);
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
    this.counts[kind] = (this.counts[kind] ?? 0) + 1;
    return placeholder;
  }
}
