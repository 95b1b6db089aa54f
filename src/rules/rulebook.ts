import { maxBy } from '../model/collections.js';
import { memoised } from '../model/memo.js';
import type { Captures, LandmarkRule, Precision, Rule } from '../model/rule.js';
import { CueIndex, LONGEST_SEARCH } from './cues.js';

export interface RuleMatch {
  rule: Exclude<Rule, LandmarkRule>;
  captures: Captures;
  start: number;
  end: number;
}

const PRECISION_RANK: Record<Precision, number> = { exact: 2, broad: 1, vague: 0 };

/** Patterns see this much of a line, which bounds their cost. */
export const LONGEST_MATCHED_TEXT = LONGEST_SEARCH;
const LONGEST_LANDMARK = 300;

type Kind = 'precise' | 'vague' | 'landmark';
const kindOf = ({ role, precision }: Rule): Kind =>
  role === 'landmark' ? role : precision === 'vague' ? precision : 'precise';

/** A set of rules, indexed so that a line meets only the patterns whose cue it holds. */
export class Rulebook {
  private readonly byId: Map<string | undefined, Rule>;
  private readonly preciseCues: CueIndex;
  private readonly vagueCues: CueIndex;
  private readonly landmarkCues: CueIndex;

  constructor(readonly rules: readonly Rule[]) {
    const cuesOf = (kind: Kind): CueIndex =>
      new CueIndex(rules.map((rule) => (kindOf(rule) === kind ? rule.cues : [])));
    this.byId = new Map(rules.map((rule) => [rule.id, rule]));
    this.preciseCues = cuesOf('precise');
    this.vagueCues = cuesOf('vague');
    this.landmarkCues = cuesOf('landmark');
  }

  get(id: string | undefined): Rule | undefined {
    return this.byId.get(id);
  }

  /** The cues that make a line worth decoding. Vague rules only classify what was found otherwise. */
  scanCues(): string[] {
    const isBoundary = (rule: Rule): boolean => rule.role === 'landmark' && ['opening', 'end'].includes(rule.marks);
    return [...this.preciseCues.all(), ...this.rules.filter(isBoundary).flatMap(({ cues }) => cues)];
  }

  /** What an ordinary line says of its run's course. A program's own wording beats everyday words. */
  readonly landmark = memoised((line): LandmarkRule | undefined => {
    const text = line.slice(0, LONGEST_LANDMARK);
    const rules = this.landmarkCues.find(text).map((number) => this.rules[number] as LandmarkRule);
    return maxBy(
      rules.filter(({ pattern }) => pattern.exec(text)),
      ({ precision, marks }) =>
        precision === undefined ? 2 : ['stage', 'done', 'claim', 'trailer', 'closing'].indexOf(marks) / 4,
    );
  });

  /** The rule that best explains a line, vague rules aside. */
  readonly recognise = memoised((line) => this.bestMatch(this.preciseCues, line));

  /** What everyday words say of a line that is known to be an error. */
  readonly classify = memoised((line) => this.bestMatch(this.vagueCues, line));

  /** A rule as the match for an error whose kind something other than its words has shown. */
  guess(id: string | undefined): RuleMatch | undefined {
    const rule = this.get(id);
    return rule?.role === 'start' ? { rule, captures: {}, start: 0, end: 0 } : undefined;
  }

  /** The rule that best explains an error. A vague rule needs the line to itself. */
  match(line: string): RuleMatch | undefined {
    return this.recognise(line) ?? this.classify(line);
  }

  /**
   * A match swallows those that lie inside it. Of the rest, noise wins, then a start beats a follow, then the more
   * precise rule, then the longer match.
   */
  private bestMatch(cues: CueIndex, line: string): RuleMatch | undefined {
    const text = line.slice(0, LONGEST_MATCHED_TEXT);
    const rivals: RuleMatch[] = [];
    for (const number of cues.find(text)) {
      const match = tryRule(this.rules[number] as RuleMatch['rule'], text);
      if (match) rivals.push(match);
    }
    if (rivals.length < 2) return rivals[0];
    return maxBy(
      rivals.filter((match) => !rivals.some((other) => swallows(other, match))),
      strength,
    );
  }
}

function tryRule(rule: RuleMatch['rule'], text: string): RuleMatch | undefined {
  const found = rule.pattern.exec(text);
  if (!found) return undefined;
  return { rule, captures: found.groups ?? {}, start: found.index, end: found.index + found[0].length };
}

function precisionRank({ rule }: RuleMatch): number {
  return PRECISION_RANK[rule.precision ?? 'exact'];
}

function swallows(outer: RuleMatch, inner: RuleMatch): boolean {
  if (outer.start > inner.start || outer.end < inner.end) return false;
  const isLonger = outer.end - outer.start > inner.end - inner.start;
  return isLonger ? precisionRank(outer) >= precisionRank(inner) : precisionRank(outer) > precisionRank(inner);
}

function strength(match: RuleMatch): number {
  const role = { noise: 2, start: 1, follow: 0 }[match.rule.role];
  return (role * 3 + precisionRank(match)) * (LONGEST_MATCHED_TEXT + 1) + match.end - match.start;
}
