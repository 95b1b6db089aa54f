import { groupBy, uniqueBy } from '../../../model/collections.js';
import { FirstfaultError } from '../../../model/errors.js';
import { formatRanges, plural } from '../../../model/format.js';
import { signatureOf } from '../../../model/signature.js';
import { isFailed, lastAttempt, lineage, messagesAbout, type Shard, shardPath, shardsOf } from '../diagnosis/calls.js';
import { expandSubworkflows } from '../gather/expand.js';
import { liveOrigin } from '../gather/origin.js';
import { ShardRuns } from '../gather/shard-runs.js';
import { refuseArchived } from '../records/archived.js';
import type { Call, Workflow } from '../workflow.js';
import type { WorkflowAccess } from './access.js';

const SUBWORKFLOWS_A_LEVEL = 25;
const LEVELS_SEARCHED = 8;
const MOST_NAMES_LISTED = 20;

/** One shard of one task, at any depth of subworkflows. */
export interface Task extends Shard {
  /** `Workflow.Task`. */
  name: string;
  /** Unique within the top workflow: `Main.Sub[2]/Sub.Task`. */
  key: string;
  /** In the nearest scatter around it; -1 outside any. */
  shard: number;
  /** The attempt that decides its fate. */
  last: Call;
}

export interface TaskChoice {
  task_name?: string | null;
  shard_index?: number | null;
}

/** A workflow's tasks. A subworkflow that is not opened stands among them. */
export async function loadTasks({ service, id, context, driver }: WorkflowAccess, choice: TaskChoice) {
  const fetchById = (workflowId: string | undefined): Promise<Workflow> => {
    context.progress({ message: `Reading the subworkflow ${workflowId}` });
    return service.subworkflow(workflowId ?? '');
  };
  const workflow = refuseArchived(await service.metadata(id));
  const { problems } = await expandSubworkflows(workflow, fetchById, SUBWORKFLOWS_A_LEVEL);
  const closed = (): Task[] => tasksOf(workflow).filter(({ last }) => last.subWorkflowId && !problems.has(last));
  // A task that is asked for may lie in a subworkflow that succeeded, or past the limit.
  const isFound = (): boolean => !choice.task_name || matching(tasksOf(workflow), choice).length > 0;
  for (let level = 0; level < LEVELS_SEARCHED && !isFound(); level++) {
    const isLikely = ({ shard, key }: Task): number =>
      Number(shard === choice.shard_index || !!choice.task_name?.startsWith(`${key}/`));
    const likeliest = closed()
      .sort((a, b) => isLikely(b) - isLikely(a))
      .slice(0, SUBWORKFLOWS_A_LEVEL);
    await Promise.all(
      likeliest.map(async ({ last }) =>
        Object.assign(last, { subWorkflowMetadata: await fetchById(last.subWorkflowId) }),
      ),
    );
  }
  const missing = [...problems.values()].slice(0, 1).map(({ what }) => `A subworkflow could not be read: ${what}`);
  const left = closed().filter(isFailed);
  if (left[0]) {
    missing.push(
      `${plural(left.length, 'failed subworkflow')} left unopened; give task_name with a shard_index such as ${left[0].shard}, or use diagnose.`,
    );
  }
  const tasks = tasksOf(workflow);
  const runs = new ShardRuns(driver, { origin: liveOrigin(context), workflow, file: 'metadata', shards: tasks });
  return { workflow, tasks, missing, runs };
}

/** A failure of the top workflow itself is no task. */
function tasksOf(workflow: Workflow): Task[] {
  const stepOf = (shard: Shard): string => {
    const { shardIndex = -1 } = lastAttempt(shard);
    return `${shard.task}${shardIndex < 0 ? '' : `[${shardIndex}]`}`;
  };
  return shardsOf(workflow).flatMap((shard) => {
    if (shard.task === undefined) return [];
    const steps = lineage(shard).filter(({ attempts }) => attempts.length > 0);
    const key = steps.reverse().map(stepOf).join('/');
    return { ...shard, name: shard.task, key, shard: shardPath(shard).at(-1) ?? -1, last: lastAttempt(shard) };
  });
}

/** The tasks that a caller means, failed ones first. A name may be short or qualified. */
export function chooseTasks(tasks: readonly Task[], choice: TaskChoice): Task[] {
  const chosen = matching(tasks, choice).sort((a, b) => Number(isFailed(b)) - Number(isFailed(a)));
  const { task_name: name, shard_index: shard } = choice;
  if (chosen.length > 0 || (!name && typeof shard !== 'number')) return chosen;
  const named = matching(tasks, { task_name: name });
  if (named.length > 0) {
    const shards = formatRanges(named.map((task) => task.shard).filter((each) => each >= 0));
    const remedy = shards ? `give one of ${shards}` : 'it is not scattered, so leave shard_index out';
    throw new FirstfaultError('usage', `${name || 'The workflow'} has no shard ${shard}; ${remedy}.`);
  }
  const names = uniqueBy(chooseTasks(tasks, {}), (task) => task.name).slice(0, MOST_NAMES_LISTED);
  const remedy =
    names.length > 0
      ? `give one of ${names.map((task) => task.name).join(', ')}`
      : 'none ran, so read get_job_metadata';
  throw new FirstfaultError('usage', `The workflow has no task ${name ?? ''}; ${remedy}.`);
}

function matching(tasks: readonly Task[], { task_name: name, shard_index: shard }: TaskChoice): Task[] {
  const isNamed = (task: Task): boolean =>
    !name ||
    task.key === name ||
    task.key.split('/').some((step) => `.${step.replace(/\[\d+\]$/, '')}`.endsWith(`.${name}`));
  return tasks.filter((task) => isNamed(task) && (typeof shard !== 'number' || task.shard === shard));
}

export function chooseAttempt({ key, attempts, last }: Task, number: number | null | undefined): Call {
  const attempt = typeof number === 'number' ? attempts.find((each) => (each.attempt ?? 1) === number) : last;
  if (attempt) return attempt;
  throw new FirstfaultError('usage', `${key} has no attempt ${number}; give one from 1 to ${last.attempt ?? 1}.`);
}

/** Failed tasks that share a name, a return code and a message, largest group first. */
export function groupFailures(tasks: readonly Task[]): [Task, ...Task[]][] {
  const keyOf = (task: Task): string =>
    [task.name, task.last.returnCode, ...new Set(messagesAbout(task, task.last).map(signatureOf))].join(' ');
  const groups = [...groupBy(tasks.filter(isFailed), keyOf).values()] as [Task, ...Task[]][];
  return groups.sort((a, b) => b.length - a.length);
}
