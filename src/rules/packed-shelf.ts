import type { Pattern, Rule } from '../model/rule.js';
import type { Catalogue, Shelf } from './shelf.js';

/** What reading a log needs of a rule, and where the rest is. */
interface Card {
  head: Pick<Rule, 'id' | 'role' | 'precision'>;
  /** Every match needs one of these. */
  expressions: [source: string, flags: string][];
  /** The pattern does more than try them. */
  isComposed: boolean;
  family: number;
  place: number;
}

const NEWLINE = 10;
const BODY_FIELDS = ['cues', 'summary', 'caveat', 'advice', 'fetch', 'source', 'matches', 'rejects'];
const BODY = {};
for (const field of BODY_FIELDS) {
  Object.defineProperty(BODY, field, {
    get(this: { whole(): Rule }) {
      return Reflect.get(this.whole(), field);
    },
  });
}

/**
 * A log meets a few rules of hundreds, and building them all takes longer than a small diagnosis. This shelf loads a
 * family only for its wording. `pack` is JSON lines: the catalogue and where each card starts, then the cards.
 */
export function packedShelf(pack: Buffer, loadFamily: (family: number) => readonly Rule[]): Shelf {
  const lineAt = (start: number): unknown => JSON.parse(pack.toString('utf8', start, pack.indexOf(NEWLINE, start)));
  const { starts, ...catalogue } = lineAt(0) as Catalogue & { starts: number[] };
  const cardsAt = pack.indexOf(NEWLINE) + 1;
  const cardAt = (number: number): Card => lineAt(cardsAt + (starts[number] as number)) as Card;
  const wholeRule = ({ family, place }: Card): Rule => loadFamily(family)[place] as Rule;
  const standIns = new Array<Rule | undefined>(starts.length);
  return {
    catalogue,
    ruleAt(number) {
      standIns[number] ??= standIn(cardAt(number), wholeRule);
      return standIns[number];
    },
    all: () => starts.map((_, number) => wholeRule(cardAt(number))),
  };
}

/** Answers from the card what it can, and builds the rule for the rest. */
function standIn(card: Card, wholeRule: (card: Card) => Rule): Rule {
  let built: Rule | undefined;
  const whole = (): Rule => (built ??= wholeRule(card));
  const expressions = card.expressions.map((each) => new RegExp(...each));
  const gated: Pattern = {
    exec: (text) => (expressions.some((each) => each.test(text)) ? whole().pattern.exec(text) : null),
  };
  const known = { ...card.head, pattern: card.isComposed ? gated : expressions[0], whole };
  return Object.setPrototypeOf(known, BODY);
}
