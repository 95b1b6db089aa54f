// What else the evidence shows, beside the fault.
import { uniqueBy } from '../../model/collections.js';
import type { Clue } from '../../model/report.js';
import { describeClue, describeOtherRun } from '../phrases.js';
import { factsOf, isAmong, setAside } from '../selection.js';
import type { Sheet } from './sheet.js';

export function findingLines(sheet: Sheet): string[] {
  const { report, layout, limits, isVerbose } = sheet;
  const quoted = isVerbose ? [] : (report.cause?.evidence.slice(0, limits.quotes) ?? []);
  const unquoted = (all: Clue[]): Clue[] => all.filter(({ evidence }) => !isAmong(evidence, quoted));
  const { open, cleared } = setAside(report);
  return [
    ...sheet.facts(factsOf(report)),
    ...clues(sheet, 'Also failed', report.otherFaults, 'other fault', Math.max(1, limits.clues)),
    ...clues(sheet, 'Fallout', unquoted(report.fallout), 'fallout message'),
    ...clues(sheet, 'Also seen', unquoted(open), 'other error'),
    ...clues(sheet, 'Ruled out', cleared, 'ruled-out message'),
    ...hypotheses(sheet),
    ...missing(sheet),
    ...layout.row(
      'Other runs',
      sheet.take(report.otherRuns ?? [], limits.clues + 1, 'other run').map(describeOtherRun),
    ),
  ];
}

function clues(sheet: Sheet, label: string, all: readonly Clue[], noun: string, limit = sheet.limits.clues): string[] {
  const { report, layout, isVerbose } = sheet;
  const knownFile = report.cause?.evidence[0]?.file ?? report.subject.label;
  // Clues that read alike come last, so that they are the first to be cut.
  const varied = [...new Set([...uniqueBy(all, ({ summary }) => summary), ...all])];
  return sheet
    .take(varied, limit, noun)
    .flatMap((clue, index) => [
      ...layout.row(index === 0 ? label : '', describeClue(clue, knownFile)),
      ...layout.quotes(isVerbose && clue.evidence ? [clue.evidence] : []),
    ]);
}

function hypotheses(sheet: Sheet): string[] {
  const { report, layout, limits } = sheet;
  const reasons = (all: string[]): string => all.map((reason) => reason.replace(/\.$/, '')).join('; ');
  return sheet
    .take(report.hypotheses, limits.hypotheses, 'hypothesis', 'hypotheses')
    .flatMap((hypothesis) => [
      ...layout.row('Hypothesis', hypothesis.claim),
      ...layout.row('  for', reasons(hypothesis.for)),
      ...layout.row('  against', reasons(hypothesis.against)),
    ]);
}

function missing(sheet: Sheet): string[] {
  const { report, layout, limits } = sheet;
  return sheet
    .take(report.missing, limits.missing, 'missing item')
    .flatMap(({ what, command }, index) => [
      ...layout.row(index === 0 ? 'Missing' : '', what),
      ...layout.command(command === report.next?.command ? undefined : command),
    ]);
}
