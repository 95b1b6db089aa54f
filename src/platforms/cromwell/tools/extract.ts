import { remembered } from '../../../model/collections.js';
import { FirstfaultError } from '../../../model/errors.js';
import { refuseArchived } from '../records/archived.js';
import type { Workflow } from '../workflow.js';
import type { WorkflowAccess } from './access.js';
import { followPath, parseFieldPath, type Step } from './field-path.js';
import { chooseTasks, loadTasks, type Task, type TaskChoice } from './tasks.js';

export interface Extraction extends TaskChoice {
  output_name?: string | null;
  field_path?: string | null;
}

/** One part of a workflow's metadata. Only the keys that the path needs are fetched. */
export async function extractMetadata(access: WorkflowAccess, wanted: Extraction) {
  const { part, path } = await findPart(access, wanted);
  const [extracted_data] = Object.values(access.screen({ [path.replace(/(\[\d+\]|\W)+$/, '')]: part }));
  return { extracted_data, path_used: path };
}

async function findPart(access: WorkflowAccess, wanted: Extraction) {
  const { task_name, output_name, field_path } = wanted;
  if (output_name && field_path) throw new FirstfaultError('usage', 'Give output_name or field_path, not both.');
  const steps = output_name ? ['outputs', output_name] : parseFieldPath(field_path ?? '');
  const path = output_name ? `outputs.${output_name}` : (field_path ?? '');
  if (task_name && steps.length > 0) {
    const tasks = chooseTasks((await loadTasks(access, wanted)).tasks, wanted);
    const where = tasks.length === 1 ? tasks[0]?.key : `${task_name}[*]`;
    return { part: await fromTasks(access, tasks, steps), path: `calls.${where}.${path}` };
  }
  if (steps.every((step) => step === '*' || step === 'calls')) {
    throw new FirstfaultError(
      'usage',
      'The whole metadata is never returned; give output_name with task_name, or a field_path such as inputs, failures or calls.Workflow.Task[0].runtimeAttributes.',
    );
  }
  const workflow = await fetchKeys(access, keysFor(steps));
  // A workflow's outputs carry its name, which a caller may leave out.
  const qualified = `${workflow.workflowName}.${output_name}`;
  const isShort = output_name && Object.hasOwn(Reflect.get(workflow, 'outputs') ?? {}, qualified);
  return { part: followPath(workflow, isShort ? ['outputs', qualified] : steps), path };
}

/** From each task's last attempt. Several tasks give an object with a value for each. */
async function fromTasks(access: WorkflowAccess, tasks: Task[], steps: Step[]): Promise<unknown> {
  const owners = new Map<string | undefined, Promise<Workflow>>();
  const calls = tasks.map(async ({ scope, name, key, last }) => {
    const workflowId = scope.workflow.id;
    const owner = remembered(owners, workflowId, () =>
      fetchKeys({ ...access, id: workflowId ?? access.id }, keysOf(steps[0])),
    );
    const entries = (await owner).calls?.[name];
    return [
      key,
      entries?.find((call) => call.shardIndex === last.shardIndex && call.attempt === last.attempt),
    ] as const;
  });
  const found = await Promise.all(calls);
  const [[key, only] = []] = found;
  return found.length === 1 ? followPath(only, steps, key) : followPath(Object.fromEntries(found), ['*', ...steps]);
}

async function fetchKeys({ service, id }: WorkflowAccess, keys: string[] | undefined): Promise<Workflow> {
  const query = keys ? { includeKey: [...keys, 'workflowName', 'status'] } : { excludeKey: 'submittedFiles' };
  return refuseArchived(await service.get<Workflow>(id, '', query));
}

/** Cromwell filters on a workflow's own keys and on a call's, which is the one after the index. */
function keysFor(steps: readonly Step[]): string[] | undefined {
  if (steps[0] !== 'calls') return keysOf(steps[0]);
  const index = steps.findIndex((step, at) => at > 1 && (typeof step === 'number' || step === '*'));
  return index < 0 ? undefined : keysOf(steps[index + 1]);
}

function keysOf(step: Step | undefined): string[] | undefined {
  return typeof step === 'string' && step !== '*' ? [step] : undefined;
}
