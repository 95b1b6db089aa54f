import type { Submission } from '../../../model/unit.js';

const RECORD_KEY =
  /"(?:submittedFiles|workflowProcessingEvents|actualWorkflowLanguage\w*|metadataArchiveStatus|workflowRoot|workflowName|methodConfigurationName|causedBy)"\s*:|"calls"\s*:\s*\{\s*(?:\}|"[^"]+"\s*:\s*\[)|"submissionId"\s*:.*"workflows"\s*:/s;
/** A log of JSON lines may use the same words. */
const SECOND_RECORD = /\}\r?\n\{/;

/** Whether a file's start is a workflow's metadata, a list of them, or a Terra submission. */
export function isCromwellMetadata(head: string): boolean {
  return /^\s*(?:\[\s*)?\{/.test(head) && RECORD_KEY.test(head) && !SECOND_RECORD.test(head);
}

export function isWorkflowTarget(target: string): boolean {
  return /^(terra:|gs:\/\/|https?:\/\/|[\w.-]+\.terra\.bio\/#)/.test(target);
}

/** The console of `cromwell run`, a server's log, or one workflow's. */
export function isCromwellLog({ head, tail }: { head: string; tail: string }): boolean {
  return /(?:\] |- )(?:Running with database db\.url|WorkflowManagerActor|SingleWorkflowRunnerActor|MaterializeWorkflowDescriptorActor|\S*(?:Workflow|Execution)Actor\S* \[UUID\()/.test(
    head + tail,
  );
}

/** A project, `cromwell-executions`, or any folder from there down to an attempt's. */
export function mayHoldRuns({ path, names }: { path: string; names: readonly string[] }): boolean {
  return (
    /(?:^|\/)cromwell-executions\/?$/.test(path) ||
    names.some((name) =>
      /^(?:cromwell-executions|execution|script\.submit|call-\w+|shard-\d+|[\da-f]{8}-[\da-f-]{27})$/.test(name),
    )
  );
}

/** The batch job's id in what `sbatch` printed, plainly or with --parsable. */
export function jobIdIn(submitOutput = ''): string | undefined {
  return /^(?:Submitted batch job )?(\d+)(?:$|;| on cluster)/m.exec(submitOutput)?.[1];
}

/** The call that a batch job ran, by its folder or by the name that Cromwell gives to jobs. */
export function callOf({ name = '', workDir, paths }: Submission) {
  const places = [workDir, ...paths]
    .join(' ')
    .matchAll(/\/([\da-f]{8})-[\da-f-]{27}\/call-(\w+)(?:\/shard-(\d+))?(?=\/(?:execution|attempt-)|\s|$)/g);
  const [, workflow, call, shard] = [...places].at(-1) ?? /^cromwell_([\da-f]{8})_(\w+)/.exec(name) ?? [];
  return workflow && call ? { workflow, call, shard: shard === undefined ? -1 : Number(shard) } : undefined;
}
