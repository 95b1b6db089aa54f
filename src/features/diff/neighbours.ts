import path from 'node:path';
import type { Context } from '../../gather/context.js';
import { SAME_MOMENT } from '../../gather/runs/split.js';
import { confine } from '../../io/files/roots.js';
import type { GoodRun } from '../../model/comparison.js';

const MOST_LOOKED_AT = 2000;
/** `run.log.3` is older than `run.log.2`, and both than `run.log`. */
const ROTATION = /(?<=\.(?:log|out|err))\.(\d{1,3})$/;

const shapeOf = (name: string): string => name.replace(ROTATION, '').replace(/\d+/g, '0');

/** Later names sort later. */
function orderOf(name: string): string {
  const age = Number(ROTATION.exec(name)?.[1] ?? 0);
  return `${name.replace(ROTATION, '')} ${1000 - age}`.replace(/\d+/g, (digits) => digits.padStart(16, '0'));
}

/** The earlier files or folders beside a run's whose names differ from its own only in their numbers, newest first. */
export async function earlierNeighbours(targets: readonly string[], context: Context): Promise<GoodRun[]> {
  const { machine, options } = context;
  const [first = '', ...others] = targets;
  const own = await machine.stat(first).catch(() => undefined);
  const [folder, name] = [path.dirname(first), path.basename(first)];
  const listing = confine(machine, folder, options.roots).then(() => machine.list(folder));
  const alike = (own ? await listing.catch(() => []) : []).filter(
    (each) => each.name !== name && shapeOf(each.name) === shapeOf(name),
  );
  const found: { name: string; modified: number }[] = [];
  for (const each of alike.slice(-MOST_LOOKED_AT)) {
    const facts = await machine.stat(path.join(folder, each.name)).catch(() => undefined);
    if (facts && facts.type === own?.type) found.push({ name: each.name, modified: facts.modified });
  }
  // A copy or a checkout keeps no times.
  const newestFirst = (a: (typeof found)[number], b: (typeof found)[number]): number =>
    Math.abs(a.modified - b.modified) > SAME_MOMENT
      ? b.modified - a.modified
      : orderOf(a.name) < orderOf(b.name)
        ? 1
        : -1;
  return found
    .filter((each) => newestFirst({ name, modified: own?.modified ?? 0 }, each) < 0)
    .sort(newestFirst)
    .map((each) => {
      // The run's other logs have the same numbers in their names.
      const theirs = each.name.match(/\d+/g) ?? [];
      const swaps = new Map(name.match(/\d+/g)?.map((digits, at) => [digits, theirs[at]]));
      const beside = others.map((other) =>
        path.join(
          path.dirname(other),
          path.basename(other).replace(/\d+/g, (digits) => swaps.get(digits) ?? digits),
        ),
      );
      const label = path.join(folder, each.name);
      return { label, targets: [label, ...beside.filter((other, at) => other !== path.normalize(others[at] ?? ''))] };
    });
}
