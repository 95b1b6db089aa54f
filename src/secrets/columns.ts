import type { Secrecy } from './names.js';
import { looksChosen, looksRandom } from './randomness.js';
import { lineBefore, matchAt, restOfLine, type Span } from './span.js';
import { isStandIn } from './values.js';

const COLUMN_BREAK = /[|│┃,\t]| {2,}/;
const MOST_ROWS = 200;

/** The cells below a table's heading, which ends at `end`. */
export function inColumn(text: string, end: number, secrecy: Secrecy): Span[] {
  const [before, rest] = [lineBefore(text, end), restOfLine(text, end)];
  if (before.length + rest.length > 250 || /[=:"']\s*\w*$/.test(before) || /[=:]/.test(rest)) return [];
  const headings = `${before}${rest}`.split(COLUMN_BREAK);
  if (headings.length < 2) return [];
  const column = before.split(COLUMN_BREAK).length - 1;
  const spans: Span[] = [];
  for (let at = end + rest.length, rows = 0; rows < MOST_ROWS && matchAt(/\r?\n/y, text, at); rows++) {
    at = text.indexOf('\n', at) + 1;
    const row = restOfLine(text, at);
    const cells = row.split(COLUMN_BREAK);
    const isRuler = /^[^\p{L}\d]+$/u.test(row);
    const cell = cells[column]?.trim() ?? '';
    const isLikely =
      cells.length === headings.length && (secrecy === 'password' ? looksChosen(cell) : looksRandom(cell));
    if (!isRuler && !isLikely) break;
    const start = at + row.indexOf(cell);
    if (isLikely && !isStandIn({ text: cell, isQuoted: false }) && !/["\\]/.test(cell))
      spans.push({ start, end: start + cell.length });
    at += row.length;
  }
  return spans;
}
