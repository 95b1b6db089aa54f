import { sum, uniqueBy } from '../../model/collections.js';
import { capitalise, plural } from '../../model/format.js';
import type { Cause, Citation, Clue, Details, Fact, Group, NextStep, Report } from '../../model/report.js';
import { SITE_ADVICE } from '../../model/site.js';
import type { Outcome } from '../../model/vocabulary.js';
import { changeLines } from '../changes.js';
import {
  causeTitle,
  describeClue,
  describeGroup,
  describeLayer,
  describeMembers,
  describeOtherRun,
  describeOwner,
  describePlace,
  describeRedaction,
  describeStatuses,
  describeTail,
  factsOf,
  hasMany,
  headline,
  memberNoun,
  numberLines,
} from '../phrases.js';
import { describeCandidate, describeReasons, unquotedLastWords } from '../why.js';
import { inBrief } from './brief.js';
import { Cuts, type Limits, NO_LIMITS, SHRINKING_LIMITS } from './budget.js';
import { joinBlocks, Layout, SEE_VERBOSE, type TextStyle, type Tone } from './layout.js';

const SCREEN_LINES = 27;
/** For a narrow terminal, which wraps more, and for each further cause, which needs its own fix. */
const EXTRA_LINES = 3;
const MOST_ROOMY_GROUPS = 5;
const MOST_CHANGES = 5;
const NARROW_COLUMNS = 100;

/** Logs run to as few as 1.7 characters a token, so this keeps a report under 2,000 tokens. */
const SCREEN_CHARACTERS = 3300;

const TONES: Record<Outcome, Tone> = {
  failed: 'red',
  hung: 'red',
  succeeded: 'green',
  running: 'green',
  pending: 'yellow',
  unknown: 'yellow',
};

export function renderText(whole: Report, { verbose, ...style }: TextStyle & { verbose?: boolean }): string {
  if (verbose) {
    const details = whole.details ? detailBlocks(whole.details, new Layout(style)) : [];
    return joinBlocks([...new TextReport(whole, style, NO_LIMITS).blocks(), ...details]);
  }
  const report = inBrief(whole);
  const render = (limits: Limits, as: TextStyle): string => joinBlocks(new TextReport(report, as, limits).blocks());
  const isNarrow = style.width !== undefined && style.width < NARROW_COLUMNS;
  const mostLines =
    SCREEN_LINES +
    (isNarrow ? EXTRA_LINES : 0) +
    EXTRA_LINES * Math.min(MOST_ROOMY_GROUPS, Math.max(0, report.groups.length - 1));
  const fit = (limits: Limits, ...tighter: Limits[]): string => {
    // The candidates and the changes were asked for, so they take no room from the rest.
    const text = joinBlocks(
      new TextReport({ ...report, why: undefined, changes: undefined }, { width: style.width }, limits).blocks(),
    );
    const isTooLong = text.length > SCREEN_CHARACTERS || text.split('\n').length - 1 > mostLines;
    if (isTooLong && tighter[0]) return fit(tighter[0], ...tighter.slice(1));
    return style.color || report.why || report.changes ? render(limits, style) : text;
  };
  return fit(...SHRINKING_LIMITS);
}

export function nextStepLines(next: NextStep | null, layout: Layout, verbose = false): string[] {
  if (!next) return [];
  return [
    ...layout.row('Next', next.action),
    ...layout.command(next.command),
    ...layout.row('Expect', next.expect),
    ...layout.row('Cost', verbose || next.costly ? next.cost : ''),
  ];
}

/** A bucket's path would take a line of its own: `…/shard-3/stderr` tells a later group's log well enough. */
function shortened(citation: Citation): Citation {
  const parts = citation.file.split('/');
  return parts.length > 3 ? { ...citation, file: `…/${parts.slice(-2).join('/')}` } : citation;
}

function factLines(facts: readonly Fact[], layout: Layout): string[] {
  return facts.flatMap(({ label, value }) => layout.row(label, value));
}

function detailBlocks({ checklist, records, tail }: Details, layout: Layout): string[][] {
  return [
    factLines(checklist, layout),
    ...records.map(({ name, text }) => layout.verbatim(name, text)),
    tail.length > 0 ? layout.verbatim(describeTail(tail), numberLines(tail)) : [],
  ];
}

