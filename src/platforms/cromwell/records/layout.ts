import { type Call, UUID, type Workflow } from '../workflow.js';

/** One level of Cromwell's folders: a call, its shard and attempt, and the subworkflow that it ran, if any. */
const LEVEL = new RegExp(
  String.raw`/call-(\w+)(?:/shard-(\d+))?(?:/attempt-(\d+))?(?:/(?:\w+\.)?(\w+)/(${UUID.source})(?=/call-))?`,
  'gy',
);

/** Builds the metadata that a run's folders imply. */
export class Layout {
  readonly workflow: Workflow;
  /** The attempts that ran a command, by their folder below the root. */
  readonly attempts = new Map<string, Call>();
  private readonly known = new Map<string, Call>();

  constructor(id: string, workflowName: string | undefined, workflowRoot: string | undefined) {
    this.workflow = { id, workflowName, workflowRoot, calls: {} };
  }

  /** The attempt that a path lies in, which is added if it is new. */
  attemptAt(path: string): Call | undefined {
    const { id, workflowRoot } = this.workflow;
    const root = path.indexOf(`/${id}/`);
    if (root < 0) return undefined;
    let [scope, folder] = [this.workflow, ''];
    for (const [step, name, shard = -1, attempt = 1, innerName, innerId] of path
      .slice(root + `/${id}`.length)
      .matchAll(LEVEL)) {
      folder += step;
      const call = this.known.get(folder) ?? { shardIndex: Number(shard), attempt: Number(attempt) };
      if (!this.known.has(folder)) addCall(scope, name ?? '', call);
      this.known.set(folder, call);
      if (!innerId) {
        call.callRoot ??= workflowRoot && workflowRoot + folder;
        this.attempts.set(folder, call);
        return call;
      }
      call.subWorkflowMetadata ??= { id: innerId, workflowName: innerName };
      scope = call.subWorkflowMetadata;
    }
    return undefined;
  }

  /** The attempt that Cromwell's messages call `Main.Align:3:1`. */
  attemptOf(job: string): Call | undefined {
    const [, scope, name, shard, attempt] = /^(\w+)\.(\w+):(\w+):(\d+)$/.exec(job) ?? [];
    if (scope !== this.workflow.workflowName) return undefined;
    const steps = [`call-${name}`, shard !== 'NA' && `shard-${shard}`, attempt !== '1' && `attempt-${attempt}`];
    return this.attemptAt(`/${this.workflow.id}/${steps.filter(Boolean).join('/')}`);
  }
}

export function addCall(workflow: Workflow, name: string, call: Call): void {
  const task = [workflow.workflowName, name].filter(Boolean).join('.');
  workflow.calls ??= {};
  const calls = Object.hasOwn(workflow.calls, task) ? (workflow.calls[task] ?? []) : [];
  calls.push(call);
  workflow.calls[task] = calls;
}
