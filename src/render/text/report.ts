import { plural } from '../../model/format.js';
import type { Details, Report } from '../../model/report.js';
import { changeLines } from '../changes.js';
import { describeRedaction, describeTail, headline, numberLines, pairsOf } from '../phrases.js';
import { confidenceOf, type Mood, moodOf } from '../selection.js';
import { describeCandidate, describeReasons } from '../why.js';
import { inBrief } from './brief.js';
import { type Limits, NO_LIMITS, SHRINKING_LIMITS } from './budget.js';
import { faultLines, nextStepLines } from './fault.js';
import { findingLines } from './findings.js';
import { joinBlocks, Layout, type TextStyle, type Tone } from './layout.js';
import { Sheet, type SheetStyle } from './sheet.js';

const SCREEN_LINES = 27;
/** For a narrow terminal, which wraps more, and for each further cause, which needs its own fix. */
const EXTRA_LINES = 3;
const MOST_ROOMY_GROUPS = 5;
const MOST_CHANGES = 5;
const NARROW_COLUMNS = 100;
/** The next step is worth more room than the rest. */
const ROOMY_CHARACTERS = 400;

/** Logs run to as few as 1.7 characters a token, so this keeps a report under 2,000 tokens. */
const SCREEN_CHARACTERS = 3300;

const TONES: Record<Mood, Tone> = { bad: 'red', good: 'green', unsure: 'yellow' };

export function renderText(report: Report, { verbose, ...style }: TextStyle & { verbose?: boolean }): string {
  if (!verbose) return renderScreen(report, style).text;
  const sheet = new Sheet(report, style, NO_LIMITS);
  return joinBlocks([...blocksOf(sheet), ...(report.details ? detailBlocks(report.details, sheet.layout) : [])]);
}

/** As much of a report as fits one screen. */
export function renderScreen(whole: Report, style: SheetStyle): { text: string; isCut: boolean } {
  const report = inBrief(whole);
  const isNarrow = style.width !== undefined && style.width < NARROW_COLUMNS;
  const furtherCauses = Math.min(MOST_ROOMY_GROUPS, Math.max(0, report.groups.length - 1));
  const mostLines = SCREEN_LINES + EXTRA_LINES * (Number(isNarrow) + furtherCauses);
  // The candidates and the changes were asked for, so they take no room from the rest.
  const measured = { ...report, why: undefined, changes: undefined };
  const fits = (limits: Limits): boolean => {
    const text = joinBlocks(blocksOf(new Sheet(measured, { width: style.width }, limits)));
    return text.length <= SCREEN_CHARACTERS && text.split('\n').length - 1 <= mostLines;
  };
  const sheet = new Sheet(report, style, SHRINKING_LIMITS.find(fits) ?? (SHRINKING_LIMITS.at(-1) as Limits));
  return { text: joinBlocks(blocksOf(sheet)), isCut: sheet.isCut };
}

function blocksOf(sheet: Sheet): string[][] {
  const { report, layout, limits, style, isVerbose } = sheet;
  const { groups, next } = report;
  const roomy = new Layout(style, Math.max(limits.characters, ROOMY_CHARACTERS));
  return [
    layout.headline(headline(report), TONES[moodOf(report)], confidenceOf(report)),
    faultLines(sheet),
    [...findingLines(sheet), ...sheet.notShown()],
    nextStepLines(next && groups.length > 1 ? { ...next, action: `Group 1: ${next.action}` } : next, roomy, isVerbose),
    changes(sheet),
    candidates(sheet),
    roomy.row('Redacted', describeRedaction(report.redacted), 'dim'),
  ];
}

function changes(sheet: Sheet): string[] {
  const { report, layout, isVerbose } = sheet;
  if (!report.changes) return [];
  if (report.changes.length === 0) return layout.row('Changed', 'No change was found.');
  const shown = report.changes.slice(0, isVerbose ? undefined : MOST_CHANGES);
  const left = report.changes.length - shown.length;
  const rest = left > 0 ? sheet.leftOut(`and ${plural(left, 'lesser change')}`) : '';
  return [...changeLines(shown, layout), ...layout.row('', rest, 'dim')];
}

function candidates({ report, layout }: Sheet): string[] {
  return (report.why ?? []).flatMap((each) => [
    ...layout.row('Candidate', describeCandidate(each)),
    ...layout.quotes(each.citation ? [each.citation] : []),
    ...layout.row('', describeReasons(each), 'dim'),
  ]);
}

function detailBlocks({ checklist, records, tail }: Details, layout: Layout): string[][] {
  return [
    layout.rows(pairsOf(checklist)),
    ...records.map(({ name, text }) => layout.verbatim(name, text)),
    tail.length > 0 ? layout.verbatim(describeTail(tail), numberLines(tail)) : [],
  ];
}
