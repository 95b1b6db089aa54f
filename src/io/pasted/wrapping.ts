const WIDTHS = { least: 60, most: 160 };
const TERMINAL_WIDTHS = [72, 76, 78, 79, 80, 100, 120, 132];
const LEAST_BREAKS = { kinds: 3, share: 0.08 };
const RULER = /^ ?([^\w\s])\1+$/;

export interface Wrapping {
  width: number;
  /** What the break replaced. */
  glue?: string;
  /** Whether a line was broken before the next. */
  breaks(line: string, next: string): boolean;
}

const widest = (lines: readonly string[]): number => lines.reduce((most, { length }) => Math.max(most, length), 0);
const goesOn = (ruler: string, next = ''): boolean => next !== '' && next === ruler.slice(-1).repeat(next.length);
const firstWordOf = (line: string): number => `${line} `.indexOf(' ');

/** The ways to break a line, each with the look of a break that a program seldom prints, and how many must have it. */
function waysToWrap(lines: readonly string[]): (Wrapping & { telltale: RegExp; least: number; isAtEdge?: true })[] {
  const width = widest(lines);
  // A mail program leaves a long word whole.
  const margin = widest(lines.filter((line) => line.trim().includes(' ')));
  const isFull = (line: string): boolean => line.length === width;
  return [
    {
      width,
      telltale: /\S \n\S/,
      least: 2,
      breaks: (line, next) =>
        line.endsWith(' ') ? line.length + firstWordOf(next) >= width : isFull(line) && !line.includes(' '),
    },
    { width, telltale: /[a-z]\n[a-z]/, least: TERMINAL_WIDTHS.includes(width) ? 1 : 3, isAtEdge: true, breaks: isFull },
    {
      width: margin,
      telltale: /[\w,:]\n[a-z/'"(]/,
      least: 2,
      glue: ' ',
      breaks: (line, next) => !next.startsWith(' ') && line.length + firstWordOf(next) >= margin,
    },
  ];
}

/** How a terminal or a mail program broke the text's long lines, if one did. */
export function wrappingOf(lines: readonly string[]): Wrapping | undefined {
  const isUsual = ({ width }: Wrapping): boolean => width >= WIDTHS.least && width <= WIDTHS.most;
  // A program that rules off its text at a width has also filled it to that width.
  const rulers = lines.filter((line, index) => RULER.test(line) && !goesOn(line, lines[index + 1]));
  const isRuled = ({ width }: Wrapping): boolean =>
    rulers.filter(({ length }) => Math.abs(length - width) <= 3).length >= 2;
  const ways = waysToWrap(lines).filter((way) => isUsual(way) && !isRuled(way));
  const judged = ways.map((way) => {
    // A table's rows are as wide, but begin alike.
    const sequels = lines.flatMap((line, index) => {
      const next = lines[index + 1] ?? '';
      if (next === '' || !way.breaks(line, next) || !/\w/.test(line)) return [];
      const [opening, sequel] = [line, next].map((each) => each.replace(/\d+/g, '').slice(0, 6));
      return opening === sequel ? [] : { sequel, isTelltale: way.telltale.test(`${line.slice(-2)}\n${next[0]}`) };
    });
    const kinds = (some: typeof sequels): number => new Set(some.map(({ sequel }) => sequel)).size;
    const isEnough = kinds(sequels) >= LEAST_BREAKS.kinds && sequels.length >= LEAST_BREAKS.share * lines.length;
    const full = lines.filter(({ length }) => length === way.width).length;
    // Breaks that all fall on the last column were not made between words.
    const fits = way.isAtEdge || full < 0.7 * sequels.length;
    return { way, telltales: isEnough && fits ? kinds(sequels.filter(({ isTelltale }) => isTelltale)) : 0 };
  });
  return judged.find(({ way, telltales }) => telltales >= way.least)?.way;
}

/** A joined line takes the number of its first piece, and empty lines stand for the others. */
export function rejoined(text: string): { text: string; width: number } | undefined {
  const pieces = text.split(/\r?\n/);
  const wrapping = wrappingOf(pieces);
  if (!wrapping) return undefined;
  const lines = pieces.map(() => '');
  let first = 0;
  for (const [at, piece] of pieces.entries()) {
    lines[first] += at === first ? piece : (wrapping.glue ?? '') + piece;
    const next = pieces[at + 1];
    if (!next || !wrapping.breaks(piece, next)) first = at + 1;
  }
  return { text: lines.join('\n'), width: wrapping.width };
}
