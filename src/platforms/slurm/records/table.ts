import type { Citation } from '../../../model/report.js';
import { absorbSurplus, guessColumns, placeByShape, splitCells } from './cells.js';
import { meaningful, type Row } from './row.js';

/** Other names for sacct's fields, mostly squeue's. */
const ALIASES: Record<string, string> = {
  st: 'state',
  name: 'jobname',
  time: 'elapsed',
  timelimi: 'timelimit',
  nodes: 'nnodes',
  allocnodes: 'nnodes',
  cpus: 'alloccpus',
  ncpus: 'alloccpus',
  starttime: 'start',
};

const RULER = /^\s*-{2,}(?: +-+)*\s*$/;
/** Cells that hold a space, where spaces are all that parts the cells. */
const WORD = /CANCELLED by \d+\+?|None assigned|\([^)]*\)|\S+/g;

/** A table as sacct, squeue or sinfo prints it: with a delimiter, under a ruler of dashes, or parted by spaces. */
export class Table {
  private readonly indexOf = new Map<string, number>();
  private readonly source: Row['source'];
  private spans: [number, number][] | undefined;

  static fromHeader(header: string): Table {
    const delimiter = ['|', '\t', ';', ','].find((each) => header.trim().includes(each));
    const names = delimiter ? splitCells(header, delimiter) : header.trim().split(/\s+/);
    return new Table(
      names.map((name) => name.trim()),
      delimiter,
    );
  }

  static fromFirstRow(row: string): Table {
    return new Table(guessColumns(row.split('|')), '|');
  }

  private readonly columns: string[];

  private constructor(
    names: readonly string[],
    private readonly delimiter: string | undefined,
  ) {
    this.columns = names
      .map((name) => name.toLowerCase().replace(/[ _]/g, ''))
      .map((name) => (Object.hasOwn(ALIASES, name) ? (ALIASES[name] ?? name) : name));
    for (const [index, column] of this.columns.entries())
      if (!this.indexOf.has(column)) this.indexOf.set(column, index);
    const isQueue = names.includes('JOBID') && !this.indexOf.has('exitcode');
    this.source = isQueue ? 'squeue' : this.indexOf.has('jobid') || this.indexOf.has('jobidraw') ? 'sacct' : 'other';
  }

  private readonly has = (field: string): boolean => this.indexOf.has(field);

  /** Takes the line if it is the ruler under the header. */
  takeRuler(line: string): boolean {
    if (this.spans || this.delimiter || !RULER.test(line)) return false;
    const spans = [...line.matchAll(/-+/g)].map(({ index, 0: dashes }): [number, number] => [
      index,
      index + dashes.length,
    ]);
    if (spans.length === this.columns.length) this.spans = spans;
    return true;
  }

  /** A command that was given to `--wrap` may run on over many lines. */
  get endsInCommand(): boolean {
    return this.columns.findLast(Boolean) === 'submitline';
  }

  /** Whether a line break in a cell has split one row over these two lines. */
  isBrokenAcross(line: string, next: string): boolean {
    const { delimiter, columns } = this;
    if (!delimiter || !/^"?\d/.test(line) || /^"?\d/.test(next) || !next.includes(delimiter)) return false;
    return (
      splitCells(line, delimiter).length < columns.length &&
      splitCells(`${line} ${next}`, delimiter).length === columns.length
    );
  }

  /** Undefined when the line is no row of this table. */
  read(line: string, citation: Citation): Row | undefined {
    const cells = this.cellsOf(line);
    if (!cells) return undefined;
    const get = (field: string): string | undefined => {
      const index = this.indexOf.get(field);
      return index === undefined ? undefined : meaningful(cells[index]?.trim());
    };
    const isRow = this.source === 'other' || /^\d[\w[\],%:.+-]*$/.test(get('jobid') ?? get('jobidraw') ?? '');
    return isRow ? { source: this.source, get, has: this.has, citation } : undefined;
  }

  private cellsOf(line: string): string[] | undefined {
    const { columns, delimiter, spans } = this;
    if (spans?.every(([from, to]) => (line[from - 1] ?? ' ') === ' ' && (line[to] ?? ' ') === ' ')) {
      return spans.map(([from, to]) => line.slice(from, to));
    }
    const cells = delimiter ? splitCells(line, delimiter) : (line.match(WORD) ?? []);
    if (cells.length === columns.length) return cells;
    if (cells.length > columns.length) return absorbSurplus(columns, cells, delimiter ?? ' ');
    if (cells.length < 2) return undefined;
    if (delimiter) return cells.length > (this.indexOf.get('state') ?? 0) ? cells : undefined;
    const placed = placeByShape(columns, cells);
    return placed[this.indexOf.get('state') ?? -1] ? placed : undefined;
  }
}
