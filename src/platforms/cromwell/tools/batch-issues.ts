import { analyse } from '../../../diagnosis/analyse.js';
import { digestMessages } from '../../../logs/digest.js';
import { uniqueBy } from '../../../model/collections.js';
import { word } from '../../../model/rule.js';
import type { Category } from '../../../model/vocabulary.js';
import type { Rulebook } from '../../../rules/rulebook.js';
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

/** Batch's own exit codes start here, and say what became of the VM. */
const FIRST_BATCH_CODE = 50_001;

/** A preemption or a time limit has a code of its own, and the task has its VM to itself. */
const KILLED = {
  description: 'A process got SIGKILL while the VM lived on, which most likely means that memory ran out.',
  suggestion: 'Raise memory in the runtime section, and run the failed shard again.',
};

interface Finding {
  rule?: string | null;
  category: Category;
  description: string;
  suggestion: string;
  event_description: string;
}

function eventsOf(job: BatchJob): string[] {
  return (job.status?.statusEvents ?? []).flatMap(({ description }) => description ?? []);
}

function exitOf(job: BatchJob): { code: number; event: string } | undefined {
  for (const event of eventsOf(job).reverse()) {
    const code = /with exit code (\d+)/.exec(event)?.[1];
    if (code) return { code: Number(code), event };
  }
  return undefined;
}

/** Events give only the exit code of a step that failed. Why it did is in the logs. */
export function needsLogs(job: BatchJob): boolean {
  return job.status?.state === 'FAILED' && (exitOf(job)?.code ?? 0) < FIRST_BATCH_CODE;
}

/** The rules judge whole messages, so a job that is named `bloom` or `429` raises nothing. */
export function detectIssues(job: BatchJob, logLines: readonly string[], rulebook: Rulebook): BatchIssue[] {
  const exit = exitOf(job);
  const findings = [...inEvents(job, rulebook), ...inLogs(logLines, rulebook)];
  if (findings.length === 0 && exit) findings.push(bareExit(exit.code, exit.event));
  const issues = findings.map(({ rule, category, ...wording }): BatchIssue => {
    const fallback = exit ? `exit_code_${exit.code}` : category.replaceAll('-', '_');
    const issue_type = TYPE_BY_RULE[rule ?? ''] ?? TYPE_BY_CATEGORY[category] ?? fallback;
    return { issue_type, severity: category === 'preempted' ? 'warning' : 'error', ...wording };
  });
  return uniqueBy(issues, (issue) => issue.issue_type);
}

function inEvents(job: BatchJob, rulebook: Rulebook): Finding[] {
  const events = eventsOf(job);
  // What held the job up before it ran, such as a quota, was only a delay.
  const started = events.findIndex((event) => /\bto RUNNING\b/.test(event));
  return events.slice(started + 1).flatMap((event) => {
    const { rule, captures = {} } = rulebook.recognise(event) ?? {};
    if (rule?.role !== 'start') return [];
    const [description, suggestion] = [word(rule.summary, captures), word(rule.advice.action, captures)];
    return { rule: rule.id, category: rule.category, description, suggestion, event_description: event };
  });
}

function inLogs(lines: readonly string[], rulebook: Rulebook): Finding[] {
  if (lines.length === 0) return [];
  const logs = [digestMessages('Cloud Logging', lines, rulebook)];
  const subject = { kind: 'log', label: 'The Batch job' } as const;
  const { cause, next } = analyse({ subject, logs, verdict: { outcome: 'failed', events: [] } }, rulebook).report;
  const evidence = cause?.evidence[0];
  if (!cause || !evidence || cause.category === 'unknown') return [];
  const { rule, category, summary: description } = cause;
  const wording = category === 'killed' ? KILLED : { description, suggestion: next?.action ?? '' };
  return [{ rule, category, ...wording, event_description: evidence.text }];
}

function bareExit(code: number, event: string): Finding {
  const meanings: Record<number, string | undefined> = {
    125: 'Docker could not start a container, often because its image could not be pulled.',
    137: 'A step was killed. Memory is the usual reason, but nothing here proves it.',
  };
  return {
    category: 'unknown',
    description: meanings[code] ?? `A step exited with ${code}, and Batch does not say why.`,
    suggestion:
      "Read the task's logs with get_workflow_logs and fetch_content. If they are empty, run cloud_logging_query.",
    event_description: event,
  };
}
