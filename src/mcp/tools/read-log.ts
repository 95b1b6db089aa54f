import { z } from 'zod';
import type { LineReading, LogLine } from '../../features/session/masked-lines.js';
import { type Page, readRange, readTail, searchLines } from '../../features/session/read-log.js';
import { FirstfaultError } from '../../model/errors.js';
import type { ByteSource } from '../../model/evidence.js';
import { formatCount, plural } from '../../model/format.js';
import { printableLine } from '../../render/printable.js';
import { BUDGET, fit, type Reply } from '../budget.js';
import { type Cut, cutField, defineTool, maxTokens, NOTICE, quotingText, resultOf, type ToolCall } from '../tool.js';

const CONTEXT_OF_A_LINE = 15;
const SHORTEST_LINE = 80;
const LONGEST_LINE = 300_000;

const input = z.strictObject({
  file: z.string().min(1).max(4096).describe("A citation's file as diagnose gave it, a path, or a gs:// URL"),
  line: z.int().positive().optional().describe('Show the lines around this one'),
  search: z.string().min(1).max(1000).optional().describe('Show the lines that match this RE2 pattern'),
  ignore_case: z.boolean().default(false),
  context: z.int().min(0).max(500).optional().describe('Lines on each side. Default: 15 for line, 0 for search'),
  start_line: z.int().positive().optional().describe('Read or search from this line on'),
  limit: z.int().min(1).max(2000).default(40).describe('The most lines, or matches of a search'),
  max_line_chars: z.int().min(SHORTEST_LINE).max(LONGEST_LINE).default(500),
  max_tokens: maxTokens(BUDGET.summary),
});

type Input = z.output<typeof input>;

export const readLog = defineTool({
  name: 'read_log',
  title: 'Read part of a log',
  description:
    'Reads a few numbered lines of a log of any size, compressed or not: those around a cited line, the matches of a search, ' +
    'a page from start_line, or by default the end. Secrets are masked.',
  isOpenWorld: true,
  input,
  output: resultOf({
    file: z.string(),
    lines: z.array(z.object({ line: z.number(), text: z.string(), match: z.boolean().optional() })),
    total_lines: z.number().optional().describe('Present when the log was read to its end'),
  }),
  async run(given, call) {
    if (given.line !== undefined && (given.search !== undefined || given.start_line !== undefined)) {
      throw new FirstfaultError('usage', 'line cannot go with search or start_line; give line alone, or leave it out.');
    }
    const page = await call.session.readLog(call, given.file, (source, reading) => readPage(source, given, reading));
    const wanted = given.line ?? given.start_line ?? 0;
    if (given.search === undefined && page.totalLines !== undefined && wanted > page.totalLines) {
      const size = plural(page.totalLines, 'line');
      throw new FirstfaultError('usage', `${given.file} has only ${size}; leave the line out to read its end.`);
    }
    return pageReply(page, given, call);
  },
});

function readPage(source: ByteSource, given: Input, reading: LineReading): Promise<Page> {
  const { line, search, start_line: from, limit, context } = given;
  if (search !== undefined) {
    const options = { pattern: search, ignoreCase: given.ignore_case, from: from ?? 1, context: context ?? 0 };
    return searchLines(source, { ...options, mostMatches: limit }, reading);
  }
  const reach = context ?? CONTEXT_OF_A_LINE;
  if (line !== undefined) return readRange(source, line - reach, line + reach, reading);
  return from === undefined ? readTail(source, limit, reading) : readRange(source, from, from + limit - 1, reading);
}

