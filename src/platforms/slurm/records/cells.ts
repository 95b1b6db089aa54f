import { maxBy } from '../../../model/collections.js';
import { parseState } from './values.js';

const TIME = /^(?:\d{4}-\d\d-\d\d|Unknown$|None$|N\/A$)/;
const DURATION = /^(?:[\d-]+:[\d:.]+\+?|UNLIMITED|infinite|INVALID|Partition_.*)$/;
const SIZE = /^[\d.]+[KMGT][nc]?$|^0[nc?]?$/;
const COUNT = /^\d+$/;
const EXIT = /^\d+:\d+$/;

/** What a cell of these columns looks like, which is how cells that have shifted find their place. */
const SHAPES: Record<string, { test(cell: string): boolean }> = {
  jobid: /^\d/,
  jobidraw: /^\d/,
  state: { test: (cell) => !/[a-z]/.test(cell[0] ?? '') && parseState(cell) !== undefined },
  exitcode: EXIT,
  derivedexitcode: EXIT,
  submit: TIME,
  start: TIME,
  end: TIME,
  timestamp: TIME,
  elapsed: DURATION,
  timelimit: DURATION,
  totalcpu: DURATION,
  reqmem: SIZE,
  maxrss: SIZE,
  alloccpus: COUNT,
  nnodes: COUNT,
  workdir: /^\//,
};

/** Slurm escapes nothing, so these may hold the delimiter itself. */
const FREE_TEXT =
  /^(?:jobname|workdir|submitline|std(?:out|err)|comment|reason|nodelist.*|(?:req|alloc)tres|path|note)$/;
const MOST_SURPLUS = 64;

/** Rejoins a row that has more cells than columns, giving the surplus to the free-text columns where the rest fits best. */
export function absorbSurplus(columns: readonly string[], cells: readonly string[], delimiter: string): string[] {
  const lastFree = columns.findLastIndex((column) => FREE_TEXT.test(column));
  let at = 0;
  return columns.map((column, index) => {
    const surplus = cells.length - at - (columns.length - index);
    let extra = index === lastFree ? surplus : 0;
    if (index < lastFree && FREE_TEXT.test(column)) {
      const choices = Array.from({ length: Math.min(surplus, MOST_SURPLUS) + 1 }, (_, choice) => choice);
      extra = maxBy(choices, (choice) => fit(columns.slice(index + 1), cells.slice(at + 1 + choice))) ?? 0;
    }
    at += 1 + extra;
    return cells.slice(at - 1 - extra, at).join(delimiter);
  });
}

function fit(columns: readonly string[], cells: readonly string[]): number {
  return columns.filter((column, index) => SHAPES[column]?.test(cells[index] ?? '')).length;
}

/** Places the words of a row that has lost its blank cells. A word that could belong to several columns is left out. */
export function placeByShape(columns: readonly string[], words: readonly string[]): string[] {
  let at = 0;
  const placed = columns.map((column, index) => {
    const shape = SHAPES[column] ?? (column === 'jobname' && index === at ? /./ : undefined);
    const found = shape ? words.findIndex((word, place) => place >= at && shape.test(word)) : -1;
    const state = words.findIndex((word, place) => place >= at && SHAPES.state?.test(word));
    const passesState = state >= 0 && found > state && columns.indexOf('state') > index;
    if (found < 0 || passesState) return '';
    at = found + 1;
    return words[found] ?? '';
  });
  const countOf = (shape: unknown, cells: readonly string[]): number =>
    columns.filter((column, index) => SHAPES[column] === shape && cells[index] !== '').length;
  return placed.map((cell, index) => {
    const shape = SHAPES[columns[index] ?? ''];
    const isAmbiguous = (shape === SIZE || shape === DURATION) && countOf(shape, placed) < countOf(shape, columns);
    return isAmbiguous ? '' : cell;
  });
}

/** Names the columns of a table with no header, as far as their look tells. */
export function guessColumns(cells: readonly string[]): string[] {
  const state = cells.findIndex((cell, index) => index > 0 && SHAPES.state?.test(cell) && cell.length > 3);
  const exit = cells.findIndex((cell, index) => index > state && EXIT.test(cell));
  return cells.map((_, index) => ({ 0: 'jobid', [state]: 'state', [exit]: 'exitcode' })[index] ?? '');
}

/** Splits at a delimiter. Slurm never quotes, but a spreadsheet that saved the table again does. */
export function splitCells(line: string, delimiter: string): string[] {
  if (!line.startsWith('"') && (delimiter === '|' || !line.includes(`${delimiter}"`))) return line.split(delimiter);
  const cell = new RegExp(`[${delimiter}](?: *"((?:[^"]|"")*)" *(?=[${delimiter}]|$)|([^${delimiter}]*))`, 'g');
  return [...(delimiter + line).matchAll(cell)].map(([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare ?? '');
}
