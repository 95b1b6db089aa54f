import { createHash } from 'node:crypto';
import type { Span } from '../secrets/span.js';
import type { SecretMasker } from './secrets.js';

/** A block with more is searched again, so that memory stays flat. */
const MOST_KEPT_SPANS = 64;

/** Masks large texts that are read twice, and searches each only once. */
export class BlockMasker {
  private readonly found = new Map<string, Span[]>();

  constructor(private readonly masker: SecretMasker) {}

  mask(block: string): string {
    // By content, since a log may change between two readings.
    const key = createHash('sha256').update(block).digest('base64');
    const spans = this.found.get(key) ?? this.masker.find(block);
    // A value's text would keep its block alive.
    if (spans.length <= MOST_KEPT_SPANS)
      this.found.set(
        key,
        spans.map(({ start, end }) => ({ start, end })),
      );
    return this.masker.cover(block, spans);
  }
}
