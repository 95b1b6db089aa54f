import type { Search } from './prefilter.js';

export const PAGE_BYTES = 2048;
/** A page in which no cue starts. Any other has one, or has not been searched yet. */
const CLEAR = 1;
/** Whether a cue starts at a byte depends on this many before it. */
export const LEAD_IN_BYTES = 2;

/**
 * What other threads have so far found of a log, a byte for each page. It only spares searches that would find
 * nothing, so the digest is the same however much of it is filled in, and when.
 */
export interface CueMap {
  pages: Uint8Array;
  /** Tells those threads how far the reader has come. */
  reach(offset: number): void;
}

/** Marks those of `pages` that are clear. The first lies at `from` in the searched buffer. */
export function markClearPages(pages: Uint8Array, search: Search, from: number): void {
  const end = from + pages.length * PAGE_BYTES;
  for (let page = 0; page < pages.length; ) {
    const withCue = Math.floor((search.findCue(from + page * PAGE_BYTES, end) - from) / PAGE_BYTES);
    pages.fill(CLEAR, page, withCue);
    page = withCue + 1;
  }
}

/** Answers as `search.findCue` would, in a buffer whose first byte is at `base` in the log. */
export function findMappedCue({ pages }: CueMap, search: Search, base: number, from: number, to: number): number {
  for (let at = from; at < to; ) {
    const page = Math.floor((base + at) / PAGE_BYTES);
    const end = Math.min(to, (page + 1) * PAGE_BYTES - base);
    // At the buffer's start, the search cannot see the lead-in that the map was made with.
    const found = pages[page] === CLEAR && at >= LEAD_IN_BYTES ? end : search.findCue(at, end);
    if (found < end) return found;
    at = end;
  }
  return to;
}
