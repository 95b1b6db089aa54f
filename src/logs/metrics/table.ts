import { areMetrics, type Row } from './rows.js';

export interface TableLayout {
  delimiter: string;
  /** The header's line, from 1. A title or some notes may stand above it. */
  line: number;
}

const DELIMITERS = [',', ';', '\t'];
const LATEST_HEADER = 10;
/** A count has no decimals, so any mark between its thousands is only that. */
const GROUPED = /^\d{1,3}(?:[.,\s]\d{3})+$/;
const THOUSANDS = /^\d{1,3}(?:,\d{3})+(?:\.\d+)?$/;

/** Undefined for a table that holds no metrics. */
export function layoutOf(lines: readonly string[]): TableLayout | undefined {
  for (const [index, text] of lines.slice(0, LATEST_HEADER).entries()) {
    const delimiter = DELIMITERS.find((each) =>
      areMetrics(text.split(each).map((name) => name.replaceAll('"', '').trim())),
    );
    if (delimiter) return { delimiter, line: index + 1 };
  }
  return undefined;
}

/** A spreadsheet parts its cells with semicolons where the comma is its decimal mark. */
export function withPlainNumbers(row: Record<string, string>, { delimiter }: TableLayout): Row {
  for (const [name, cell] of Object.entries(row)) {
    if (/step|iter/i.test(name) && !/time|loss|_s$/i.test(name) && GROUPED.test(cell))
      row[name] = cell.replace(/\D/g, '');
    else if (delimiter === ';' && cell.includes(',')) row[name] = cell.replaceAll('.', '').replace(',', '.');
    else if (THOUSANDS.test(cell)) row[name] = cell.replaceAll(',', '');
  }
  return row;
}
