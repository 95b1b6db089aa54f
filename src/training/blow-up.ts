// A simulation can blow up to absurd figures and never print a NaN.
import { groupBy, maxBy, median } from '../model/collections.js';
import type { LogDigest, Observation, ProgressMark } from '../model/event.js';
import { formatMeasure } from '../model/format.js';
import { numericalState } from '../model/record-event.js';

const FIGURE = /(?<![\w.])[-+]?\d+(?:\.\d+)?(?:[ed][-+]?\d+)?(?![\w.])/gi;
/** No healthy quantity grows by this factor within a run, and a counter of bytes or operations is not written so. */
const ABSURD = { factor: 1e15, written: /\d[ed]\+?(?:1[5-9]|[2-9]\d|\d{3})\b/i };
/** From here on it has plainly left its range. */
const DEPARTED = 1e3;
const FEWEST_MARKS = 6;
/** It must hold to within this many lines of the last ordinary one. */
const AT_THE_END = 100;

const figuresOf = ({ citation }: ProgressMark): number[] =>
  (citation.text.match(FIGURE) ?? []).map((figure) => Math.abs(Number(figure.replace(/d/i, 'e'))));

/** Where a figure that the log repeats began a growth from which it never came back. */
export function blowUpIn(log: LogDigest): Observation | undefined {
  const end = log.lastActivity.at(-1)?.citation.line ?? 0;
  const isLastAbsurd = ({ citation }: ProgressMark): boolean =>
    end - (citation.line ?? 0) <= AT_THE_END && ABSURD.written.test(citation.text);
  if (!log.progress.slice(-AT_THE_END).some(isLastAbsurd)) return undefined;
  const growths = [...groupBy(log.progress, ({ shape }) => shape).values()]
    .filter((marks) => marks.length >= FEWEST_MARKS && isLastAbsurd(marks.at(-1) as ProgressMark))
    .flatMap(growthsIn);
  const first = maxBy(growths, ({ onset }) => -(onset.citation.line ?? 0));
  if (!first) return undefined;
  const { onset, last, usual, final } = first;
  // The program's own word on it says more.
  const isReported = ({ category, tentative, lastLine }: Observation): boolean =>
    category === 'numerical' && !tentative && (lastLine ?? 0) >= (onset.citation.line ?? 0);
  if (log.events.some(isReported)) return undefined;
  return numericalState({
    rule: 'wording/numerical',
    vague: true,
    summary: `The solution blew up: a figure on this line grew from about ${formatMeasure(usual)} to ${formatMeasure(final)} by the end.`,
    signature: 'the solution blew up',
    citation: onset.citation,
    related: [last.citation],
    time: onset.time,
    outputBefore: log.output,
    lastLine: last.citation.line,
  });
}

function growthsIn(marks: readonly ProgressMark[]) {
  const rows = marks.map(figuresOf);
  return (rows.at(-1) ?? []).flatMap((final, column) => {
    const values = rows.map((row) => row[column] ?? 0);
    const usual = median(values.slice(0, Math.max(3, values.length / 10))) ?? 0;
    const level = Math.max(1, usual);
    const from = values.findLastIndex((value) => value < DEPARTED * level) + 1;
    // A placeholder such as 1e30 for "none" stays as it is.
    if (usual === 0 || final < ABSURD.factor * level || new Set(values.slice(from)).size < 2) return [];
    return { onset: marks[from] as ProgressMark, last: marks.at(-1) as ProgressMark, usual, final };
  });
}
