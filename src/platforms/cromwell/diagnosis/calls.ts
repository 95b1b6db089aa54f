import { groupBy } from '../../../model/collections.js';
import type { Call, FailureMessage, Workflow } from '../workflow.js';

/** What Cromwell wraps around the message that matters. */
const WRAPPER =
  /^(?:[\w.]+: )?(?:Workflow failed|Workflow input processing failed|Failed command instantiation|Error\(s\)):?$/;
const NAMED_STDERR =
  /Check (?:the content of stderr for potential additional information: )?((?:gs:\/)?\/\S+?stderr(?:\.log)?)\b/;

/** The workflow or subworkflow that some calls belong to. */
export interface Scope {
  workflow: Workflow;
  /** The shard of the call that ran it. */
  parent?: Shard;
}

/** One shard of one call, with all its attempts. A workflow that failed outside any call is a shard with none. */
export interface Shard {
  /** `Workflow.Call`. */
  task?: string;
  status: string;
  /** Oldest first. The last decides. */
  attempts: Call[];
  scope: Scope;
}

/** Every task shard of a workflow and of the subworkflows that have been expanded. */
export function shardsOf(workflow: Workflow, parent?: Shard, shards: Shard[] = []): Shard[] {
  const scope = { workflow, parent };
  const first = shards.length;
  const leftUnretried = workflow.status === 'Failed' && !hasFailedCall(workflow);
  for (const [task, calls] of Object.entries(workflow.calls ?? {})) {
    for (const attempts of attemptsByShard(calls)) {
      const last = attempts.at(-1) as Call;
      const shard = { task, status: statusOf(last, leftUnretried), attempts, scope };
      if (last.subWorkflowMetadata) shardsOf(last.subWorkflowMetadata, shard, shards);
      else shards.push(shard);
    }
  }
  const hasFailed = workflow.status
    ? workflow.status === 'Failed'
    : parent?.status === 'Failed' || !!workflow.failures?.length;
  if (hasFailed && !shards.slice(first).some(isFailed)) {
    shards.push({ task: parent?.task, status: 'Failed', attempts: [], scope });
  }
  return shards;
}

function attemptsByShard(calls: readonly Call[]): Call[][] {
  const shards = [...groupBy(calls, (call) => call.shardIndex).values()];
  return shards.map((attempts) => attempts.sort((a, b) => (a.attempt ?? 1) - (b.attempt ?? 1)));
}

/** A retry that never came leaves its shard failed only if nothing else ended the workflow. */
function statusOf({ executionStatus, failures }: Call, leftUnretried: boolean): string {
  if (executionStatus === 'RetryableFailure' && leftUnretried) return 'Failed';
  return executionStatus ?? (failures?.length ? 'Failed' : 'Unknown');
}

function hasFailedCall({ calls = {} }: Workflow): boolean {
  return Object.values(calls).some((each) => each.some((call) => call.executionStatus === 'Failed'));
}

export function isFailed(shard: Shard): boolean {
  return shard.status === 'Failed';
}

export function lastAttempt(shard: Shard): Call {
  return shard.attempts.at(-1) ?? {};
}

/** The shard, then each call that it runs inside. */
export function lineage(shard: Shard): Shard[] {
  return shard.scope.parent ? [shard, ...lineage(shard.scope.parent)] : [shard];
}

/** Its index in each scatter around it, outermost first. */
export function shardPath(shard: Shard): number[] {
  const indexes = lineage(shard).map((each) => lastAttempt(each).shardIndex ?? -1);
  return indexes.filter((index) => index >= 0).reverse();
}

export function shortName(task: string): string {
  return task.slice(task.lastIndexOf('.') + 1);
}

/** `Sort`, `Sort shard 3`, or `Sort shard 1.3` within two scatters. */
export function shardName(shard: Shard): string {
  const { workflowName, id } = shard.scope.workflow;
  const path = shardPath(shard).join('.');
  return `${shard.task ? shortName(shard.task) : (workflowName ?? id?.slice(0, 8) ?? 'workflow')}${path && ` shard ${path}`}`;
}

/** The messages of a failure tree, innermost first and without the wrappers. */
export function messagesOf(failures: readonly FailureMessage[] = []): string[] {
  const all = failures.flatMap(({ message = '', causedBy }) => [
    ...messagesOf(causedBy),
    message.replace(/^:\s+/, '').trim(),
  ]);
  return [...new Set(all)].filter((message) => message && !WRAPPER.test(message));
}

/** An attempt's own messages, or those of its workflow that name it. */
export function messagesAbout(shard: Shard, call: Call): string[] {
  const { workflow, parent } = shard.scope;
  if (call.failures?.length) return messagesOf(call.failures);
  const general = messagesOf(workflow.failures ?? (parent && lastAttempt(parent).failures));
  if (shard.attempts.length === 0) return general;
  const index = (call.shardIndex ?? -1) < 0 ? 'NA' : call.shardIndex;
  return general.filter((message) => message.includes(`${shard.task}:${index}:${call.attempt ?? 1}`));
}

export interface LogPlaces {
  stderr?: string;
  stdout?: string;
  rc?: string;
  backend?: string;
  /** On a shared file system, what the scheduler or Docker said when the job was started. */
  launch?: string[];
  /** And where the scheduler gave the job's id. */
  submitted?: string;
}

/** Where an attempt's files lie. Filtered metadata may name only one of them, or only their folder. */
export function logPlaces(call: Call, messages: readonly string[] = []): LogPlaces {
  const backend = call.backendLogs?.log;
  const named = call.stderr ?? NAMED_STDERR.exec(messages.join('\n'))?.[1];
  const known = named ?? call.stdout ?? backend;
  const root = call.callRoot?.replace(/\/$/, '');
  const folder = known?.slice(0, known.lastIndexOf('/')) ?? (root?.startsWith('/') ? `${root}/execution` : root);
  if (folder === undefined) return {};
  return {
    stderr: named ?? `${folder}/stderr`,
    stdout: call.stdout ?? `${folder}/stdout`,
    rc: `${folder}/rc`,
    backend,
    launch: folder.startsWith('/') ? [`${folder}/stderr.submit`, `${folder}/stderr.background`] : [],
    submitted: folder.startsWith('/') ? `${folder}/stdout.submit` : undefined,
  };
}

export function elapsedSeconds(start: string | undefined, end: string | undefined): number | undefined {
  const seconds = (Date.parse(end ?? '') - Date.parse(start ?? '')) / 1000;
  return seconds >= 0 ? seconds : undefined;
}

/** At most `limit` failures, taken from each task in turn so that a wide scatter hides no other. */
export function chooseFailures(failures: readonly Shard[], limit: number): Shard[] {
  const readable = failures.filter((shard) => !lastAttempt(shard).abridged);
  if (readable.length <= limit) return readable;
  const isUnexpanded = (shard: Shard): boolean => lastAttempt(shard).subWorkflowId !== undefined;
  const turns = [...groupBy(readable, (shard) => shard.task).values()].flatMap((shards) =>
    shards.map((shard, turn) => ({ shard, turn: turn + (isUnexpanded(shard) ? readable.length : 0) })),
  );
  const chosen = new Set(
    turns
      .sort((a, b) => a.turn - b.turn)
      .slice(0, limit)
      .map(({ shard }) => shard),
  );
  return readable.filter((shard) => chosen.has(shard));
}
