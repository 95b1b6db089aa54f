// In the command, `scripts/pack-rules.mjs` replaces this file with one that calls `packedShelf`.
import { BUILT_IN_RULES } from './index.js';
import { type Shelf, shelve } from './shelf.js';

let shelf: Shelf | undefined;

export function builtInShelf(): Shelf {
  shelf ??= shelve(BUILT_IN_RULES);
  return shelf;
}
