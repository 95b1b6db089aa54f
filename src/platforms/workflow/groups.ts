import type { Analysis } from '../../diagnosis/analysis.js';
import { type GroupedParts, groupParts, type Part } from '../../diagnosis/groups.js';
import { groupBy } from '../../model/collections.js';
import { formatCount } from '../../model/format.js';
import type { Manager } from './manager.js';

export interface FailedTask extends Part {
  analysis: Analysis;
  exit?: number;
  /** Nothing is known of it but how it exited. */
  isUnseen: boolean;
}

/** A run's failed tasks by cause, the most telling first. */
export function groupTasks(tasks: readonly FailedTask[], manager: Manager): GroupedParts[] {
  // What ended the run comes before what it went on past, and a known cause before tasks of which nothing was seen.
  const rank = ({ group, parts: [first], example }: GroupedParts): number =>
    4 * Number(first?.status === 'ignored') +
    2 * Number(group.category === 'unknown') +
    Number(example.logs.length === 0 && !example.fault);
  return [...groupBy(tasks, ({ status }) => status).values()]
    .flatMap((same) => groupAlike(same, manager))
    .sort((a, b) => rank(a) - rank(b));
}

/**
 * A manager may quote only the first of the tasks that fail together. One that was not seen is counted with those that
 * were, if they all have one cause and its exit status, and either ran its script or died in the wrapper around it.
 */
function groupAlike(tasks: readonly FailedTask[], { wrapper }: Manager): GroupedParts[] {
  const exits = new Map<Part, number | undefined>(tasks.map((task) => [task, task.exit]));
  const seen = groupParts(tasks.filter(({ isUnseen }) => !isUnseen));
  const homeOf = ({ task, exit }: FailedTask): GroupedParts | undefined => {
    const [home, rival] = seen.filter(
      ({ group, parts: [first], example }) =>
        first && exits.get(first) === exit && (group.task === task || wrapper?.test(example.fault?.message ?? '')),
    );
    return exit === undefined || rival ? undefined : home;
  };
  const unseen = groupBy(
    tasks.filter(({ isUnseen }) => isUnseen),
    homeOf,
  );
  return [...seen.map((each) => withUnseen(each, unseen.get(each))), ...groupParts(unseen.get(undefined) ?? [])];
}

function withUnseen(seen: GroupedParts, unseen: readonly FailedTask[] = []): GroupedParts {
  if (unseen.length === 0) return seen;
  const { group } = seen;
  const parts = [...seen.parts, ...unseen];
  const value = `${formatCount(unseen.length)} whose output is not here, but which also exited with status ${unseen[0]?.exit}.`;
  return {
    ...seen,
    parts,
    group: {
      ...group,
      count: parts.length,
      task: unseen.every(({ task }) => task === group.task) ? group.task : null,
      members: [...group.members, ...unseen.map(({ id, sample }) => ({ id, sample }))],
      facts: [{ label: 'Includes', value }, ...group.facts],
    },
  };
}
