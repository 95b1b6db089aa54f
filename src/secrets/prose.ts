import { isSure, type Secrecy } from './names.js';
import { looksChosen, looksLikeAPassword, looksRandom } from './randomness.js';
import { matchAt, restOfLine, type Span } from './span.js';
import { isSecret, valueAt } from './values.js';

const WORD_GAP = /\\{0,7}["'`]?[:,]? [(<[]?/y;
const MOST_WORDS_BETWEEN = 5;
const IDENTIFIER_LABEL = /^(?:commit|sha\d*|md5|hash|checksum|digest|revision|\w*id|job|run|request|file|in|at|from)$/i;

/** `password hunter2`, `the API key provided was …`: the further from its name, the more random a value must look. */
export function inProse(text: string, from: number, secrecy: Secrecy, before: string): Span[] {
  let at = from;
  let isNext = true;
  for (let left = isSure(secrecy) ? MOST_WORDS_BETWEEN : 2; left > 0 && matchAt(WORD_GAP, text, at); left--) {
    const value = valueAt(text, WORD_GAP.lastIndex);
    if (!value) break;
    const word = value.text.replace(/:$/, '');
    if (IDENTIFIER_LABEL.test(word)) break;
    const isNetrc = isNext && (/\blogin \S+ $/.test(before) || (/^\s+$/.test(before) && !restOfLine(text, value.end)));
    const isNear = isNext || text[at - 1] === ':';
    const isRandom = looksRandom(word) && (isNear || word.length >= 20) && !/[=(].*[^=]|\.\w{1,4}$/.test(word);
    const isPassword = isNext && secrecy === 'password' && (isNetrc || looksChosen(word));
    const isLikely = isRandom || isPassword || (isNear && isSure(secrecy) && looksLikeAPassword(word));
    if (isLikely && isSecret(value, secrecy, false)) return [value];
    isNext &&= /^(?:is|was|set|to)$/.test(word);
    at = value.next;
  }
  return [];
}
