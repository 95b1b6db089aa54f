import type { Analysis } from '../../diagnosis/analysis.js';
import { combineParts, groupParts, type Part } from '../../diagnosis/groups.js';
import { maxBy } from '../../model/collections.js';
import type { Group, Subject } from '../../model/report.js';
import type { Outcome } from '../../model/vocabulary.js';

/** One task of a job array. One with no analysis is taken to have no fault. */
export interface ArrayTask extends Part {
  outcome: Outcome;
}

/** The first of these that a task has is the array's. */
const OUTCOMES: readonly Outcome[] = ['failed', 'hung', 'running', 'pending', 'unknown'];

export function outcomeOfAll(tasks: readonly ArrayTask[]): Outcome {
  return OUTCOMES.find((each) => tasks.some((task) => task.outcome === each)) ?? 'succeeded';
}

/** Tasks that share a cause, with the one whose advice must serve them all: the one that needs the most. */
export function groupTasks<Task extends ArrayTask>(
  tasks: readonly Task[],
): { example: Task; alike: Task[]; group: Group }[] {
  return groupParts(tasks).map(({ group, parts }) => {
    const need = ({ analysis }: Part): number =>
      (group.category === 'time-limit' && analysis?.pace.remainingSeconds) || 0;
    return { group, alike: parts as Task[], example: maxBy(parts, need) as Task };
  });
}

/** An array's report, from each group's advised example. */
export function arrayReport(
  subject: Subject,
  tasks: readonly ArrayTask[],
  groups: readonly { group: Group; alike: ArrayTask[]; advised: Analysis }[],
): Analysis {
  const grouped = groups.map(({ group, alike, advised }) => {
    const { cause, next, facts } = advised.report;
    const { category, confidence, summary, evidence } = cause ?? group;
    return {
      group: { ...group, category, confidence, summary, evidence, next, facts },
      parts: alike,
      example: advised,
    };
  });
  return combineParts(subject, outcomeOfAll(tasks), { noun: 'task', parts: tasks, grouped });
}
