import { memoised } from './memo.js';

const SIGNATURE_LENGTH = 160;
// Each is tried only where a match can start, rather than again at every letter of a word.
const PATH = /(?:(?<![^\s'"`=(:,])|(?=\)))[^\s'"`=(:,]*\/[^\s'"`),]*/g;
const WORD_WITH_DIGIT = /(?<![\w.+-])[A-Za-z_.+-]*\d[\w.+-]*/g;

/** Masks what differs between repeats of one fault: paths, and every word that holds a digit. */
export const signatureOf = memoised((message) =>
  message
    .slice(0, 2 * SIGNATURE_LENGTH)
    .replace(PATH, '<path>')
    .replace(WORD_WITH_DIGIT, '#')
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim()
    .slice(0, SIGNATURE_LENGTH),
);
