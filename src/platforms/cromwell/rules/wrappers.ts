import type { Rule } from '../../../model/rule.js';
import { firstOf } from '../../../rules/families/system/patterns.js';

const TASK_LOGS = "The failed task's stderr and stdout, which the workflow's metadata names";
const BACKEND_LOG = "The backend's log of the failed task, which covers the image pull and the copying of files";

/** What Cromwell and its backends say around a failure, whatever its cause. */
export const wrapperRules: Rule[] = [
  {
    id: 'cromwell/workflow-failed',
    role: 'follow',
    cues: [
      'workflow failed',
      'failed (during',
      'completed with status',
      'input processing failed',
      'failed command',
      'to failed',
      'error attempting to',
    ],
    pattern:
      /^Workflow failed$|failed \(during \w+State\)|Workflow actor for \S+ completed with status 'Failed'|Workflow input processing failed|Failed command instantiation|\]: (?:Status change from \S+ to Failed|Error attempting to \w+)$/,
    summary: 'Cromwell reports that the workflow, or one of its calls, failed.',
    fetch: { what: "The workflow's metadata, which names the failed call and its logs" },
    source: 'Cromwell',
    matches: [
      'Workflow failed',
      "WorkflowManagerActor: Workflow actor for d658f5af completed with status 'Failed'. The workflow will be removed from the workflow store.",
    ],
  },
  {
    id: 'cromwell/no-return-code',
    role: 'follow',
    cues: ['return file not found'],
    pattern: /Return file not found after \d+ seconds.*/,
    summary: 'The job left the scheduler without writing its return code.',
    fetch: { what: "The scheduler's record of that job, and its stderr" },
    source: "Cromwell's backends for shared file systems",
    matches: ['Return file not found after 180 seconds, assuming external kill'],
  },
  {
    id: 'cromwell/return-code',
    role: 'follow',
    cues: ['valid return code', 'job exit code'],
    pattern: firstOf(
      /Job \S+ exited with return code (?<code>-?\d+) which has not been declared as a valid return code\.(?: See 'continueOnReturnCode' runtime attribute for more details\.)?/,
      /Job exit code (?<code>\d+)\. Check \S+ for more information\.(?: GCP Batch task exited with Success\(0\)\.| PAPI error code 9\. Please check the log file for more details: \S+)?/,
    ),
    summary: ({ code }) => `The task's command exited with status ${code}.`,
    fetch: { what: TASK_LOGS },
    source: 'Cromwell',
    matches: [
      "Job Qc.Flagstat:3:1 exited with return code 1 which has not been declared as a valid return code. See 'continueOnReturnCode' runtime attribute for more details.",
      'Task Qc.Sort:NA:2 failed. Job exit code 137. Check gs://b/stderr for more information. GCP Batch task exited with Success(0). ',
    ],
  },
  {
    id: 'cromwell/stopped',
    role: 'follow',
    cues: ['job was stopped before', 'without an error, exit', 'exited with success(0)', 'batch error code 0'],
    pattern:
      /The job was stopped before the command finished|Job exited without an error, exit code 0|GCP Batch task exited with Success\(0\)|Batch error code 0\b/,
    summary: 'The backend failed the job outside the command; a status of Success(0) there means nothing.',
    fetch: { what: BACKEND_LOG },
    source: 'Cromwell',
    matches: [
      'Task Qc.Depth:NA:1 failed. The job was stopped before the command finished. GCP Batch task exited with Success(0). ',
    ],
  },
  {
    id: 'cromwell/terminated',
    role: 'follow',
    cues: ['compute backend terminated', 'aborted from outside'],
    pattern: /The compute backend terminated the job\..*|The job was aborted from outside Cromwell/,
    summary: "A signal ended the task's command.",
    fetch: { what: "The failed task's stderr, and the file `rc` beside it, which tells the signal" },
    source: 'Cromwell',
    matches: [
      "The compute backend terminated the job. If this termination is unexpected, examine likely causes such as preemption, running out of disk or memory on the compute instance, or exceeding the backend's maximum job duration.",
    ],
  },
  {
    id: 'cromwell/output-not-copied',
    role: 'follow',
    cues: ['required file output'],
    pattern: /Required file output '(?<path>[^']+)' does not exist/,
    summary: ({ path }) => `The output ${path} was never written.`,
    fetch: { what: TASK_LOGS },
    source: "Cromwell's transfer script",
    matches: ["Required file output '/cromwell_root/S1.recal.csv' does not exist."],
  },
  {
    id: 'cromwell/transfer-failed',
    role: 'follow',
    cues: ['error attempting to'],
    pattern: /Error attempting to (?:de)?localize (?:file|directory) with command: .*/,
    summary: 'A file could not be copied to or from the VM.',
    fetch: { what: BACKEND_LOG },
    source: "Cromwell's transfer script",
    matches: ["Error attempting to localize file with command: 'gcloud storage cp gs://b/a.bam /mnt/disks/'"],
  },
  {
    id: 'papi/step-failed',
    role: 'follow',
    cues: ['papi error code'],
    pattern: /PAPI error code \d+\.(?: Please check the log file for more details: \S+)?/,
    summary: 'The Pipelines API failed the job; its code is not an exit status.',
    fetch: { what: BACKEND_LOG },
    source: 'Cromwell',
    matches: ['PAPI error code 9. Please check the log file for more details: gs://b/call-Sort/Sort.log.'],
  },
  {
    id: 'papi/worker-lost',
    role: 'follow',
    cues: ['assigned worker has failed'],
    pattern:
      /(?:The job was stopped before the command finished\. )?PAPI error code 10\. The assigned worker has failed to complete the operation/,
    summary: 'The VM stopped reporting. Full memory, a full disk and preemption all look like this.',
    fetch: { what: "The failed task's log and monitoring log, to see whether memory or disk was filling" },
    source: 'Pipelines API',
    matches: [
      'Task Impute.Phase:5:1 failed. The job was stopped before the command finished. PAPI error code 10. The assigned worker has failed to complete the operation',
    ],
  },
  {
    id: 'batch/task-failed',
    role: 'follow',
    cues: ['task state is updated', 'runnable'],
    pattern:
      /Task state is updated from \w+ to FAILED(?: on \S+ with exit code (?<code>13\d)\b)?|runnable \d+ (?:exited with status [1-9]\d*|failed\b)/,
    summary: 'A step of the Batch job failed.',
    fetch: { what: BACKEND_LOG },
    source: 'Google Batch',
    matches: [
      'Task state is updated from RUNNING to FAILED on zones/us-central1-a/instances/42 with exit code 125.',
      'Task task/job-1-group0-0/0/0 runnable 1 exited with status 125',
    ],
    rejects: ['Task task/job-1-group0-0/0/0 runnable 1 exited with status 0'],
  },
  {
    id: 'cromwell/housekeeping',
    role: 'noise',
    cues: [
      'suitable cache hit',
      'copying cache results',
      'not supported by backend',
      'request worker had',
      'requester pays:',
    ],
    pattern:
      /(?:Could not copy a suitable cache hit|Failed copying cache results|not supported by backend|request worker had \d+ failures).*|Requester pays: disabled/,
    summary: 'Cromwell works round a missed cache entry, an unused attribute or a failed poll.',
    source: 'Cromwell, GATK',
    matches: [
      'Could not copy a suitable cache hit for d658f5af:JointCall.Genotype:0:1. No copy attempts were made.',
      'PAPI request worker had 1 failures making 8 requests: Unable to complete PAPI request due to system or connection error (Read timed out)',
    ],
  },
];
