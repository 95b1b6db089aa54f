const HEX = /^(?:[\da-f]{16,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
/** A word, a number or an abbreviation. */
const RUN = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const UNSAYABLE = /[^\W\d_aeiouy]{5}/i;
const WORDS_OR_BASES = /^(?:[a-z]*(?:[A-Z][a-z]{2,})+|[ACGTN]+|[acgtn]+)$/;

/** How often letters, capitals and digits take turns, per character: 0.1 in an identifier, 0.5 in a generated key. */
export function choppiness(text: string): number {
  const pieces = text.match(/[A-Za-z\d]+/g)?.length ?? 0;
  return ((text.match(RUN)?.length ?? 0) - pieces) / text.length;
}

/** Made by a generator, as `model.layers.0.q_proj` and `Qwen2Tokenizer` are not. */
export function looksRandom(value: string): boolean {
  if (value.length < 12 || /\s/.test(value) || !/[a-z]/i.test(value)) return false;
  if (HEX.test(value) || choppiness(value) >= 0.24) return true;
  return (value.match(/[A-Za-z\d]{16,}/g) ?? []).some(
    (piece) => /\d\D+\d|\d{3}/.test(piece) || (UNSAYABLE.test(piece) && !WORDS_OR_BASES.test(piece)),
  );
}

/** Not a word, a number or an identifier: what a person might choose as a password. */
export function looksChosen(value: string): boolean {
  if (value.length < 6 || /\s/.test(value)) return false;
  return (
    looksRandom(value) || (/[a-z]{2}|^(?!0x)(?:\d*[a-f]){2}[\da-f]*$/i.test(value) && /\d|\w[!@#$%^&*]/.test(value))
  );
}

/** As `looksChosen`, but sure enough for where a name says little: `Summer2024` and `hunter2!`, but not `X11Parameters`. */
export function looksLikeAPassword(value: string): boolean {
  return /^(?=.*[a-z])(?:[a-z\d]{9,63}\d|(?=.*\d\D+\d)[a-z\d]{10,64}|(?=.*\d)(?=.*[!@#$^&*])[\w!@#$%^&*]{8,64})$/i.test(
    value,
  );
}
