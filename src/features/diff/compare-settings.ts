import { groupBy, uniqueBy } from '../../model/collections.js';
import type { Change } from '../../model/report.js';
import type { Stated } from './settings.js';
import type { Steadier } from './steady.js';

/** A name with more values than this is a loop's variable or a measurement. */
const MOST_VALUES: Partial<Record<Change['kind'], number>> = { setting: 1, argument: 1 };
const MOST_OTHER_VALUES = 4;
const CHOSEN_DURATION = /timeout|limit|interval|max/i;

/** The settings that differ. One that only one run has counts if the other gives the same list without it. */
export function compareSettings(good: readonly Stated[], bad: readonly Stated[], steadier: Steadier): Change[] {
  const keyOf = ({ kind, name }: Stated): string => `${kind} ${name.toLowerCase()}`;
  const [before, after] = [groupBy(good, keyOf), groupBy(bad, keyOf)];
  const [goodLists, badLists] = [good, bad].map((all) => new Set(all.flatMap(({ list }) => list ?? [])));
  const steadyValue = ({ kind, name, value }: Stated): string => {
    if (kind === 'setting' && !CHOSEN_DURATION.test(name)) return steadier.steady(value);
    return kind === 'setting' || kind === 'argument' || kind === 'input' ? steadier.withoutIds(value) : value;
  };

  return [...new Set([...after.keys(), ...before.keys()])].flatMap((key) => {
    const [old = [], now = []] = [before, after].map((all) => uniqueBy(all.get(key) ?? [], steadyValue));
    const { kind, name, list = '' } = (now[0] ?? old[0]) as Stated;
    if (Math.max(old.length, now.length) > (MOST_VALUES[kind] ?? MOST_OTHER_VALUES)) return [];
    const lacking = old.length === 0 ? goodLists : now.length === 0 ? badLists : undefined;
    if (lacking && !lacking.has(list)) return [];
    const without = (some: Stated[], others: Stated[]): Stated[] =>
      some.filter((each) => !others.some((other) => steadyValue(other) === steadyValue(each)));
    const [gone, come] = [without(old, now), without(now, old)];
    // A run that ended early has only not got as far as the other values.
    if (!lacking && (come.length === 0 || gone.length === 0)) return [];
    const textOf = (some: Stated[]): string | null =>
      some.length > 0 ? some.map(({ value }) => value).join(', ') : null;
    return {
      kind,
      what: name,
      before: textOf(gone),
      after: textOf(come),
      line: (come[0] ?? bad.find((each) => each.list === list))?.from,
    };
  });
}
