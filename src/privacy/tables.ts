import { lineBefore, matchAt, restOfLine } from '../secrets/span.js';

const HEADER = /^ *(?:JobID|JOBID|REASON)[ |].*\n(?:.+(?:\n|$))*/gm;
const RULER = /^-{2,}( -+)+ *$/;

/** Gets a cell, its column's lower-case heading, and its row's first cell. */
export type CellRewriter = (cell: string, column: string, id: string) => string;

/** Rewrites the Slurm tables in a text by cell, so that their columns survive, and all other text as it comes. */
export function rewriteTables(text: string, rewriteCell: CellRewriter, rewriteRest: (text: string) => string): string {
  if (!/JobID|JOBID|REASON/.test(text)) return rewriteRest(text);
  let result = '';
  let done = 0;
  for (const { 0: table, index } of text.matchAll(HEADER)) {
    result += rewriteRest(text.slice(done, index)) + rewriteTable(table.split('\n'), rewriteCell, rewriteRest);
    done = index + table.length;
  }
  return result + rewriteRest(text.slice(done));
}

function rewriteTable(
  [header = '', ...rows]: string[],
  rewriteCell: CellRewriter,
  rewriteRest: (text: string) => string,
): string {
  const split = splitterFor(header, rows[0] ?? '');
  const columns = split(header).map((heading) => heading.trim().toLowerCase());
  const separator = header.includes('|') ? '|' : '';
  const rewriteRow = (row: string): string => {
    const cells = split(row);
    // A log may go on below a table that it printed.
    if (cells.length !== columns.length || !(separator || /^ *\d/.test(row))) return rewriteRest(row);
    const id = cells[0]?.trim() ?? '';
    return cells
      .map((cell, at) => refit(cell, rewriteCell(cell.trim(), columns[at] ?? '', id), separator))
      .join(separator);
  };
  return [rewriteRest(header), ...rows.map(rewriteRow)].join('\n');
}

/** Cells keep their padding, so joining them gives the row back. */
function splitterFor(header: string, below: string): (row: string) => string[] {
  if (header.includes('|')) return (row) => row.split('|');
  if (!RULER.test(below)) return (row) => row.match(/\s*\S+(?:\s+$)?/g) ?? [];
  const starts = [...below.matchAll(/(?:^| )-+/g)].map(({ index }) => index);
  return (row) => starts.map((start, at) => row.slice(start, starts[at + 1]));
}

function refit(cell: string, value: string, separator: string): string {
  if (value === cell.trim()) return cell;
  if (separator) return value;
  // A cell keeps its width, and the end is what tells two placeholders apart.
  return ` ${value.slice(-Math.max(cell.trimEnd().length - 1, 6))}`.padStart(cell.trimEnd().length).padEnd(cell.length);
}

const OWNER_HEADING = /(?:USER|UID|OWNER|[Uu]ser(?:name)?|Owner)(?= {2}|\t| [A-Z])/g;
const HEADING_LINE = /^[ \t]*(?:[A-Za-z%][\w%/+()'.-]*(?:[ \t]+|\r?$)){3,}$/;
const ROWS = /(?:\n.+\r?){1,10000}/y;

/** Reads any table that has a column of users, as those of `ps`, `top`, `qstat` and `bjobs` have. */
export function readOwnerTables(text: string, readCell: CellRewriter): void {
  let done = 0;
  for (const { index } of text.matchAll(OWNER_HEADING)) {
    if (index < done) continue;
    const heading = lineBefore(text, index) + restOfLine(text, index);
    if (!HEADING_LINE.test(heading) || !/ {2}|\t/.test(heading.trim())) continue;
    const columns = heading
      .trim()
      .toLowerCase()
      .replace(/job id/, 'jobid')
      .split(/\s+/);
    done = text.indexOf('\n', index);
    for (const row of (done < 0 ? undefined : matchAt(ROWS, text, done))?.[0].split('\n').slice(1) ?? []) {
      const cells = row.trim().split(/\s+/);
      const isRuler = /^[\s=-]+$/.test(row);
      if (!isRuler && (cells.length < columns.length - 3 || !cells.slice(0, 3).some((cell) => /^\d/.test(cell)))) break;
      done += row.length + 1;
      // Further right, a cell with a space in it may have shifted the rest.
      const sure = cells.length === columns.length ? columns : columns.slice(0, 4);
      // PBS ends a job's id with its server's name.
      if (sure[0] === 'jobid') readCell(/^\d+\.([a-z][\w-]*)/.exec(cells[0] ?? '')?.[1] ?? '', 'host', '');
      if (!isRuler) for (const [at, column] of sure.entries()) readCell(cells[at] ?? '', column, '');
    }
  }
}
