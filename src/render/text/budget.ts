/** How many of each thing a text report shows. */
export interface Limits {
  /** The most characters of one quotation or sentence. */
  characters: number;
  quotes: number;
  groups: number;
  /** How many groups quote a line, and how many give their advice. */
  quoted: number;
  advised: number;
  facts: number;
  clues: number;
  hypotheses: number;
  missing: number;
}

const ALL = Number.POSITIVE_INFINITY;

export const NO_LIMITS: Limits = {
  characters: ALL,
  quotes: ALL,
  groups: ALL,
  quoted: ALL,
  advised: ALL,
  facts: ALL,
  clues: ALL,
  hypotheses: ALL,
  missing: ALL,
};

/** From generous to tight. The first that fits a screen is used. */
export const SHRINKING_LIMITS: readonly Limits[] = [
  { characters: 400, quotes: 5, groups: 6, quoted: 6, advised: 6, facts: 6, clues: 3, hypotheses: 3, missing: 3 },
  { characters: 320, quotes: 4, groups: 6, quoted: 6, advised: 6, facts: 5, clues: 2, hypotheses: 2, missing: 2 },
  { characters: 300, quotes: 3, groups: 6, quoted: 6, advised: 6, facts: 4, clues: 1, hypotheses: 2, missing: 2 },
  { characters: 260, quotes: 3, groups: 6, quoted: 6, advised: 6, facts: 3, clues: 1, hypotheses: 1, missing: 1 },
  { characters: 240, quotes: 2, groups: 5, quoted: 5, advised: 5, facts: 2, clues: 1, hypotheses: 1, missing: 1 },
  { characters: 220, quotes: 2, groups: 5, quoted: 5, advised: 5, facts: 1, clues: 0, hypotheses: 1, missing: 1 },
  { characters: 220, quotes: 2, groups: 5, quoted: 1, advised: 5, facts: 1, clues: 0, hypotheses: 1, missing: 1 },
  { characters: 200, quotes: 1, groups: 5, quoted: 1, advised: 5, facts: 0, clues: 0, hypotheses: 0, missing: 1 },
  { characters: 180, quotes: 2, groups: 4, quoted: 1, advised: 3, facts: 1, clues: 0, hypotheses: 1, missing: 1 },
  { characters: 180, quotes: 2, groups: 3, quoted: 1, advised: 1, facts: 1, clues: 0, hypotheses: 1, missing: 1 },
  { characters: 130, quotes: 1, groups: 3, quoted: 1, advised: 1, facts: 0, clues: 0, hypotheses: 1, missing: 1 },
];
