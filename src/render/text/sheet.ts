import { plural } from '../../model/format.js';
import type { Fact, Report } from '../../model/report.js';
import { pairsOf } from '../phrases.js';
import { type Limits, NO_LIMITS } from './budget.js';
import { Layout, type TextStyle } from './layout.js';

export const SEE_VERBOSE = '(see --verbose)';

export interface SheetStyle extends TextStyle {
  /** Points to where the rest is, for a reader who has no flags. */
  seeRest?: string;
}

/** One attempt at a text report within some limits. It keeps count of what is left out, so that it can say so. */
export class Sheet {
  readonly layout: Layout;
  readonly isVerbose: boolean;
  /** Whether it has pointed to the rest. */
  isCut = false;
  private readonly cuts = new Map<string, { count: number; nouns?: string }>();

  constructor(
    readonly report: Report,
    readonly style: SheetStyle,
    readonly limits: Limits,
  ) {
    this.layout = new Layout(style, limits.characters);
    this.isVerbose = limits === NO_LIMITS;
  }

  take<Item>(items: readonly Item[], limit: number, noun: string, nouns?: string): Item[] {
    const count = (this.cuts.get(noun)?.count ?? 0) + Math.max(0, items.length - limit);
    if (count > 0) this.cuts.set(noun, { count, nouns });
    return items.slice(0, limit);
  }

  facts(facts: readonly Fact[]): string[] {
    return this.layout.rows(pairsOf(this.take(facts, this.limits.facts, 'fact')));
  }

  leftOut(what: string): string {
    this.isCut = true;
    return `${what} ${this.style.seeRest ?? SEE_VERBOSE}`;
  }

  /** What `take` has left out so far. */
  notShown(): string[] {
    const parts = [...this.cuts].map(([noun, { count, nouns }]) => plural(count, noun, nouns));
    return parts.length > 0 ? this.layout.row('Not shown', this.leftOut(parts.join(', ')), 'dim') : [];
  }
}