/** A tight budget drops the lines farthest from the one that matters most. Only then does that line get shorter. */
function pageReply(page: Page, given: Input, call: ToolCall): Promise<Reply> {
  const { lines } = page;
  const centre = Math.max(0, mostWanted(lines, given));
  const file = call.session.scrub(given.file);
  const halvings = Math.floor(Math.log2(given.max_line_chars / SHORTEST_LINE));
  return fit(given.max_tokens, halvings + lines.length, (size) => {
    const reach = Math.max(0, size - halvings);
    const width = given.max_line_chars >> Math.max(0, halvings - size);
    const kept = lines.slice(Math.max(0, centre - reach), centre + reach + 1);
    const shown = kept.map((each) => ({
      line: each.line,
      text: shorten(each, width),
      ...(each.matchAt !== undefined && { match: true }),
    }));
    const { cut } = cutField(...neighbourCuts(page, kept, given, call), longLineCut(kept, width, file));
    const data = { notice: NOTICE, file, lines: shown, total_lines: page.totalLines, cut };
    return { data, text: quotingText(`${heading(file, page, given)}\n${shown.map(quote).join('\n')}`, cut) };
  });
}

function mostWanted(lines: readonly LogLine[], { line, search, start_line }: Input): number {
  if (search !== undefined) return lines.findIndex((each) => each.matchAt !== undefined);
  if (line !== undefined) return lines.findIndex((each) => each.line === line);
  return start_line === undefined ? lines.length - 1 : 0;
}

function neighbourCuts(page: Page, kept: readonly LogLine[], given: Input, { again }: ToolCall): (Cut | false)[] {
  const [first = 1, last = 0] = [kept[0]?.line, kept.at(-1)?.line];
  const isSearch = given.search !== undefined;
  const dropped = page.lines.find((each) => each.line > last && (!isSearch || each.matchAt !== undefined));
  const next = dropped?.line ?? page.nextLine;
  if (isSearch) {
    const lostContext = next === undefined && kept.length < page.lines.length;
    return [
      next !== undefined && again('later matches', { start_line: next }),
      lostContext && again('some lines around the matches', { max_tokens: 4 * given.max_tokens }),
    ];
  }
  const paging = { line: undefined, context: undefined };
  const limit = Math.min(first - 1, kept.length);
  const isReadingOn = given.start_line !== undefined;
  return [
    first > 1 && !isReadingOn && again('earlier lines', { ...paging, start_line: first - limit, limit }),
    next !== undefined && again('later lines', { ...paging, start_line: next }),
  ];
}

function longLineCut(kept: readonly LogLine[], width: number, file: string): Cut | undefined {
  const long = kept.filter(({ text }) => text.length > width);
  const [first] = long;
  if (!first) return undefined;
  const { length } = first.text;
  const max_line_chars = Math.min(LONGEST_LINE, length);
  const max_tokens = Math.min(BUDGET.most, BUDGET.summary + 2 * Buffer.byteLength(first.text));
  return {
    what: `part of ${plural(long.length, 'long line')}`,
    tool: 'read_log',
    arguments: { file, line: first.line, context: 0, max_line_chars, max_tokens },
  };
}

/** Keeps a match's surroundings, or else both ends: a progress bar's last state and an error come at the end. */
function shorten({ text, matchAt }: LogLine, width: number): string {
  if (text.length <= width) return text;
  const gap = (count: number): string => (count > 0 ? `[…${formatCount(count)} characters…]` : '');
  const half = width >> 1;
  if (matchAt === undefined) return `${text.slice(0, half)}${gap(text.length - 2 * half)}${text.slice(-half)}`;
  const start = Math.max(0, Math.min(matchAt - (half >> 1), text.length - width));
  return `${gap(start)}${text.slice(start, start + width)}${gap(text.length - start - width)}`;
}

function heading(file: string, { lines, totalLines }: Page, { search }: Input): string {
  const size = totalLines === undefined ? '' : ` (${plural(totalLines, 'line')})`;
  return `${printableLine(file)}${size}${search !== undefined && lines.length === 0 ? ': no match' : ''}`;
}

/** Every quoted line starts with its number, so none can pass for the server's own words. */
function quote({ line, text, match }: { line: number; text: string; match?: boolean }): string {
  return `${line}${match ? '>' : '|'} ${text}`;
}
