import type { Analysis } from '../../../diagnosis/analysis.js';
import { combineParts, type GroupedParts, groupParts, type Part } from '../../../diagnosis/groups.js';
import { maxBy } from '../../../model/collections.js';
import type { Group, NextStep } from '../../../model/report.js';
import type { Outcome } from '../../../model/vocabulary.js';
import { isActive, isWaiting, type Job, type Surroundings } from '../job.js';
import { sharpen, subjectOf } from './analyse-job.js';
import type { JobEvidence } from './findings.js';
import { arrayList } from './rerun.js';

const LONGEST_NAMED_LIST = 60;

/** A job, with the engine's answer. */
export interface Examined extends JobEvidence {
  analysis: Analysis;
}

/** The tasks of an array that share a cause. */
export interface TaskGroup {
  grouped: GroupedParts;
  /** The one that the advice is made from. */
  example: Examined;
  jobs: Job[];
}

export interface GroupedArray {
  parts: Part[];
  groups: TaskGroup[];
}

/** Sorts an array's tasks by cause. A task that was not examined is taken to have none. */
export function groupTasks(jobs: readonly Job[], examined: ReadonlyMap<Job, Examined>): GroupedArray {
  const examinedOf = new Map<Part, Examined>();
  // Why the rest wait is beside the point once some have failed.
  const hasFailure = [...examined.values()].some(({ analysis }) => analysis.report.outcome === 'failed');
  const parts = jobs
    .flatMap((job) => (job.unstartedTasks ?? [job.task]).map((task) => ({ job, task })))
    .sort((a, b) => (a.task ?? 0) - (b.task ?? 0))
    .map(({ job, task }) => {
      const found = hasFailure && isWaiting(job) ? undefined : examined.get(job);
      const status = job.state === 'UNKNOWN' ? (found?.analysis.report.outcome ?? 'unknown') : job.state;
      const part: Part = {
        id: task === undefined ? job.id : `${job.family}_${task}`,
        status,
        analysis: found?.analysis,
      };
      if (found) examinedOf.set(part, found);
      return part;
    });
  const groups = groupParts(parts).map((grouped) => {
    const members = [...new Set(grouped.parts.map((part) => examinedOf.get(part) as Examined))];
    // The advice must serve the task that needs the most.
    const example = maxBy(
      members,
      ({ analysis }) => (grouped.group.category === 'time-limit' && analysis.pace.remainingSeconds) || 0,
    );
    return { grouped, example: example as Examined, jobs: members.map(({ job }) => job) };
  });
  return { parts, groups };
}

export function analyseArray(jobs: readonly Job[], { parts, groups }: GroupedArray, around: Surroundings): Analysis {
  const grouped = groups.map(({ grouped: { group, parts: members }, example, jobs: alike }) => {
    const found = { ...example, around, alike };
    const analysis = sharpen(found);
    analysis.report.next &&= namingTasks(analysis.report.next, arrayList(found));
    return { group: groupFrom(group, analysis), parts: members, example: analysis };
  });
  const [first] = jobs;
  const subject = subjectOf({ id: first?.family ?? '', name: first?.name }, 'Array');
  const analysis = combineParts(subject, outcomeOf(jobs, parts), { noun: 'task', parts, grouped });
  // The lead's facts stand in its group.
  return { ...analysis, report: { ...analysis.report, facts: [] } };
}

/** A short report prints only the first group's command, so each action names its own tasks. */
function namingTasks(next: NextStep, list: string | undefined): NextStep {
  if (list === undefined || list.length > LONGEST_NAMED_LIST || !next.command?.includes('sbatch ')) return next;
  return { ...next, action: `${next.action} To rerun only these tasks: --array=${list}.` };
}

function groupFrom(group: Group, { report: { cause, next, facts } }: Analysis): Group {
  const { category, confidence, summary, evidence } = cause ?? group;
  return { ...group, category, confidence, summary, evidence, next, facts };
}

function outcomeOf(jobs: readonly Job[], parts: readonly Part[]): Outcome {
  const outcomes = new Set(parts.map(({ analysis }) => analysis?.report.outcome));
  if (outcomes.has('failed')) return 'failed';
  if (outcomes.has('hung')) return 'hung';
  if (jobs.some(isActive)) return 'running';
  if (jobs.some(isWaiting)) return 'pending';
  return outcomes.has('unknown') ? 'unknown' : 'succeeded';
}
