import type { Analysis } from '../../../diagnosis/analysis.js';
import { isDefined } from '../../../model/collections.js';
import type { NextStep } from '../../../model/report.js';
import { type ArrayTask, arrayReport, groupTasks } from '../../batch/array.js';
import { isWaiting, type Job, type Surroundings } from '../job.js';
import { advise } from './advise.js';
import type { Case } from './findings.js';
import { arrayList } from './rerun.js';
import { subjectOf } from './unit.js';
import { usedFact, whenFact } from './usage.js';

const LONGEST_NAMED_LIST = 60;

/** `learn` is told one case of each group, and gives what is known around them once it has asked what they call for. */
export async function adviseOnArray(
  jobs: readonly [Job, ...Job[]],
  cases: readonly Case[],
  learn: (examples: Case[]) => Promise<Surroundings>,
): Promise<Analysis> {
  const tasks = tasksOf(jobs, cases);
  const groups = groupTasks(tasks);
  const around = await learn(groups.map(({ example }) => example.found as Case));
  const advisedGroups = groups.map(({ group, example, alike }) => {
    const found = { ...(example.found as Case), around, alike: [...new Set(alike.map(({ job }) => job))] };
    const advised = advise(found, { isInArray: true });
    advised.report.next &&= namingTasks(
      advised.report.next,
      advised.report.outcome === 'failed' ? arrayList(found) : undefined,
    );
    return { group, alike, advised };
  });
  const subject = subjectOf({ id: jobs[0].family, name: jobs[0].name }, 'Array');
  const analysis = arrayReport(subject, tasks, advisedGroups);
  const hasSucceeded = analysis.report.outcome === 'succeeded';
  analysis.report.facts = [whenFact(jobs), usedFact(jobs, cases[0]?.script, { hasSucceeded })].filter(isDefined);
  // With no group to show them, the errors of a log that the tasks share would go unmentioned.
  if (groups.length === 0) analysis.report.ruledOut = cases[0]?.analysis.report.ruledOut ?? [];
  return analysis;
}

function tasksOf(jobs: readonly Job[], cases: readonly Case[]): (ArrayTask & { job: Job; found?: Case })[] {
  const caseOf = new Map(cases.map((found) => [found.job, found]));
  // Why the rest wait is beside the point once some have failed.
  const hasFailure = cases.some(({ analysis }) => analysis.report.outcome === 'failed');
  return jobs
    .flatMap((job) => (job.unstartedTasks ?? [job.task]).map((task) => ({ job, task })))
    .sort((a, b) => (a.task ?? 0) - (b.task ?? 0))
    .map(({ job, task }) => {
      const found = hasFailure && isWaiting(job) ? undefined : caseOf.get(job);
      const outcome = found?.analysis.report.outcome ?? (isWaiting(job) ? 'pending' : 'succeeded');
      const id = task === undefined ? job.id : `${job.family}_${task}`;
      return {
        id,
        job,
        found,
        outcome,
        status: job.state === 'UNKNOWN' ? outcome : job.state,
        analysis: found?.analysis,
      };
    });
}

/** A short report prints only the first group's command, so each action names its own tasks. */
function namingTasks(next: NextStep, list: string | undefined): NextStep {
  if (list === undefined || list.length > LONGEST_NAMED_LIST) return next;
  return { ...next, action: `${next.action} To rerun only these tasks: --array=${list}.` };
}
