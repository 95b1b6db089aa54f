/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    // An empty list takes room for 17 items at its first push, and most groups have one.
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first of the items with the highest score. */
export function maxBy<Item>(items: Iterable<Item>, score: (item: Item) => number): Item | undefined {
  let best: { item: Item; score: number } | undefined;
  for (const item of items) {
    const itemScore = score(item);
    if (!best || itemScore > best.score) best = { item, score: itemScore };
  }
  return best?.item;
}

/** The first item of each key. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  return [...groupBy(items, keyOf).values()].map((group) => group[0] as Item);
}

export function median(values: readonly number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function isDefined<Value>(value: Value | null | undefined): value is Value {
  return value !== undefined && value !== null;
}

export function countBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Record<string, number> {
  return Object.fromEntries([...groupBy(items, keyOf)].map(([key, same]) => [key, same.length]));
}

/** The largest of the values that are known. Unlike `Math.max`, it takes a list of any length. */
export function most(values: readonly (number | undefined)[]): number | undefined {
  return maxBy(values.filter(isDefined), (value) => value);
}

export function least(values: readonly (number | undefined)[]): number | undefined {
  return maxBy(values.filter(isDefined), (value) => -value);
}

/** A key's value, which is made on first use. */
export function remembered<Key, Value>(
  known: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  let value = known.get(key);
  if (value === undefined) {
    value = make();
    known.set(key, value);
  }
  return value;
}
