import type { Rule } from '../model/rule.js';
import { type CueTable, tabulateCues } from './cues.js';

/** Rules by their numbers. It is plain data, so that a build can make it ahead of time. */
export interface Catalogue {
  ids: string[];
  precise: CueTable;
  vague: CueTable;
}

/** Where a rulebook gets its rules. */
export interface Shelf {
  catalogue: Catalogue;
  /** Enough of a rule for a diagnosis. */
  ruleAt(number: number): Rule;
  all(): readonly Rule[];
}

export function shelve(rules: readonly Rule[]): Shelf {
  const tableOf = (isVague: boolean): CueTable =>
    tabulateCues(rules.map(({ cues, precision }) => ((precision === 'vague') === isVague ? cues : [])));
  return {
    catalogue: { ids: rules.map(({ id }) => id), precise: tableOf(false), vague: tableOf(true) },
    ruleAt: (number) => rules[number] as Rule,
    all: () => rules,
  };
}
