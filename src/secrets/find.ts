import { memoised } from '../model/memo.js';
import { namedSecrets } from './named.js';
import { placedSecrets } from './placed.js';
import { shapedSecrets } from './shaped.js';
import { covered, joined, type Span } from './span.js';

/** The secrets that a text gives away by a name, a place or a shape. They may overlap. */
export function findSecrets(text: string): Span[] {
  return [...namedSecrets(text), ...placedSecrets(text), ...shapedSecrets(text)].filter(
    ({ start, end }) => end > start,
  );
}

const spansIn = memoised((text) => joined(findSecrets(text)));

/** One line is asked about several times in a row. */
let latest = { text: '', spans: [] as Span[] };

function spansOf(text: string): Span[] {
  if (text !== latest.text) latest = { text, spans: spansIn(text) };
  return latest.spans;
}

/** A secret and what shows it to be one lie within this of each other. */
const CONTEXT = 16_384;

/** `text.slice`, masked first if it cuts, since half a secret cannot be recognised. */
export function maskedSlice(text: string, start: number, end: number): string {
  if (start === 0 && end >= text.length) return text;
  const near = text.slice(0, end + CONTEXT);
  return covered(near, spansOf(near), start, end).slice(0, end - start);
}

/** A part of a line, without what the whole line shows to be secret. */
export function maskedPart(part: string, whole: string): string {
  const spans = spansOf(whole);
  if (spans.length === 0 || part === '') return part;
  const first = whole.indexOf(part);
  if (first < 0) return covered(part, joined(findSecrets(part)));
  // A short part, such as a rank, may also occur inside a secret by chance.
  if (covered(whole, spans).includes(part)) return part;
  return covered(whole, spans, first, first + part.length);
}
