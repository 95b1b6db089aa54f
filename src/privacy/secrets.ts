import { printable } from '../render/printable.js';
import { type SecretPattern, secretPatterns } from './secret-patterns.js';
import { looksRandom } from './secret-values.js';
import { allText, escapeRegExp, labelled, mapStrings } from './strings.js';

export const MASK = '[masked]';
const CONTEXT_CHARACTERS = 64;
const MOST_REMEMBERED = 256;

let patterns: SecretPattern[] | undefined;

/** Masks tokens, passwords and keys. One that was recognised once is also masked where it later stands alone. */
export class SecretMasker {
  private readonly known = new Set<string>();
  private knownPattern: RegExp | undefined;

  /** Keeps every line break. */
  mask(text: string): string {
    patterns ??= secretPatterns();
    const lowerCase = text.toLowerCase();
    let masked = text;
    for (const secret of patterns) {
      const { cues } = secret;
      const isCued = typeof cues === 'function' ? cues(text) : cues.some((cue) => lowerCase.includes(cue));
      if (isCued) masked = this.apply(secret, masked);
    }
    if (this.known.size === 0) return masked;
    this.knownPattern ??= new RegExp(
      [...this.known]
        .sort((a, b) => b.length - a.length)
        .map(escapeRegExp)
        .join('|'),
      'g',
    );
    return masked.replace(this.knownPattern, MASK);
  }

  private apply({ pattern, accepts }: SecretPattern, text: string): string {
    return text.replace(pattern, (match: string, kept: string, at: number) => {
      const start = at + kept.length;
      const value = match.slice(kept.length);
      const before = printable(
        text.slice(Math.max(0, start - CONTEXT_CHARACTERS), start).replaceAll('\\u001b', '\x1b'),
      );
      if (value.startsWith(MASK) || (accepts && !accepts(value, before))) return match;
      this.remember(value.replace(/[,;.)}\]]+$/, ''));
      return kept + MASK;
    });
  }

  private remember(secret: string): void {
    if (this.known.size >= MOST_REMEMBERED || secret.length > 512 || this.known.has(secret)) return;
    if (!looksRandom(secret)) return;
    this.known.add(secret);
    this.knownPattern = undefined;
  }
}

/** A copy of a string, or of any JSON-like data, with its secrets masked. */
export function maskSecrets<Value>(value: Value, masker = new SecretMasker()): Value {
  // One pass over all the text finds most reports clean, and learns the secrets of the others.
  const all = allText(value);
  if (masker.mask(all) === all) return value;
  return mapStrings(value, (text, field) => {
    const isSecretField =
      labelled(text, field) !== text && masker.mask(labelled(text, field)) === labelled(MASK, field);
    return isSecretField ? MASK : masker.mask(text);
  });
}

/** `text.slice`, masked first if it cuts, since half a secret cannot be recognised. */
export function maskedSlice(text: string, start: number, end: number): string {
  if (start === 0 && end >= text.length) return text;
  const masker = new SecretMasker();
  const from = masker.mask(text.slice(0, start)).length;
  return masker.mask(text).slice(from, from + end - start);
}

/** A part of a line, without what the whole line shows to be secret. */
export function maskedPart(part: string, whole: string): string {
  const masker = new SecretMasker();
  return masker.mask(whole) === whole ? part : masker.mask(part);
}
