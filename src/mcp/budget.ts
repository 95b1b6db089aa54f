import { FirstfaultError } from '../model/errors.js';
import { formatCount } from '../model/format.js';
import { estimateTokens } from './tokens.js';

/** Tokens, unless the caller raises `max_tokens`. */
export const BUDGET = { summary: 2000, reply: 8000, raised: 25_000, least: 600, most: 1_000_000 };

/** No text has more characters to a token than this, so a longer one need not be measured. */
const MOST_CHARS_PER_TOKEN = 16;

/** A tool's result in its two forms. Without `text`, the text is the JSON. */
export interface Reply<Data = object> {
  data: Data;
  text?: string;
}

/** Of the larger form: a client forwards one or the other. */
export function tokensOf({ data, text }: Reply, ceiling = BUDGET.most): number {
  const measure = (form: string): number =>
    form.length > ceiling * MOST_CHARS_PER_TOKEN ? Number.POSITIVE_INFINITY : estimateTokens(form, ceiling);
  return Math.max(measure(JSON.stringify(data)), text === undefined ? 0 : measure(text));
}

/** A `max_tokens` that holds the reply. */
export function budgetFor(reply: Reply): number {
  return Math.min(BUDGET.most, Math.ceil(tokensOf(reply) / 100) * 100 + 100);
}

/** The largest reply within the budget. `replyOf` takes a size from 0 to `largest`, and says what it left out. */
export async function fit<Data extends object>(
  maxTokens: number,
  largest: number,
  replyOf: (size: number) => Reply<Data> | Promise<Reply<Data>>,
): Promise<Reply<Data>> {
  let best: Reply<Data> | undefined;
  // The whole is tried first: it usually fits, and it may be shorter than a part with its note of what was cut.
  for (let low = 0, high = largest, size = largest; low <= high; size = (low + high) >> 1) {
    const reply = await replyOf(size);
    if (tokensOf(reply, maxTokens) <= maxTokens) [best, low] = [reply, size + 1];
    else high = size - 1;
  }
  if (best) return best;
  throw new FirstfaultError(
    'usage',
    `Even the shortest reply passes ${formatCount(maxTokens)} tokens; repeat the call with max_tokens=${budgetFor(await replyOf(0))}.`,
  );
}
