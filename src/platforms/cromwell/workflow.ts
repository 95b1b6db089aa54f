/** The parts of Cromwell's, Terra's and Google Batch's records that a diagnosis uses, under their own names. */

export interface FailureMessage {
  message?: string;
  causedBy?: FailureMessage[];
}

/** One attempt at one shard of a task or subworkflow. */
export interface Call {
  shardIndex?: number;
  attempt?: number;
  executionStatus?: string;
  backendStatus?: string;
  failures?: FailureMessage[];
  returnCode?: number;
  jobId?: string;
  callRoot?: string;
  stderr?: string;
  stdout?: string;
  backendLogs?: { log?: string };
  monitoringLog?: string;
  commandLine?: string;
  runtimeAttributes?: Record<string, string | undefined>;
  /** Whether this attempt ran on a Spot VM. */
  preemptible?: boolean;
  inputs?: Record<string, unknown>;
  outputs?: Record<string, unknown>;
  start?: string;
  end?: string;
  vmStartTime?: string;
  vmEndTime?: string;
  vmCostPerHour?: number;
  subWorkflowId?: string;
  subWorkflowMetadata?: Workflow;
  /** Set in place of the details when the metadata holds more failures than are kept in memory. */
  abridged?: boolean;
  /** Not Cromwell's: with no metadata, a file that the shards which went on wrote and this one did not. */
  lacks?: string;
}

export interface Workflow {
  id?: string;
  workflowName?: string;
  status?: string;
  start?: string;
  end?: string;
  workflowRoot?: string;
  inputs?: Record<string, unknown>;
  /** Only the names of the inputs are kept. */
  submittedFiles?: { inputs?: string };
  failures?: FailureMessage[];
  calls?: Record<string, Call[]>;
  metadataArchiveStatus?: string;
  /** Ours: it was pieced together from Cromwell's log, which is the one to cite. */
  isFromLog?: boolean;
}

/** One workflow as Terra lists it. It has no id if Cromwell never accepted it. */
export interface SubmissionRow {
  workflowId?: string;
  status?: string;
  workflowEntity?: { entityType?: string; entityName?: string };
  messages?: string[];
  inputResolutions?: { inputName?: string; error?: string }[];
}

export interface Submission {
  submissionId?: string;
  submissionDate?: string;
  submitter?: string;
  status?: string;
  methodConfigurationName?: string;
  workflows?: SubmissionRow[];
  /** Not Terra's: in an evidence folder, the one workflow that was asked about. */
  onlyWorkflow?: string;
}

/** A Batch job without its steps, which can hold a registry's password. */
export interface BatchJob {
  name?: string;
  uid?: string;
  createTime?: string;
  updateTime?: string;
  logsPolicy?: { destination?: string };
  status?: {
    state?: string;
    runDuration?: string;
    statusEvents?: { type?: string; description?: string; eventTime?: string }[];
    taskGroups?: Record<string, { counts?: Record<string, string> }>;
  };
  taskGroups?: { taskSpec?: { computeResource?: Record<string, string> } }[];
  allocationPolicy?: {
    instances?: {
      policy?: { machineType?: string; provisioningModel?: string; disks?: { newDisk?: { sizeGb?: string } }[] };
    }[];
  };
}

export interface BatchLogs {
  /** Oldest first. */
  entries: { logName?: string; timestamp?: string; textPayload: string }[];
  /** The search was left unfinished, so older entries may exist. */
  truncated?: boolean;
}

export const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

export function isUuid(text: string): boolean {
  return text.length === 36 && UUID.test(text);
}

/** The project and short name in a call's `jobId`, if Google Batch ran it. */
export function parseBatchJobId(jobId = ''): { project: string; region: string; job: string } | undefined {
  const [, project, region, job] = /^projects\/(\w[\w.:-]*)\/locations\/([\w-]+)\/jobs\/([\w-]+)$/.exec(jobId) ?? [];
  return project && region && job ? { project, region, job } : undefined;
}

/** What a job's entries in Cloud Logging lack, if anything. */
export function gapIn({ entries, truncated }: BatchLogs): string | undefined {
  if (entries.length > 0) return truncated ? "Only the job's newest entries in Cloud Logging were read." : undefined;
  return truncated
    ? "Cloud Logging had not finished searching for the job's entries; try again later."
    : 'Cloud Logging holds no entries for the job.';
}

export function isAborted(status: string | undefined): boolean {
  return status === 'Aborted' || status === 'Aborting';
}

/** Not Cromwell's: the status of a call whose folder holds no return code. It is running, or was killed. */
export const UNFINISHED = 'Unfinished';
