import { styleText } from 'node:util';
import { groupBy } from '../../model/collections.js';
import { clip, formatCount } from '../../model/format.js';
import type { Citation } from '../../model/report.js';
import { locate, type Pair } from '../phrases.js';
import { printable, printableLine } from '../printable.js';

export interface TextStyle {
  /** Use terminal colours. */
  color?: boolean;
  /** The columns to wrap at. Without it, nothing is wrapped. */
  width?: number;
}

export type Tone = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** The caller has decided on colour. */
const WHATEVER_STDOUT_IS = { validateStream: false };
const LABEL_COLUMNS = 14;
const MARGIN = ' '.repeat(LABEL_COLUMNS);
const NARROWEST = 40;
const WIDEST = 160;
/** A longer file name gets a line of its own above its quotations. */
const LONGEST_INLINE_PLACE = 30;

/** Lays text out in a label column and a text column. Every method returns lines that are safe for a terminal. */
export class Layout {
  private readonly paint: (tone: Tone, text: string) => string;
  private readonly width: number;

  /** Text beyond `longest` characters is clipped. */
  constructor(
    { color = false, width }: TextStyle = {},
    private readonly longest = Number.POSITIVE_INFINITY,
  ) {
    this.paint = (tone, text) => (color ? styleText(tone, text, WHATEVER_STDOUT_IS) : text);
    this.width = width ? Math.min(WIDEST, Math.max(NARROWEST, width)) : Number.POSITIVE_INFINITY;
  }

  /** A bold line, with a badge at the right edge. */
  headline(text: string, tone: Tone, badge = ''): string[] {
    const lines = wrap(printableLine(text), this.width);
    const painted = lines.map((line) => this.paint('bold', this.paint(tone, line)));
    if (!badge) return painted;
    const gap = Math.min(this.width, 100) - (lines.at(-1)?.length ?? 0) - badge.length;
    if (gap < 2 && Number.isFinite(this.width)) return [...painted, this.paint('dim', badge)];
    return [...painted.slice(0, -1), `${painted.at(-1)}${' '.repeat(Math.max(gap, 2))}${this.paint('dim', badge)}`];
  }

  /** One label beside its texts, each of which starts a line. Empty texts are left out. */
  row(label: string, texts: string | readonly string[], tone?: Tone): string[] {
    const name = printableLine(label);
    const lead = name.padEnd(LABEL_COLUMNS - 1).length + 1;
    const lines = [texts].flat().flatMap((text) => (text ? wrap(this.fit(text), this.width - lead) : []));
    return lines.map((line, index) => {
      const start = index === 0 && name ? this.paint('bold', name) + ' '.repeat(lead - name.length) : MARGIN;
      return start + (tone ? this.paint(tone, line) : line);
    });
  }

  rows(pairs: readonly Pair[], indent = ''): string[] {
    return pairs.flatMap(([label, text]) => this.row(indent + label, text ?? ''));
  }

  /** Never wrapped or clipped: a part of a command could do something else. */
  command(command: string | undefined): string[] {
    if (!command) return [];
    if (command.length > 2 * this.longest) {
      return this.row('', `(--verbose prints the command: ${formatCount(command.length)} characters)`, 'dim');
    }
    const lines = printable(command).split('\n');
    return lines.map((line, index) => `${MARGIN}${index === 0 ? '$' : ' '} ${this.paint('cyan', line)}`);
  }

  /** Verbatim lines, each beside its place. */
  quotes(citations: readonly Citation[]): string[] {
    if (citations.every((citation) => locate(citation).length <= LONGEST_INLINE_PLACE)) {
      return this.beside(citations.map((citation) => [locate(citation), citation.text.trim()]));
    }
    return [...groupBy(citations, (citation) => citation.file)].flatMap(([file, same]) => [
      `  ${this.paint('dim', this.fit(file))}`,
      ...this.beside(same.map(({ line, text }) => [String(line ?? '').padStart(LABEL_COLUMNS - 4), text.trim()])),
    ]);
  }

  /** Aligned columns under a bold heading row. The last column is clipped to the width. */
  table(rows: readonly (readonly string[])[]): string[] {
    const cells = rows.map((row) => row.map((cell) => this.fit(cell)));
    const widths = (cells[0] ?? []).map((_, at) =>
      cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
    );
    return cells
      .map((row) =>
        clip(
          row
            .map((cell, at) => cell.padEnd(widths[at] ?? 0))
            .join('  ')
            .trimEnd(),
          this.width,
        ),
      )
      .map((line, index) => (index === 0 ? this.paint('bold', line) : line));
  }

  /** A titled block of raw text, neither wrapped nor clipped. */
  verbatim(title: string, text: string): string[] {
    const lines = printable(text).trimEnd().split('\n');
    return [this.paint('bold', printableLine(title)), ...lines.map((line) => `  ${line}`.trimEnd())];
  }

  private beside(pairs: readonly (readonly [place: string, text: string])[]): string[] {
    const columns = Math.max(...pairs.map(([place]) => place.length));
    return pairs.flatMap(([place, text]) =>
      wrap(this.fit(text), Math.max(this.width - columns - 4, NARROWEST / 2)).map(
        (line, index) => `  ${this.paint('dim', (index === 0 ? printableLine(place) : '').padEnd(columns))}  ${line}`,
      ),
    );
  }

  private fit(text: string): string {
    return clip(printableLine(text), this.longest);
  }
}

/** Blocks of lines with a blank line between them. Empty blocks are left out. */
export function joinBlocks(blocks: readonly (readonly string[])[]): string {
  const filled = blocks.filter((block) => block.length > 0);
  return `${filled.map((block) => block.join('\n')).join('\n\n')}\n`;
}

/** Breaks only at spaces, so that a long path stays whole. */
function wrap(text: string, columns: number): string[] {
  const lines: string[] = [];
  let start = 0;
  while (text.length - start > columns) {
    const before = text.lastIndexOf(' ', start + columns);
    const end = before > start ? before : text.indexOf(' ', start + 1);
    if (end < 0) break;
    lines.push(text.slice(start, end).trimEnd());
    for (start = end; text[start] === ' '; ) start++;
  }
  return start < text.length || lines.length === 0 ? [...lines, text.slice(start)] : lines;
}
