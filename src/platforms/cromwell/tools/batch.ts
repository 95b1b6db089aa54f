import { FirstfaultError } from '../../../model/errors.js';
import { formatDuration, shellQuote } from '../../../model/format.js';
import { historyOf } from '../diagnosis/batch-events.js';
import { sharpen } from '../diagnosis/failure.js';
import { batchLogFilter } from '../gather/google/batch.js';
import { type BatchJob, parseBatchJobId } from '../workflow.js';
import type { WorkflowAccess } from './access.js';
import { type BatchIssue, issuesOf } from './batch-issues.js';
import { unlessEmpty } from './summary.js';
import { chooseAttempt, chooseTasks, loadTasks, type TaskChoice } from './tasks.js';

export interface BatchRequest extends TaskChoice {
  task_name: string;
  attempt?: number | null;
}

/** The Batch job of one attempt: by default the last attempt of the task's first failed shard. */
export async function batchJobStatus(access: WorkflowAccess, request: BatchRequest) {
  const { driver, context } = access;
  const { workflow, tasks, runs } = await loadTasks(access, request);
  const [task] = chooseTasks(tasks, request);
  const call = task && chooseAttempt(task, request.attempt);
  const project = parseBatchJobId(call?.jobId)?.project;
  if (!task || !call?.jobId || !project) {
    const why = call?.jobId ? 'another backend ran it' : 'it never started, or its result came from the call cache';
    throw new FirstfaultError(
      'no-evidence',
      `${task?.key} has no Google Batch job: ${why}; use get_job_metadata and get_workflow_logs.`,
    );
  }
  context.identify('project', project);
  const run = runs.attempt(task, call, 'batch');
  const analysis = await driver.diagnose({
    ...run,
    leads: run.leads.map((lead, at) => ({ ...lead, always: at === 0 })),
    isSure: (latest) => run.evidence.batch?.job.status?.state !== 'FAILED' || run.isSure(latest),
    advise: (decided) => sharpen({ shard: task, culprit: task, analysis: run.advise(decided) }, []),
  });
  const missing = run.evidence.missing.map(({ what }) => what);
  const job = run.evidence.batch?.job;
  if (!job)
    throw new FirstfaultError('no-evidence', `${missing.join(' ')} diagnose and get_workflow_logs work without it.`);
  if (job.logsPolicy?.destination === 'PATH')
    missing.push('The job sent its logs to Cloud Storage; get_workflow_logs reads them as backend_log.');
  const issues = job.status?.state === 'SUCCEEDED' ? [] : issuesOf(job, analysis);
  return {
    workflow_id: workflow.id,
    task_name: task.name,
    shard_index: task.shard,
    attempt: call.attempt ?? 1,
    batch_job: describeJob(job),
    detected_issues: issues,
    summary: summarise(job, issues),
    cloud_logging_query: `gcloud logging read ${shellQuote(batchLogFilter(project, job))} --project=${shellQuote(project)} --limit=100`,
    missing: unlessEmpty(missing),
  };
}

function describeJob(job: BatchJob) {
  const { name, uid, createTime, updateTime, status = {}, taskGroups, allocationPolicy } = job;
  const { cpuMilli, memoryMib, bootDiskMib } = taskGroups?.[0]?.taskSpec?.computeResource ?? {};
  const { machineType, provisioningModel, disks = [] } = allocationPolicy?.instances?.[0]?.policy ?? {};
  const events = status.statusEvents ?? [];
  const started = historyOf(job).startTime;
  const counts = Object.values(status.taskGroups ?? {}).flatMap((group) => Object.entries(group.counts ?? {}));
  return {
    job_name: name,
    job_uid: uid,
    status: status.state,
    create_time: createTime,
    update_time: updateTime,
    timing: {
      run_duration: durationOf(Number.parseFloat(status.runDuration ?? '')),
      pre_run_duration: durationOf((Date.parse(started ?? '') - Date.parse(createTime ?? '')) / 1000),
    },
    resources: {
      machine_type: machineType,
      provisioning_model: provisioningModel,
      cpu: scaled(cpuMilli, 1 / 1000),
      memory_mib: scaled(memoryMib, 1),
      boot_disk_mib: scaled(bootDiskMib, 1),
      data_disks_mib: disks.flatMap(({ newDisk }) => scaled(newDisk?.sizeGb, 1024) ?? []),
    },
    status_events: events.map(({ eventTime, type, description }) => ({ time: eventTime, type, description })),
    task_counts: Object.fromEntries(counts.map(([state, count]) => [state, Number(count)])),
  };
}

/** Google writes 64-bit numbers as strings, and leaves zeros out. */
function scaled(text: string | undefined, factor: number): number | null {
  return text === undefined ? null : Number(text) * factor;
}

function durationOf(seconds: number): string | null {
  return Number.isNaN(seconds) ? null : formatDuration(seconds);
}

function summarise({ status }: BatchJob, issues: readonly BatchIssue[]): string {
  const found = issues.map(({ description }) => description).join(' ') || 'Its events show no issue.';
  return `The Batch job is ${status?.state ?? 'in an unknown state'}. ${found}`;
}