/** One attempt at a report within some limits. */
class TextReport {
  private readonly layout: Layout;
  /** For the next step, which is worth more room than the rest. */
  private readonly roomy: Layout;
  private readonly cuts = new Cuts();

  constructor(
    private readonly report: Report,
    style: TextStyle,
    private readonly limits: Limits,
  ) {
    this.layout = new Layout(style, limits.characters);
    this.roomy = new Layout(style, Math.max(limits.characters, 400));
  }

  blocks(): string[][] {
    const { report, layout } = this;
    const { cause, groups, next } = report;
    const badge = cause && cause.category !== 'unknown' && groups.length <= 1 ? cause.confidence : '';
    const statuses = hasMany(report) ? this.statuses() : [];
    const fault = hasMany(report) && groups.length > 0 ? this.groups() : cause ? this.firstFault(cause) : [];
    const findings = [
      ...this.facts(factsOf(report)),
      ...this.clues('Also failed', report.otherFaults, 'other fault', Math.max(1, this.limits.clues)),
      ...this.clues('Fallout', this.unquoted(report.fallout), 'fallout message'),
      ...this.clues('Also seen', this.unquoted(report.ruledOut.filter(({ open }) => open)), 'other error'),
      ...this.clues(
        'Ruled out',
        report.ruledOut.filter(({ open }) => !open),
        'ruled-out message',
      ),
      ...this.hypotheses(),
      ...this.missing(),
      ...this.otherRuns(),
    ];
    return [
      layout.headline(headline(report), report.concern && !cause ? 'yellow' : TONES[report.outcome], badge),
      [...statuses, ...fault, ...this.lastWords()],
      [...findings, ...layout.row('Not shown', this.cuts.describe(), 'dim')],
      nextStepLines(
        next && groups.length > 1 ? { ...next, action: `Group 1: ${next.action}` } : next,
        this.roomy,
        this.limits === NO_LIMITS,
      ),
      this.changes(),
      this.candidates(),
      this.roomy.row('Redacted', describeRedaction(report.redacted), 'dim'),
    ];
  }

  private firstFault(cause: Cause): string[] {
    // The headline and the quotation would make it three times over.
    const isQuoted = cause.guessed && cause.evidence[0]?.text.includes(cause.summary.replace(/…$/, ''));
    return [
      ...this.layout.row(causeTitle(this.report), isQuoted ? "In the program's own words:" : cause.summary),
      ...this.evidence(cause),
    ];
  }

  private evidence(cause: Cause): string[] {
    return [
      ...this.layout.quotes(this.cuts.take(cause.evidence, this.limits.quotes, 'quoted line')),
      ...this.layout.row('Where', describePlace(cause)),
      ...this.layout.row('Layer', this.limits === NO_LIMITS ? describeLayer(cause) : ''),
      ...this.layout.row('Look in', describeOwner(cause)),
    ];
  }

  private unquoted(clues: readonly Clue[]): readonly Clue[] {
    const quoted = this.limits === NO_LIMITS ? [] : (this.report.cause?.evidence.slice(0, this.limits.quotes) ?? []);
    return clues.filter(
      ({ evidence }) => !quoted.some(({ file, line }) => file === evidence?.file && line === evidence.line),
    );
  }

  /** Only where they are all that there is to go by. */
  private lastWords(): string[] {
    const { report, layout, limits } = this;
    const isWanted = limits === NO_LIMITS || (report.cause?.category ?? 'unknown') === 'unknown';
    const words = isWanted ? unquotedLastWords(report).slice(-Math.max(1, limits.quotes)) : [];
    return words.length > 0
      ? [...layout.row('Last words', 'What it printed last, routine lines aside:', 'dim'), ...layout.quotes(words)]
      : [];
  }

  private changes(): string[] {
    const { changes } = this.report;
    if (changes?.length === 0) return this.layout.row('Changed', 'No change was found.');
    const shown = changes?.slice(0, this.limits === NO_LIMITS ? undefined : MOST_CHANGES) ?? [];
    const left = (changes?.length ?? 0) - shown.length;
    const rest = left > 0 ? `and ${plural(left, 'lesser change')} ${SEE_VERBOSE}` : '';
    return [...changeLines(shown, this.layout), ...this.layout.row('', rest, 'dim')];
  }

