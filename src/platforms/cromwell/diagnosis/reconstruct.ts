import type { ConsoleRun } from '../records/console.js';
import { addCall, Layout } from '../records/layout.js';
import { type Call, isAborted, UNFINISHED, type Workflow } from '../workflow.js';
import { lastAttempt, shardsOf } from './calls.js';

/** Cromwell's message for these names no job. */
const SIGNALLED = { message: /compute backend terminated|aborted from outside/, codes: [130, 137, 143] };

/** Where a run's folder was, as its log gives it. */
export function rootIn({ id, folders, failures }: ConsoleRun): string | undefined {
  const texts = [...failures.flat().map(({ text }) => text), ...folders];
  const word = texts.flatMap((text) => text.split(/[\s'"=(]/)).find((each) => each.includes(`/${id}/call-`));
  return word?.slice(0, word.indexOf(`/${id}/`) + `/${id}`.length);
}

/** The calls that a log names, for a run whose folder is out of reach. */
export function layoutOf(run: ConsoleRun): Layout {
  const root = rootIn(run);
  const layout = new Layout(run.id, [...run.jobs][0]?.split('.')[0] ?? root?.split('/').at(-2), root);
  for (const job of run.jobs) {
    const call = layout.attemptOf(job);
    if (call && run.passed.has(job)) call.returnCode = 0;
  }
  for (const folder of run.folders) layout.attemptAt(folder);
  return layout;
}

/** Gives each call the status, and the message, that Cromwell would have recorded. */
export function settle(layout: Layout, run: ConsoleRun | undefined, hasFolders: boolean): void {
  const { workflow } = layout;
  const unplaced = (run?.failures ?? [])
    .map((lines) => lines.map(({ text }) => text).join('\n'))
    .filter((message) => !place(message, layout));
  const shards = shardsOf(workflow);
  const isSignalled = ({ returnCode = 0, failures }: Call): boolean =>
    !failures && SIGNALLED.codes.includes(returnCode);
  const hasSignalled = shards.map(lastAttempt).some(isSignalled);
  const unnamed = unplaced.filter((message) => !(hasSignalled && SIGNALLED.message.test(message)));
  const statusOf = (call: Call): string => {
    if (call.failures) return 'Failed';
    if (run?.status === 'Succeeded' || call.returnCode === 0) return 'Done';
    if (isAborted(run?.status)) return call.returnCode && !isSignalled(call) ? 'Failed' : 'Aborted';
    // A failed workflow lists all its failures, so any other status was one that the task allows.
    if (run?.status === 'Failed' && unplaced.length === 0) return hasFolders && !call.returnCode ? UNFINISHED : 'Done';
    if (call.returnCode) return 'Failed';
    return hasFolders ? UNFINISHED : 'Started';
  };
  for (const { attempts } of shards) {
    for (const call of attempts) call.executionStatus = call === attempts.at(-1) ? statusOf(call) : 'RetryableFailure';
  }
  const statuses = new Set(shards.map((shard) => lastAttempt(shard).executionStatus));
  workflow.failures = unnamed.map((message) => ({ message }));
  if (statuses.has('Failed')) addUnnamed(workflow, unnamed);
  const isAllDone = hasFolders && !run && statuses.size === 1 && statuses.has('Done');
  workflow.status = run?.status ?? (statuses.has('Failed') ? 'Failed' : isAllDone ? 'Succeeded' : undefined);
}

/** Beside the failed calls, those whose message names none. One that a signal ended was among the calls that started. */
function addUnnamed(workflow: Workflow, messages: readonly string[]): void {
  const started = shardsOf(workflow).filter(({ status }) => status === 'Started');
  for (const [at, message] of messages.entries()) {
    const { task = '', attempts = [], scope } = (SIGNALLED.message.test(message) && started.pop()) || {};
    const calls = scope?.workflow.calls;
    if (calls) calls[task] = calls[task]?.filter((call) => !attempts.includes(call)) ?? [];
    // Calls of one name are told apart by their index, and a negative one is not shown.
    addCall(workflow, '(unnamed call)', { executionStatus: 'Failed', shardIndex: -1 - at, failures: [{ message }] });
  }
}

/** Hands a message to the attempt whose folder or name it gives. Of a copy, the destination is the failed call's. */
function place(message: string, layout: Layout): boolean {
  const [own = ''] = message.split('[First ');
  const line = own.split('\n').find((text) => text.includes(`/${layout.workflow.id}/call-`));
  const path = line?.split(/[\s'"]/).findLast((word) => word.includes('/call-'));
  const job = /\w+\.\w+:(?:\d+|NA):\d+/.exec(own)?.[0];
  const call = (path && layout.attemptAt(path)) || (job && layout.attemptOf(job));
  if (call) call.failures = [...(call.failures ?? []), { message }];
  return Boolean(call);
}
