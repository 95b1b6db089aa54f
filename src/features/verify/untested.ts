import type { Analysis } from '../../diagnosis/analysis.js';
import { sum } from '../../model/collections.js';
import { formatCount, listSome, plural } from '../../model/format.js';
import type { Member, Report } from '../../model/report.js';
import type { UntestedGroup, VerificationWarning } from '../../model/verification.js';
import { CATEGORY_LABELS } from '../../model/vocabulary.js';

const MOST_NAMED = 6;
const ARRAY_TASK = /^\d+_(\d+)$/;
const RANDOM_ID = /^[\da-f]{8}-[\da-f-]{27}$/;

/** What a member is known by from one run to the next. A new workflow has a new id, which tells nothing. */
function keyOf({ id, sample }: Member): string | undefined {
  return sample ?? ARRAY_TASK.exec(id)?.[1] ?? (RANDOM_ID.test(id) ? undefined : id);
}

/** The earlier run's failed members that the later run is not seen to have run again. */
export function untestedGroups(before: Report, after: Analysis): UntestedGroup[] {
  // Only these are rerun a few members at a time. A workflow or a script that succeeds has done all of its work.
  const isArray = before.groups.some(({ members }) => members.some(({ id }) => ARRAY_TASK.test(id)));
  if (!isArray && before.subject.kind !== 'submission') return [];
  const rerun = keysOf(after);
  const keys = new Set(rerun);
  const failed = before.groups.flatMap(({ members }) => members);
  const canMatch = !keys.has(undefined) && !failed.some((member) => keyOf(member) === undefined);
  if (!canMatch && rerun.length >= failed.length) return [];
  return before.groups
    .map(({ category, members }, index) => ({
      group: index + 1,
      category,
      members: canMatch ? members.filter((member) => !keys.has(keyOf(member))) : members,
    }))
    .filter(({ members }) => members.length > 0);
}

/** A run with no members of its own is one task or workflow, which its id or its log's name may tell. */
function keysOf({ report: { details }, rows, logs }: Analysis): (string | undefined)[] {
  if (details.grid.length > 0) return details.grid.map(keyOf);
  return [/\d_(\d+)/.exec(rows?.[0]?.id ?? logs[0]?.file ?? '')?.[1]];
}

/** `7 of the 8 failed workflows are untested, and so are 2 of the 3 groups`. */
export function describeUntested({ groups, subject }: Report, untested: readonly UntestedGroup[]): string {
  const count = sum(untested.map(({ members }) => members.length));
  const all = plural(sum(groups.map((group) => group.count)), `failed ${subject.members?.noun ?? 'task'}`);
  const whole = untested.filter(({ group, members }) => members.length === groups[group - 1]?.count).length;
  const ofGroups =
    groups.length > 1 && whole > 0
      ? `, and so ${whole === 1 ? 'is' : 'are'} ${whole} of the ${groups.length} groups`
      : '';
  return `${formatCount(count)} of the ${all} ${count === 1 ? 'is' : 'are'} untested${ofGroups}`;
}

export function untestedWarning({ group, category, members }: UntestedGroup): VerificationWarning {
  const names = members.map(({ id, sample }) => sample ?? id);
  const summary = `Group ${group} (${CATEGORY_LABELS[category]}) has members that are not seen in the later run: ${listSome(names, MOST_NAMED)}`;
  return { kind: 'untested', summary, evidence: null };
}
