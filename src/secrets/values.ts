import { isSure, type Secrecy } from './names.js';
import { looksChosen, looksLikeAPassword, looksRandom } from './randomness.js';
import { MASK, matchAt, type Span } from './span.js';

export interface Value extends Span {
  text: string;
  isQuoted: boolean;
  /** Where the text goes on, after any closing quote. */
  next: number;
}

/** A list's bracket, a wrapper such as `SecretStr(` or a string's prefix, and then the quote. */
const OPENING = /(?:(?:[A-Z]\w{0,20}|c)?[[(]\s{0,80})?(?:[bur$]|\{)?(\\{0,7}["'`]|&quot;|[‘“])/y;
/** What follows a quote that ends a JSON string, rather than starts a value. */
const AFTER_JSON_STRING = /[,:]\s*["{[]|\s*[}\]]+\s*(?:[,}\]]|$)|,?$/my;
const CLOSERS: Record<string, string> = { '‘': '’', '“': '”' };
/** Up to a space, a closing quote or tag, an escaped line break, or the next `name=`. Its start is enough to judge it. */
const BARE =
  /(?:(?![;,&][A-Za-z][\w .-]{0,30}=[^=\s]|<\/|\\u0026)[^\s"'`\\\0- ]|["'`](?=[A-Za-z\d])|\\(?![nr"']|u001b|\\+")[^\n\r]){1,128}/y;
const LONGEST_VALUE = 16_384;

/** The value that starts at `at`, to its real end. It never runs past the end of a JSON string that holds it. */
export function valueAt(text: string, at: number): Value | undefined {
  const [opening = '', quote] = matchAt(OPENING, text, at) ?? [];
  const start = at + opening.length;
  if (quote === undefined) return bareValue(text, at);
  if (quote === '"' && matchAt(AFTER_JSON_STRING, text, start)) return undefined;
  const end = closingOf(text, start, CLOSERS[quote] ?? quote);
  return { start, end, text: text.slice(start, end), isQuoted: true, next: end + quote.length };
}

function bareValue(text: string, start: number): Value | undefined {
  const whole = matchAt(BARE, text, start)?.[0] ?? '';
  let length = whole.length;
  while (length > 0 && ',;.)}]>'.includes(whole.charAt(length - 1)) && whole[length - 2] !== '\\') length--;
  // A bracket that the value opened is its own.
  if (/[[({<]/.test(whole) && /[\])}>]/.test(whole.charAt(length))) length++;
  const end = start + length;
  return length > 0 ? { start, end, text: whole.slice(0, length), isQuoted: false, next: end } : undefined;
}

/** Extends a secret that was judged by its start. */
export function toItsEnd(text: string, secret: Span): Span {
  if (secret.end - secret.start < 100) return secret;
  let { end } = secret;
  for (let more = bareValue(text, end); more; more = bareValue(text, end)) end = more.end;
  return { start: secret.start, end };
}

function closingOf(text: string, start: number, quote: string): number {
  const limit = Math.min(text.length, start + (/^[‘“`’”]/.test(quote) ? 256 : LONGEST_VALUE));
  for (let at = start; at < limit; at++) {
    const character = text[at];
    // A shell writes a quote inside quotes in one of these ways.
    if (quote === "'" && text.startsWith("'\\''", at)) at += 3;
    else if (quote === "'" && text.startsWith(`'"'"'`, at)) at += 4;
    else if (quote.length === 1 && text.startsWith(quote + quote, at) && at > start) at++;
    else if (text.startsWith(quote, at) || character === '\n' || character === '\r') return at;
    else if (character === '\\' && text[at + 1] !== '\n') at++;
    else if (character === '"' && (quote.endsWith('"') || matchAt(AFTER_JSON_STRING, text, at + 1))) return at;
  }
  return limit;
}

const NO_VALUE =
  /^(?:none|null|nil|true|false|yes|no|not|n\/a|on|off|auto|required|missing|unset|undefined|empty|invalid|incorrect|unbound|parameter|permission|command|str|string|bool|optional\S*|redacted|hidden|[*x.…-]*)$/i;
/** `$NAME`, `${name}`, `$(command)`, `{field}`, `<your key>`, `%s`. */
const PLACEHOLDER = /^(?:\$[{(].*|\$[a-z_]+\d?|~?\{.*\}|<.*>|\[[a-z _]*\]|%(?:\(\w+\))?s|[[{(|>]-?)$/i;
const LOCATION = /^(?:~|\.{0,2}|\$\w+)\/\.?[a-z][a-z_-]+\d{0,2}(?:\/|$)|^\w+:\/\/|\.(?:json|txt|pem|ya?ml|env|key)$/;
/** As a traceback's source line has them: a call, a look-up or an attribute. */
const EXPRESSION =
  /^(?:[a-z_][a-z_.]*(?:[([](?:$|["')]|[a-z_.]+\W*$))|[a-z_]+(?:\.[a-z_]+)+\([a-z_]+[.,([]|(?:os|self|args?|opts?|config|cfg|settings)\.\w)/i;

/** What `tok=` holds in a training run: a count, a tokenizer or a token. */
const OF_A_MODEL =
  /^(?:\d{1,7}|[\d,]+\.\d+)(?:[kmbgt]|e[+-]?\d+)?(?:[_/|(]|toks?|$)|^[<▁Ġ]|^(?:[\w-]+\/)?(?:gpt|bpe|spm|llama|qwen|gemma|mistral|(?:ro)?bert|t5-|[a-z]{1,2}\d+k_)|tokeni[sz]er/i;

/** Whether a value stands for a secret, or says that there is none. */
export function isStandIn({ text, isQuoted }: Pick<Value, 'text' | 'isQuoted'>): boolean {
  if (text.startsWith(MASK) || NO_VALUE.test(text)) return true;
  if (PLACEHOLDER.test(text)) return !looksRandom(text.replace(/^\W+|\W+$/g, '')) || text.startsWith('$(');
  return !isQuoted && EXPRESSION.test(text) && !looksRandom(text);
}

/** `isSet` tells an assignment or a flag, which a program reads, from a colon or a space, which prose has too. */
export function isSecret(value: Pick<Value, 'text' | 'isQuoted'>, secrecy: Secrecy, isSet: boolean): boolean {
  const { text } = value;
  if (isStandIn(value)) return false;
  if (secrecy === 'password') return true;
  if (LOCATION.test(text)) return false;
  if (secrecy === 'token' && OF_A_MODEL.test(text)) return false;
  if (secrecy === 'token' && isSet && looksChosen(text)) return true;
  if (!isSure(secrecy)) return looksRandom(text) || looksLikeAPassword(text);
  if (/^[\d.,e+-]+[a-z%/]{0,4}$/.test(text)) return /^\d{8,}$/.test(text);
  return isSet || value.isQuoted ? text.length >= 5 : looksChosen(text) || /^\S{16,}$/.test(text);
}
