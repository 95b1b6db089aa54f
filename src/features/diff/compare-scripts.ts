import { diffArrays } from 'diff';
import type { Change } from '../../model/report.js';
import type { Steadier } from './steady.js';

/** Past this many edits two texts have little in common, and the search takes long. */
const MOST_EDITS = 1500;
/** A scheduler's directive starts like a comment. */
const COMMENT = /^#(?!!|[A-Z$]{1,8} +-)/;

/** A stretch in which two lists differ. */
export interface Hunk<Item> {
  removed: Item[];
  added: Item[];
  /** The last item before it that both have, as the second list has it. */
  common?: Item;
}

/** Undefined if the lists have too little in common. */
export function hunksOf<Item extends { key: string }>(before: Item[], after: Item[]): Hunk<Item>[] | undefined {
  const parts = diffArrays(before, after, { comparator: (a, b) => a.key === b.key, maxEditLength: MOST_EDITS });
  const hunks: Hunk<Item>[] = [{ removed: [], added: [] }];
  for (const { value, added, removed } of parts ?? []) {
    if (added || removed) hunks.at(-1)?.[added ? 'added' : 'removed'].push(...value);
    else hunks.push({ removed: [], added: [], common: value.at(-1) });
  }
  return parts && hunks.filter(({ removed, added }) => removed.length + added.length > 0);
}

/** The lines that differ between the scripts of the same name, comments and blank lines aside. */
export function compareScripts(
  good: Record<string, string>,
  bad: Record<string, string>,
  steadier: Steadier,
): Change[] {
  const linesOf = (script: string) =>
    script
      .split(/\r?\n/)
      .map((line, at) => ({ text: line.trim(), number: at + 1, key: steadier.withoutIds(line) }))
      .filter(({ text }) => text !== '' && !COMMENT.test(text));
  return Object.entries(bad).flatMap(([name, script]) => {
    if (!Object.hasOwn(good, name)) return [];
    const [before, after] = [linesOf(good[name] ?? ''), linesOf(script)];
    const hunks = hunksOf(before, after) ?? [{ removed: before, added: after }];
    return hunks.flatMap(({ removed, added }) =>
      Array.from({ length: Math.max(removed.length, added.length) }, (_, at): Change => {
        const [old, now] = [removed[at], added[at]];
        const what = `${name}, line ${(now ?? old)?.number}`;
        return { kind: 'script', what, before: old?.text ?? null, after: now?.text ?? null };
      }),
    );
  });
}
