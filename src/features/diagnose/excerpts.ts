import type { Context } from '../../gather/context.js';
import { readLines } from '../../io/log-parts.js';
import { groupBy, isDefined } from '../../model/collections.js';
import { sortedSet } from '../../model/format.js';
import type { Citation, Excerpt, Report } from '../../model/report.js';
import { printable } from '../../render/printable.js';

/** More before than after: a traceback stands above its message. */
const LINES_BEFORE = 12;
const LINES_AFTER = 5;
const MOST_CITATIONS = 80;
const MOST_FILES = 24;

/** The lines around a report's citations, the most telling citations first. */
export async function gatherExcerpts(report: Report, { logSources, options }: Context): Promise<Excerpt[]> {
  const cited = citationsOf(report).filter(({ file, line }) => line !== null && logSources.has(file));
  const excerpts: Excerpt[] = [];
  for (const [file, citations] of [...groupBy(cited.slice(0, MOST_CITATIONS), (each) => each.file)].slice(
    0,
    MOST_FILES,
  )) {
    const source = logSources.get(file);
    const wanted = sortedSet(citations.flatMap(({ line }) => around(line ?? 0)));
    if (source) excerpts.push(...runsOf(file, await readLines(source, wanted, options.signal)));
  }
  return excerpts;
}

function citationsOf({ cause, groups, otherFaults, fallout, ruledOut, details }: Report): Citation[] {
  const clues = [...otherFaults, ...fallout, ...ruledOut, ...(details?.timeline ?? [])];
  return [
    ...(cause?.evidence ?? []),
    ...groups.flatMap((group) => group.evidence.slice(0, 3)),
    ...clues.map((clue) => clue.evidence).filter(isDefined),
  ];
}

function around(line: number): number[] {
  const first = Math.max(1, line - LINES_BEFORE);
  return Array.from({ length: line + LINES_AFTER - first + 1 }, (_, index) => first + index);
}

function runsOf(file: string, lines: ReadonlyMap<number, string>): Excerpt[] {
  const excerpts: Excerpt[] = [];
  for (const [number, text] of lines) {
    if (!lines.has(number - 1)) excerpts.push({ file, firstLine: number, lines: [] });
    // Controls go before masking, so that none can stand between a secret and its name.
    excerpts.at(-1)?.lines.push(printable(text));
  }
  return excerpts;
}
