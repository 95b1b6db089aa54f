// In the command, `scripts/pack-rules.mjs` replaces this file with one that calls `packedShelf`.
import { BUILT_IN_RULES } from './index.js';
import { type Shelf, shelve } from './shelf.js';

export function builtInShelf(): Shelf {
  return shelve(BUILT_IN_RULES);
}
