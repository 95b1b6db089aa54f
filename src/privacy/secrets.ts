import { remembered } from '../model/collections.js';
import { copyOf } from '../model/memo.js';
import { findSecrets } from '../secrets/find.js';
import { secrecyOf } from '../secrets/names.js';
import { looksChosen } from '../secrets/randomness.js';
import { covered, joined, MASK, type Span } from '../secrets/span.js';
import { isSecret } from '../secrets/values.js';
import { escapeRegExp, mapStrings } from './strings.js';

const MOST_REMEMBERED = 1024;
const SHORTEST_REMEMBERED = 8;
const LONGEST_REMEMBERED = 512;

/** Masks tokens, passwords and keys. One that was recognised once is also masked where it later stands alone. */
export class SecretMasker {
  private readonly known = new Set<string>();
  /** Finds how each known secret starts. */
  private starts: RegExp | undefined;

  /** Keeps every line break. */
  mask(text: string): string {
    return this.cover(text, this.find(text));
  }

  /** The secrets that a text itself gives away. It remembers them. */
  find(text: string): Span[] {
    const spans = findSecrets(text);
    for (const { start, end, byLook } of spans) if (!byLook) this.remember(text.slice(start, end));
    return spans;
  }

  /** Masks what `find` found in a text, and every secret that is known by now. */
  cover(text: string, found: readonly Span[]): string {
    return covered(text, joined([...found, ...this.knownIn(text)]));
  }

  remember(secret: string): void {
    if (secret.length < SHORTEST_REMEMBERED || secret.length > LONGEST_REMEMBERED) return;
    if (this.known.size >= MOST_REMEMBERED || this.known.has(secret) || !looksChosen(secret)) return;
    this.known.add(copyOf(secret));
    this.starts = undefined;
  }

  private knownIn(text: string): Span[] {
    if (this.known.size === 0) return [];
    const known = [...this.known];
    this.starts ??= new RegExp(
      known.map((secret) => escapeRegExp(secret.slice(0, SHORTEST_REMEMBERED))).join('|'),
      'g',
    );
    const spans: Span[] = [];
    for (const { 0: opening, index: start } of text.matchAll(this.starts)) {
      for (const secret of known) {
        if (!secret.startsWith(opening)) continue;
        let end = start + opening.length;
        while (end - start < secret.length && text[end] === secret[end - start]) end++;
        // A quote may have been clipped inside it.
        if (end - start === secret.length || text[end] === '…') spans.push({ start, end });
      }
    }
    return spans;
  }
}

/** Whether a field's name shows its value to be a secret. */
export function isSecretField(name: string, text: string): boolean {
  const secrecy = secrecyOf(name);
  return secrecy !== undefined && isSecret({ text, isQuoted: true }, secrecy, true);
}

/** A report's `signature` is a message, and its `key` an id. */
const OWN_FIELD = /^(?:signature|key)$/;
/** No name reaches across this line. */
const BETWEEN_FIELDS = '.';

/** A copy of a string, or of any JSON-like data, with its secrets masked. */
export function maskSecrets<Value>(value: Value, masker = new SecretMasker()): Value {
  const masks = new Map<string, string>();
  const fields = new Map<string, string[]>();
  mapStrings(value, (text, field) => {
    if (!OWN_FIELD.test(field) && isSecretField(field, text)) {
      masks.set(text, MASK);
      masker.remember(text);
    } else remembered(fields, field, () => []).push(text);
    return text;
  });
  // One field's strings are read as the lines of one text, since a quoted line may name a secret on the next.
  const texts = [...fields.values()].flatMap((lines) => [...lines, BETWEEN_FIELDS]);
  const all = texts.join('\n');
  const masked = masker.mask(all);
  if (masked === all && masks.size === 0) return value;
  const lines = masked.split('\n');
  let done = 0;
  for (const text of texts) {
    const count = text.split('\n').length;
    const own = lines.slice(done, done + count).join('\n');
    if (own !== text && !masks.has(text)) masks.set(text, own);
    done += count;
  }
  return mapStrings(value, (text) => masks.get(text) ?? text);
}
