import { analyse } from '../../../diagnosis/analyse.js';
import { readText } from '../../../io/text.js';
import { errorMessage } from '../../../model/errors.js';
import type { LogDigest } from '../../../model/event.js';
import type { ByteSource } from '../../../model/evidence.js';
import type { Cause } from '../../../model/report.js';
import type { Unit } from '../../../model/unit.js';
import { maskSecrets } from '../../../privacy/secrets.js';
import { isFailed, logPlaces } from '../diagnosis/calls.js';
import { ServiceError } from '../gather/google/service.js';
import type { TerraPlace } from '../gather/terra/client.js';
import type { Call } from '../workflow.js';
import type { TerraAccess } from './access.js';
import { type Excerpt, readExcerpt } from './excerpt.js';
import { unlessEmpty } from './summary.js';
import { chooseAttempt, chooseTasks, groupFailures, loadTasks, type Task, type TaskChoice } from './tasks.js';

/** Content comes for one example of each of this many kinds of failure. */
const MOST_WITH_CONTENT = 3;

export type Stream = 'stderr' | 'stdout' | 'backend_log';

export interface LogRequest extends TaskChoice {
  attempt?: number | null;
  /** Tasks to skip. */
  offset: number;
  limit: number;
  /** How much of each log may be shown; absent for URLs only. */
  mostChars?: number;
}

export interface TaskLog {
  stream: Stream;
  url: string;
  /** Absent when it could not be read, and `problem` says why. */
  excerpt?: Excerpt;
  problem?: string;
}

export interface TaskLogs {
  key: string;
  isFailed: boolean;
  fields: ReturnType<typeof fieldsOf> & { cause?: Pick<Cause, 'category' | 'summary'> };
  /** Empty unless content was fetched. */
  content: TaskLog[];
}

/** One example of each failure comes first, then the other failed tasks, then the rest. */
export async function workflowLogs(access: TerraAccess, place: TerraPlace, request: LogRequest) {
  const { workflow, tasks, missing } = await loadTasks(access, place, request);
  const chosen = chooseTasks(tasks, request).filter(({ last }) => !last.subWorkflowId);
  const examples = groupFailures(chosen).map(([example]) => example);
  const ordered = [...new Set([...examples, ...chosen])];
  const page = ordered.slice(request.offset, request.offset + request.limit);
  // A task that was asked for by name is shown even if it succeeded: a bad file may come from one that did.
  const wanted = page.filter((task) => examples.includes(task));
  const withContent = wanted.length === 0 && request.task_name ? page.slice(0, 1) : wanted.slice(0, MOST_WITH_CONTENT);
  const hasAttempt = (task: Task): boolean => task.attempts.length >= (request.attempt ?? 0) || task === page[0];
  const entries = page.map(async (task): Promise<TaskLogs> => {
    const call = hasAttempt(task) ? chooseAttempt(task, request.attempt) : task.last;
    const entry = { key: task.key, isFailed: isFailed(task), fields: fieldsOf(task, call), content: [] };
    const { mostChars } = request;
    return mostChars && withContent.includes(task) ? withLogs(entry, call, { ...access, mostChars }) : entry;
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

interface Fetching extends TerraAccess {
  mostChars: number;
}

interface OpenedLog extends TaskLog {
  source: ByteSource;
  digest?: LogDigest;
}

async function withLogs(entry: TaskLogs, call: Call, fetching: Fetching): Promise<TaskLogs> {
  const { context, mostChars } = fetching;
  const { key, fields } = entry;
  const [returnCode, ...logs] = await Promise.all([
    call.returnCode ?? readReturnCode(call, fetching),
    ...openLog('stderr', fields.stderr_url, fetching),
    ...openLog('stdout', fields.stdout_url, fetching),
  ]);
  const causeIn = (): Cause | null => {
    const unit: Unit = {
      subject: { kind: 'log', label: key },
      logs: logs.flatMap((log) => log.digest ?? []),
      verdict: { outcome: call.executionStatus === 'Done' ? 'succeeded' : 'failed', events: [] },
    };
    const { cause } = analyse(unit, context.rulebook).report;
    return cause?.category === 'unknown' ? null : cause;
  };
  // The backend's log repeats both streams, and adds what happened before and after the command.
  if (!causeIn()) logs.push(...(await Promise.all(openLog('backend_log', fields.backend_log_url, fetching))));
  const cause = causeIn();
  const content = logs.map(async ({ source, digest, ...log }): Promise<TaskLog> => {
    if (!digest) return log;
    const causeLine = cause?.evidence.find(({ file }) => file === source.name)?.line ?? undefined;
    return readExcerpt(source, { mostChars, causeLine }, { ...context.options, scrub: maskSecrets }).then(
      (excerpt) => ({ ...log, excerpt }),
      (error) => ({ ...log, problem: problemOf(error, fetching) }),
    );
  });
  const found = cause ? { category: cause.category, summary: cause.summary } : undefined;
  return {
    ...entry,
    fields: { ...fields, return_code: returnCode, cause: found },
    content: await Promise.all(content),
  };
}

function openLog(stream: Stream, url: string | undefined, fetching: Fetching): Promise<OpenedLog>[] {
  if (!url) return [];
  const log = { stream, url, source: fetching.storage.source(url) };
  return [
    fetching.context.digest(log.source).then(
      (digest) => ({ ...log, digest }),
      (error) => ({ ...log, problem: problemOf(error, fetching) }),
    ),
  ];
}

/** Cromwell leaves `returnCode` out for a command that was killed. */
async function readReturnCode(call: Call, { storage }: Fetching): Promise<number | undefined> {
  const { rc } = logPlaces(call);
  const text = rc ? await readText(storage.source(rc), 16).catch(() => '') : '';
  return /^\d+\s*$/.test(text) ? Number(text) : undefined;
}

function problemOf(error: unknown, { context }: TerraAccess): string {
  context.options.signal?.throwIfAborted();
  const isAbsent = error instanceof ServiceError && error.status === 404;
  return isAbsent
    ? 'It was never written, or has been deleted; get_batch_job_status may say why.'
    : errorMessage(error);
}
