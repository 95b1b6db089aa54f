import { capitalise } from '../../model/format.js';
import type { Details, Excerpt, Fact, Hypothesis, MissingEvidence, OtherRun, Report, Why } from '../../model/report.js';
import { describeChange } from '../changes.js';
import * as phrases from '../phrases.js';
import { confidenceOf, factsOf, hasMany, moodOf, unquotedLastWords } from '../selection.js';
import { describeCandidate, describeReasons } from '../why.js';
import { progressCharts } from './charts.js';
import { groupsWithGrid } from './groups.js';
import { type Content, html, type Markup, prose } from './markup.js';
import { lagBars, memoryBars } from './meters.js';
import { banner, definitions, page, section, sideBySide, tiles } from './page.js';
import { capped, command, nextStep, numberedLines, quote } from './quotes.js';
import { timeline } from './timeline.js';

const MOST_ITEMS = 20;

/** One page that works offline: the verdict, the next step, and then only the pictures that the job has data for. */
export function renderHtml(report: Report): string {
  const { details, next, groups, subject } = report;
  const excerpts = details?.excerpts ?? [];
  const example = groups[0] && phrases.describeMembers(groups[0].members.slice(0, 1));
  const body = [
    verdict(report, excerpts),
    section(phrases.nextStepTitle(report), next && nextStep(next)),
    section(`${phrases.membersTitle(subject)} by cause`, groupsWithGrid(report, excerpts)),
    section('Peak memory against its limit', memoryBars(details?.memory.slice(0, MOST_ITEMS) ?? [])),
    details && [lagBars(details), tiles(...progressCharts(details))],
    section(hasMany(report) && example ? `Timeline of ${example}` : 'Timeline', timeline(report, excerpts)),
    section(
      'Last words',
      unquotedLastWords(report).map((words) => quote(words, [])),
    ),
    sideBySide(
      !leadsWithFacts(report) && section('Facts', facts(factsOf(report))),
      section('Hypotheses', report.hypotheses.map(hypothesis)),
      section('Missing evidence', capped(report.missing, MOST_ITEMS, missing)),
      section('Other runs', capped(report.otherRuns ?? [], MOST_ITEMS, otherRun)),
    ),
    section(
      'Changes since the good run',
      capped(report.changes ?? [], MOST_ITEMS, (change) => html`<p>${describeChange(change)}</p>`),
    ),
    section('Candidates', report.why?.map(candidate)),
    section('Evidence checklist', details && checklist(details)),
  ];
  return page(phrases.headline(report), body, phrases.describeRedaction(report.redacted));
}

function verdict(report: Report, excerpts: readonly Excerpt[]): Markup {
  const { cause, groups } = report;
  const confidence = confidenceOf(report);
  return banner({
    tone: moodOf(report),
    above: phrases.describeFate(report),
    title: capitalise(phrases.describeVerdict(report)),
    badge: confidence && `${confidence}: ${phrases.CONFIDENCE_MEANINGS[confidence]}`,
    lead: [
      cause && [
        html`<p class="lead">${groups.length > 1 && 'The largest group: '}${prose(cause.summary)}</p>`,
        definitions(phrases.whereabouts(cause)),
        capped(cause.evidence, MOST_ITEMS, (citation) => quote(citation, excerpts)),
      ],
      leadsWithFacts(report) && facts(factsOf(report)),
    ],
  });
}

/** Where no error is quoted, or charts would push them down the page, the facts are the finding. */
function leadsWithFacts({ cause, concern, details }: Report): boolean {
  return cause ? (details?.series.some(({ mark }) => mark) ?? false) : concern !== undefined;
}

function facts(all: readonly Fact[]): Content {
  return definitions(phrases.pairsOf(all));
}

function hypothesis(each: Hypothesis): Markup {
  return html`<h3>${prose(each.claim)}</h3>${definitions(phrases.reasonsOf(each))}`;
}

function candidate(why: Why): Markup {
  const reasons = describeReasons(why).map((reason) => html`<li>${reason}</li>`);
  return html`<p>${describeCandidate(why)}</p>${why.citation && quote(why.citation, [])}<ul>${reasons}</ul>`;
}

function otherRun(run: OtherRun): Markup {
  return html`<p>${phrases.describeOtherRun(run)}</p>`;
}

function missing({ what, command: text }: MissingEvidence): Markup {
  return html`<p>${prose(what)}</p>${command(text)}`;
}

function checklist({ checklist: items, records, tail }: Details): Content {
  return [
    facts(items),
    capped(
      records,
      MOST_ITEMS,
      ({ name, text }) =>
        html`<details class="quote"><summary>${name}</summary><pre tabindex="0">${text}</pre></details>`,
    ),
    tail.length > 0 &&
      html`<details class="quote"><summary>${phrases.describeTail(tail)}</summary>${numberedLines(tail)}</details>`,
  ];
}
