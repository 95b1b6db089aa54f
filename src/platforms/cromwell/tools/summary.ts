import { countBy, groupBy } from '../../../model/collections.js';
import { formatRanges } from '../../../model/format.js';
import { signatureOf } from '../../../model/signature.js';
import { logPlaces, messagesAbout } from '../diagnosis/calls.js';
import type { Call, FailureMessage } from '../workflow.js';
import type { WorkflowAccess } from './access.js';
import { chooseTasks, groupFailures, loadTasks, type Task, type TaskChoice } from './tasks.js';

/** The runtime attributes that a fix may change. */
const RUNTIME = ['memory', 'cpu', 'disks', 'bootDiskSizeGb', 'docker', 'preemptible', 'maxRetries', 'gpuType'];

interface MergedFailure {
  message?: string;
  /** Its siblings say the same of other shards. */
  repeated?: boolean;
  causedBy: MergedFailure[];
}

/** A task counts once, however many attempts it took. Shards that failed alike are one entry. */
export async function summariseWorkflow(access: WorkflowAccess, choice: TaskChoice) {
  const { workflow, tasks, missing } = await loadTasks(access, choice);
  const failed = groupFailures(chooseTasks(tasks, choice)).map(describeGroup);
  const retried = tasks.filter((task) => task.attempts.length > 1).length;
  return {
    workflow_id: workflow.id,
    workflow_name: workflow.workflowName,
    status: workflow.status,
    tasks: {
      total: tasks.length,
      by_status: countBy(tasks, (task) => task.status),
      retried: retried || undefined,
    },
    execution_summary: { start: workflow.start, end: workflow.end },
    failed_tasks: unlessEmpty(failed),
    workflow_failures: unlessEmpty(merge(workflow.failures ?? [])),
    missing: unlessEmpty(missing),
  };
}

function describeGroup(group: [Task, ...Task[]]) {
  const [example] = group;
  const { name, key, shard, attempts, last } = example;
  const errorOf = (call: Call): string => messagesAbout(example, call).join('\n');
  const { stderr, stdout } = logPlaces(last);
  const runtime = Object.entries(last.runtimeAttributes ?? {}).filter(([attribute]) => RUNTIME.includes(attribute));
  const earlier = attempts.slice(0, -1).map((call) => ({ attempt: call.attempt, error: errorOf(call) }));
  return {
    name,
    path: key.includes('/') ? key : undefined,
    shard,
    attempt: last.attempt ?? 1,
    count: group.length,
    shards: group.length > 1 ? formatRanges(group.map((task) => task.shard).filter((each) => each >= 0)) : undefined,
    error: errorOf(last),
    return_code: last.returnCode,
    stderr_url: stderr,
    stdout_url: stdout,
    subworkflow_id: last.subWorkflowId,
    runtime_info: last.start === undefined ? undefined : { start: last.start, end: last.end },
    runtime_attributes: runtime.length > 0 ? Object.fromEntries(runtime) : undefined,
    earlier_attempts: unlessEmpty(earlier.reverse()),
  };
}

/** Cromwell repeats each failed shard's message in the workflow's own. */
function merge(failures: readonly FailureMessage[]): MergedFailure[] {
  return [...groupBy(failures, ({ message = '' }) => signatureOf(message)).values()].map((same) => ({
    message: same[0]?.message,
    repeated: same.length > 1 || undefined,
    causedBy: merge(same.flatMap(({ causedBy = [] }) => causedBy)),
  }));
}

export function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