  private candidates(): string[] {
    return (this.report.why ?? []).flatMap((each) => [
      ...this.layout.row('Candidate', describeCandidate(each)),
      ...this.layout.quotes(each.citation ? [each.citation] : []),
      ...this.layout.row('', describeReasons(each), 'dim'),
    ]);
  }

  private statuses(): string[] {
    const { subject } = this.report;
    return this.layout.row(`${capitalise(memberNoun(subject))}s`, describeStatuses(subject));
  }

  private groups(): string[] {
    const { groups, subject } = this.report;
    const rest = groups.slice(this.limits.groups);
    const members = plural(sum(rest.map((group) => group.count)), memberNoun(subject));
    return [
      ...groups.slice(0, this.limits.groups).flatMap((group, index) => this.group(group, index)),
      ...this.layout.row(
        'And',
        rest.length > 0 ? `${members} in ${plural(rest.length, 'more group')} ${SEE_VERBOSE}` : '',
      ),
    ];
  }

  private group(group: Group, index: number): string[] {
    const { layout, limits, report, cuts } = this;
    const notes = [report.groups.length > 1 && group.confidence, group.safeToRetry && 'safe to retry'].filter(Boolean);
    const title = describeGroup(group, report.subject) + (notes.length > 0 ? ` (${notes.join(', ')})` : '');
    const heading = layout.row(
      `Group ${index + 1}`,
      `${title}: ${describeMembers(group.members, limits.characters / 4)}`,
    );
    const lines = [...heading, ...layout.row('', group.summary)];
    const facts = group.facts.filter((fact) => !report.facts.some(({ value }) => value === fact.value));
    if (index === 0 && report.cause) {
      return [...lines, ...this.evidence({ ...report.cause, evidence: group.evidence }), ...this.facts(facts)];
    }
    if (limits === NO_LIMITS) {
      return [
        '',
        ...lines,
        ...layout.quotes(group.evidence),
        ...this.facts(facts),
        ...nextStepLines(group.next, layout, true),
      ];
    }
    const quotes = layout.quotes(
      cuts.take(group.evidence, Number(index < limits.quoted), 'quoted line').map(shortened),
    );
    const actions = group.next ? [group.next.action] : [];
    const advice = cuts.take(actions, Number(index < limits.advised), "group's step", "groups' steps");
    const ofSite = facts.filter(({ label }) => label === SITE_ADVICE);
    return [...lines, ...quotes, ...layout.row('  Then', advice), ...factLines(ofSite, layout)];
  }

  private facts(facts: readonly Fact[]): string[] {
    return factLines(this.cuts.take(facts, this.limits.facts, 'fact'), this.layout);
  }

  private clues(label: string, clues: readonly Clue[], noun: string, limit = this.limits.clues): string[] {
    const knownFile = this.report.cause?.evidence[0]?.file ?? this.report.subject.label;
    // Clues that read alike come last, so that they are the first to be cut.
    const varied = [...new Set([...uniqueBy(clues, ({ summary }) => summary), ...clues])];
    return this.cuts
      .take(varied, limit, noun)
      .flatMap((clue, index) => [
        ...this.layout.row(index === 0 ? label : '', describeClue(clue, knownFile)),
        ...this.layout.quotes(this.limits === NO_LIMITS && clue.evidence ? [clue.evidence] : []),
      ]);
  }

  private hypotheses(): string[] {
    const shown = this.cuts.take(this.report.hypotheses, this.limits.hypotheses, 'hypothesis', 'hypotheses');
    const reasons = (all: string[]): string => all.map((reason) => reason.replace(/\.$/, '')).join('; ');
    return shown.flatMap((hypothesis) => [
      ...this.layout.row('Hypothesis', hypothesis.claim),
      ...this.layout.row('  for', reasons(hypothesis.for)),
      ...this.layout.row('  against', reasons(hypothesis.against)),
    ]);
  }

  private otherRuns(): string[] {
    const shown = this.cuts.take(this.report.otherRuns ?? [], this.limits.clues + 1, 'other run');
    return shown.flatMap((run, index) => this.layout.row(index === 0 ? 'Other runs' : '', describeOtherRun(run)));
  }

  private missing(): string[] {
    const { missing, next } = this.report;
    return this.cuts
      .take(missing, this.limits.missing, 'missing item')
      .flatMap(({ what, command }, index) => [
        ...this.layout.row(index === 0 ? 'Missing' : '', what),
        ...this.layout.command(command === next?.command ? undefined : command),
      ]);
  }
}
