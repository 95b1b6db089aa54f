import { errorMessage } from '../../../model/errors.js';
import type { ByteSource } from '../../../model/evidence.js';
import type { Cause } from '../../../model/report.js';
import { isFailed, logPlaces } from '../diagnosis/calls.js';
import { isAbsent, liveOrigin } from '../gather/origin.js';
import type { ShardRuns } from '../gather/shard-runs.js';
import type { Call, Workflow } from '../workflow.js';
import type { WorkflowAccess } from './access.js';
import { unlessEmpty } from './summary.js';
import { chooseAttempt, chooseTasks, groupFailures, loadTasks, type Task, type TaskChoice } from './tasks.js';

/** Content comes for one example of each of this many kinds of failure. */
const MOST_WITH_CONTENT = 3;

const STREAMS = ['stderr', 'stdout', 'backend_log'] as const;
type Stream = (typeof STREAMS)[number];

type Excerpter<Excerpt> = (log: ByteSource, causeLine: number | undefined) => Promise<Excerpt>;

export interface LogRequest<Excerpt> extends TaskChoice {
  attempt?: number | null;
  /** Tasks to skip. */
  offset: number;
  limit: number;
  /** Reads as much of a log as may be shown; absent for URLs only. */
  excerptOf?: Excerpter<Excerpt>;
}

export interface TaskLog<Excerpt> {
  stream: Stream;
  url: string;
  /** Absent when it could not be read, and `problem` says why. */
  excerpt?: Excerpt;
  problem?: string;
}

export interface TaskLogs<Excerpt> {
  key: string;
  isFailed: boolean;
  fields: ReturnType<typeof fieldsOf> & { cause?: Pick<Cause, 'category' | 'summary'> };
  /** Empty unless content was fetched. */
  content: TaskLog<Excerpt>[];
}

/** One example of each failure comes first, then the other failed tasks, then the rest. */
export async function workflowLogs<Excerpt>(access: WorkflowAccess, request: LogRequest<Excerpt>) {
  const { workflow, tasks, missing, runs } = await loadTasks(access, request);
  const chosen = chooseTasks(tasks, request).filter(({ last }) => !last.subWorkflowId);
  const examples = groupFailures(chosen).map(([example]) => example);
  const ordered = [...new Set([...examples, ...chosen])];
  const page = ordered.slice(request.offset, request.offset + request.limit);
  // A task that was asked for by name is shown even if it succeeded: a bad file may come from one that did.
  const wanted = page.filter((task) => examples.includes(task));
  const withContent = wanted.length === 0 && request.task_name ? page.slice(0, 1) : wanted.slice(0, MOST_WITH_CONTENT);
  const hasAttempt = (task: Task): boolean => task.attempts.length >= (request.attempt ?? 0) || task === page[0];
  const entries = page.map(async (task): Promise<TaskLogs<Excerpt>> => {
    const call = hasAttempt(task) ? chooseAttempt(task, request.attempt) : task.last;
    const entry = { key: task.key, isFailed: isFailed(task), fields: fieldsOf(task, call), content: [] };
    const { excerptOf } = request;
    return excerptOf && withContent.includes(task)
      ? withLogs(entry, task, call, { ...access, workflow, runs, excerptOf })
      : entry;
  });
  return {
    workflow_id: workflow.id,
    workflow_name: workflow.workflowName,
    status: workflow.status,
    task_count: ordered.length,
    missing: unlessEmpty(missing),
    entries: await Promise.all(entries),
  };
}

function fieldsOf({ shard }: Task, call: Call) {
  const { stderr, stdout, backend } = logPlaces(call);
  return {
    stderr_url: stderr,
    stdout_url: stdout,
    backend_log_url: backend,
    status: call.executionStatus,
    attempt: call.attempt ?? 1,
    shard,
    return_code: call.returnCode,
  };
}

interface Fetching<Excerpt> extends WorkflowAccess {
  workflow: Workflow;
  runs: ShardRuns;
  excerptOf: Excerpter<Excerpt>;
}

async function withLogs<Excerpt>(
  entry: TaskLogs<Excerpt>,
  task: Task,
  call: Call,
  fetching: Fetching<Excerpt>,
): Promise<TaskLogs<Excerpt>> {
  const { context, driver, workflow, runs, excerptOf } = fetching;
  const { fields } = entry;
  const attempt = call.executionStatus?.includes('Fail') ? runs.attempt(task, call, 'all') : undefined;
  const { report, fault } = await driver.diagnose(attempt ?? runs.finished(task, call));
  const cause = fault && report.cause;
  const open = async (stream: Stream, url: string): Promise<TaskLog<Excerpt>> => {
    try {
      const source = context.logSources.get(url) ?? (await liveOrigin(context).file(url, workflow));
      const causeLine = cause?.evidence.find(({ file }) => file === url)?.line ?? undefined;
      return { stream, url, excerpt: await excerptOf(source, causeLine) };
    } catch (error) {
      return { stream, url, problem: problemOf(error, fetching) };
    }
  };
  // The backend's log repeats both streams, so it is shown only if the diagnosis needed it.
  const content = STREAMS.flatMap((stream) => {
    const url = fields[`${stream}_url`];
    return url && (stream !== 'backend_log' || context.logSources.has(url)) ? open(stream, url) : [];
  });
  const found = cause ? { category: cause.category, summary: cause.summary } : undefined;
  return {
    ...entry,
    fields: { ...fields, return_code: attempt?.evidence.exit?.code ?? call.returnCode, cause: found },
    content: await Promise.all(content),
  };
}

function problemOf(error: unknown, { context }: WorkflowAccess): string {
  context.options.signal?.throwIfAborted();
  return isAbsent(error)
    ? 'It was never written, or has been deleted; get_batch_job_status may say why.'
    : errorMessage(error);
}
