import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Category } from '../../../model/vocabulary.js';
import { historyOf } from '../diagnosis/batch-events.js';
import type { BatchJob } from '../workflow.js';

export interface BatchIssue {
  issue_type: string;
  description: string;
  severity: 'error' | 'warning';
  suggestion: string;
  /** The event or log line that shows it. */
  event_description: string;
}

const TYPE_BY_RULE: Record<string, string | undefined> = {
  'container/pull-rate-limit': 'docker_pull_rate_limit',
  'container/pull-denied': 'docker_pull_unauthorized',
};

const TYPE_BY_CATEGORY: Partial<Record<Category, string>> = {
  'image-pull': 'docker_pull_failure',
  preempted: 'preemption',
  'host-oom': 'oom_killed',
  killed: 'oom_killed',
  'resource-limit': 'resource_exhaustion',
  'disk-full': 'resource_exhaustion',
  network: 'network_error',
};

const BARE_EXITS: Record<number, string | undefined> = {
  125: 'Docker could not start a container, often because its image could not be pulled.',
  137: 'A step was killed. Memory is the usual reason, but nothing here proves it.',
};

/** An attempt's diagnosis in fiss-mcp's terms. */
export function issuesOf(job: BatchJob, { fault, report: { cause, next } }: Analysis): BatchIssue[] {
  const { exit } = historyOf(job);
  // A signal that only Batch's exit code shows may have ended any step.
  if (cause && fault && !(cause.category === 'killed' && fault.witness === 'scheduler')) {
    const { rule, category, summary, evidence } = cause;
    const fallback = exit ? `exit_code_${exit.code}` : category.replaceAll('-', '_');
    return [
      {
        issue_type: TYPE_BY_RULE[rule ?? ''] ?? TYPE_BY_CATEGORY[category] ?? fallback,
        severity: category === 'preempted' ? 'warning' : 'error',
        description: summary,
        suggestion: next?.action ?? '',
        event_description: evidence[0]?.text ?? '',
      },
    ];
  }
  if (!exit) return [];
  return [
    {
      issue_type: `exit_code_${exit.code}`,
      severity: 'error',
      description: BARE_EXITS[exit.code] ?? `A step exited with ${exit.code}, and Batch does not say why.`,
      suggestion:
        "Read the task's logs with get_workflow_logs and fetch_content. If they are empty, run cloud_logging_query.",
      event_description: exit.event,
    },
  ];
}
