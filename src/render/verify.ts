import type { Verification, VerifiedRun } from '../model/verification.js';
import { describeFate, describeRun, whereabouts } from './phrases.js';
import { renderJson } from './printable.js';
import { nextStepLines } from './text/fault.js';
import { joinBlocks, Layout, type TextStyle, type Tone } from './text/layout.js';

const LONGEST_TEXT = 240;

const RESULTS: Record<Verification['result'], [words: string, tone: Tone]> = {
  fixed: ['Fixed', 'green'],
  'same-fault': ['The same fault', 'red'],
  'new-fault': ['A new fault', 'red'],
  'not-reached': ['Not yet as far', 'yellow'],
  inconclusive: ['Cannot tell', 'yellow'],
};

export function renderVerification(
  verification: Verification,
  { format = 'text', ...style }: TextStyle & { format?: 'text' | 'json' } = {},
): string {
  if (format === 'json') return renderJson(verification);
  const { result, summary, before, after, warnings, next } = verification;
  const layout = new Layout(style, LONGEST_TEXT);
  const [words, tone] = RESULTS[result];
  return joinBlocks([
    layout.headline(`${words}. ${summary}`, warnings.length > 0 ? 'yellow' : tone),
    runLines('Before', before, layout),
    runLines('After', after, layout),
    warnings.flatMap(({ summary: text, evidence }) => [
      ...layout.row('Warning', text, 'yellow'),
      ...layout.quotes(evidence ? [evidence] : []),
    ]),
    nextStepLines(next, new Layout(style)),
  ]);
}

function runLines(label: string, run: VerifiedRun, layout: Layout): string[] {
  const { cause } = run;
  if (!cause) return layout.row(label, `${describeFate(run)}: ${run.concern ?? 'no fault found'}`);
  return [
    ...layout.row(label, describeRun(run)),
    ...layout.quotes(cause.evidence.slice(0, 1)),
    ...layout.rows(whereabouts(cause), '  '),
  ];
}
