import { groupKey } from '../../../diagnosis/groups.js';
import { groupBy, isDefined, maxBy } from '../../../model/collections.js';
import { costOf, hoursOf } from '../../../model/cost.js';
import { plural } from '../../../model/format.js';
import type { MissingEvidence } from '../../../model/report.js';
import type { SweepGroup, SweepJob, SweepReport } from '../../../model/sweep.js';
import { isFailure } from '../../../model/vocabulary.js';
import { findSuspectNodes } from './nodes.js';

const FEWEST_REPEATS = 3;
const MISSING_NAMED = 3;

/** The report depends only on which jobs there are, not on their order. That makes merged shards equal to one sweep. */
export function summarise(source: string, found: readonly SweepJob[]): SweepReport {
  const jobs = found.toSorted(inIdOrder);
  const failed = jobs.filter(isFailure);
  const succeeded = jobs.filter((job) => job.outcome === 'succeeded').length;
  const unread = jobs.filter((job) => job.missing !== null);
  return {
    schemaVersion: 1,
    source,
    totals: {
      jobs: jobs.length,
      failed: failed.length,
      succeeded,
      undecided: jobs.length - failed.length - succeeded,
      missingEvidence: unread.length,
      used: hoursOf(jobs),
      lost: hoursOf(failed),
    },
    ...groupFailures(failed),
    nodes: findSuspectNodes(jobs),
    missing: describeUnread(unread),
    shardProblems: [],
    jobs,
  };
}

/** Shorter ids first, which puts numbers in their order. */
function inIdOrder(a: SweepJob, b: SweepJob): number {
  const compare = (x: string, y: string): number => Number(x > y) - Number(x < y);
  return a.id.length - b.id.length || compare(a.id, b.id) || compare(a.ended ?? '', b.ended ?? '');
}

function groupFailures(failed: readonly SweepJob[]): Pick<SweepReport, 'groups' | 'repeats'> {
  const faults = ranked([...groupBy(failed, faultKey).values()].map((jobs) => groupOf(jobs)));
  const groups = [...groupBy(failed, (job) => job.category ?? 'unknown')].map(([category, jobs]) =>
    groupOf(jobs, faults.find((fault) => fault.category === category)?.example),
  );
  const repeats = faults.filter(({ category, count }) => count >= FEWEST_REPEATS && category !== 'unknown');
  return { groups: ranked(groups), repeats };
}

/** Where the message does not tell faults apart (any two time limits read alike), a repeat is the same job again. */
function faultKey(job: SweepJob): string {
  const category = job.category ?? 'unknown';
  const key = groupKey({ category, signature: job.signature ?? '' });
  return key === category ? `${key} ${job.user} ${job.name?.replace(/\d+/g, '#')}` : key;
}

function groupOf(jobs: readonly SweepJob[], example = maxBy(jobs, costOf) as SweepJob): SweepGroup {
  const byUser = [...groupBy(jobs, (job) => job.user)].sort(([, a], [, b]) => b.length - a.length);
  return {
    category: example.category ?? 'unknown',
    count: jobs.length,
    ...hoursOf(jobs),
    users: byUser.map(([user]) => user).filter(isDefined),
    members: jobs.map(({ id }) => ({ id })),
    example,
  };
}

function ranked(groups: SweepGroup[]): SweepGroup[] {
  return groups.sort((a, b) => costOf(b) - costOf(a) || b.count - a.count);
}

function describeUnread(jobs: readonly SweepJob[]): MissingEvidence[] {
  const named = jobs
    .slice(0, MISSING_NAMED)
    .map(({ id, missing }) => ({ what: missing?.startsWith(id) ? missing : `${id}: ${missing}` }));
  const rest = jobs.length - named.length;
  if (rest === 0) return named;
  return [...named, { what: `The logs of ${plural(rest, 'more job')}; --format csv gives each reason.` }];
}
