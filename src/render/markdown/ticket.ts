import { groupBy } from '../../model/collections.js';
import { formatCount } from '../../model/format.js';
import type { Cause, Citation, Clue, Details, Group, Hypothesis, NextStep, Report, Why } from '../../model/report.js';
import { VERSION } from '../../model/version.js';
import { CATEGORY_LABELS } from '../../model/vocabulary.js';
import { describeChange } from '../changes.js';
import * as phrases from '../phrases.js';
import { factsOf, hasMany, linesAround, setAside, unquotedLastWords } from '../selection.js';
import { describeCandidate, describeReasons } from '../why.js';
import { blocks, code, document, fenced, inline, list, table } from './syntax.js';

/** These keep a ticket within the 65,536 characters that a GitHub issue may hold, for all but extreme jobs. */
const MOST_ITEMS = 15;
const MOST_MEMBER_CHARACTERS = 1000;
const MOST_RECORD_CHARACTERS = 6000;

/** A ticket: what happened, what to do, and then the evidence that support would ask for. */
export function renderMarkdown(report: Report): string {
  const { cause, groups, details, next } = report;
  const { open, cleared } = setAside(report);
  return document([
    `# ${inline(phrases.headline(report))}`,
    overview(report),
    cause && section(phrases.causeTitle(report), firstFault(cause, details)),
    next && section(phrases.nextStepTitle(report), nextStep(next)),
    hasMany(report) &&
      section('Failures by cause', blocks(capped(groups, (group, index) => groupSection(group, index, report)))),
    section('Last words', quotes(unquotedLastWords(report))),
    section('Facts', labelled(phrases.pairsOf(factsOf(report)))),
    section(
      'Changes since the good run',
      list(capped(report.changes ?? [], (change) => inline(describeChange(change)))),
    ),
    section('Also failed', clues(report.otherFaults)),
    section('Hypotheses', list(report.hypotheses.map(hypothesis))),
    section('Fallout', clues(report.fallout)),
    section('Also seen', clues(open)),
    section('Ruled out', clues(cleared)),
    section('Other runs', list(capped(report.otherRuns ?? [], (run) => inline(phrases.describeOtherRun(run))))),
    section(
      'Missing evidence',
      list(capped(report.missing, ({ what, command }) => blocks([inline(what), shell(command)]))),
    ),
    section('Candidates', list((report.why ?? []).map(candidate))),
    details && section('Evidence checklist', checklist(details)),
    blocks([
      '---',
      `Made by firstfault ${VERSION}, with secrets masked. ${phrases.describeRedaction(report.redacted)}`.trim(),
    ]),
  ]);
}

function section(title: string, body: string): string {
  return body && `## ${title}\n\n${body}`;
}

function capped<Item>(items: readonly Item[], render: (item: Item, index: number) => string): string[] {
  const rest = items.length - MOST_ITEMS;
  const note = rest > 0 ? [`And ${formatCount(rest)} more, which \`--json\` lists.`] : [];
  return [...items.slice(0, MOST_ITEMS).map(render), ...note];
}

function labelled(pairs: readonly phrases.Pair[]): string {
  return list(pairs.flatMap(([label, text]) => (text ? [`**${inline(label)}:** ${inline(text)}`] : [])));
}

function overview({ cause, subject }: Report): string {
  return labelled([
    [phrases.membersTitle(subject), phrases.describeStatuses(subject)],
    ['Cause', cause && `${CATEGORY_LABELS[cause.category]} (\`${cause.category}\`)`],
    ['Confidence', cause && `${cause.confidence} (${phrases.CONFIDENCE_MEANINGS[cause.confidence]})`],
    ...phrases.whereabouts(cause),
  ]);
}

function firstFault({ summary, evidence }: Cause, details: Details | undefined): string {
  const around = evidence[0] ? linesAround(evidence[0], details?.excerpts) : [];
  const context = around.length > 1 && titled('The lines around it', phrases.numberLines(around));
  return blocks([inline(summary), quotes(evidence), context]);
}

function quotes(citations: readonly Citation[]): string {
  const byFile = [...groupBy(citations, (citation) => citation.file)];
  const quote = ({ line, text }: Citation): string => (line === null ? text : `${line}: ${text}`);
  return blocks(byFile.map(([file, same]) => `From ${code(file)}:\n\n${fenced(same.map(quote).join('\n'))}`));
}

function shell(command: string | undefined): string {
  return command ? fenced(command, 'sh') : '';
}

function nextStep(next: NextStep): string {
  return blocks([inline(next.action), shell(next.command), labelled(phrases.termsOf(next))]);
}

function groupSection(group: Group, index: number, { subject }: Report): string {
  return blocks([
    `### Group ${index + 1}: ${inline(phrases.describeGroup(group, subject))}`,
    labelled([
      ['Members', phrases.describeMembers(group.members, MOST_MEMBER_CHARACTERS)],
      ['Confidence', group.confidence],
      ['Safe to retry unchanged', group.safeToRetry ? 'yes' : 'no'],
      ...phrases.pairsOf(group.facts),
    ]),
    // The first group's evidence and next step stand above.
    index > 0 &&
      blocks([inline(group.summary), quotes(group.evidence.slice(0, 3)), group.next && nextStep(group.next)]),
  ]);
}

function clues(all: readonly Clue[]): string {
  const quote = ({ evidence }: Clue): string => (evidence ? fenced(evidence.text) : '');
  return list(capped(all, (clue) => blocks([inline(phrases.describeClue(clue)), quote(clue)])));
}

function candidate(why: Why): string {
  const reasons = list(describeReasons(why).map(inline));
  return blocks([inline(describeCandidate(why)), quotes(why.citation ? [why.citation] : []), reasons]);
}

function hypothesis(each: Hypothesis): string {
  return `${inline(each.claim)}\n${labelled(phrases.reasonsOf(each))}`.trimEnd();
}

function checklist({ checklist: items, records, tail }: Details): string {
  return blocks([
    table([['Item', 'Value'], ...items.map(({ label, value }) => [label, value])]),
    ...capped(records, ({ name, text }) => titled(name, firstPart(text))),
    tail.length > 0 && titled(phrases.describeTail(tail), phrases.numberLines(tail)),
  ]);
}

function firstPart(text: string): string {
  if (text.length <= MOST_RECORD_CHARACTERS) return text;
  const kept = text.slice(0, MOST_RECORD_CHARACTERS).replace(/\n.*$/, '');
  return `${kept}\n[${formatCount(text.length - kept.length)} more characters; firstfault collect saves them all]`;
}

function titled(title: string, text: string): string {
  return `### ${inline(title)}\n\n${fenced(text)}`;
}
