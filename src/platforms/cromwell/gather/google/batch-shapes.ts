import { FLAG, type Shape, TEXT } from '../../../../io/pick-json.js';
import type { BatchJob, BatchLogs } from '../../workflow.js';

const PASSWORD = /(--password[= ]+|\bpassword\\?"?[:=] ?\\?"?|\bdocker login\b.{0,200}? -p +)[^\s"\\]+/gi;

const fields = (members: Record<string, Shape>): Shape => ({ fields: members });
const list = (members: Record<string, Shape>): Shape => ({ items: fields(members) });
const TEXTS: Shape = { values: TEXT };

/** Each job's registry passwords, kept apart from it only to be struck out of its logs. */
const passwordsOf = new WeakMap<BatchJob, string[]>();

interface JobWithSteps extends BatchJob {
  taskGroups?: {
    taskSpec?: { computeResource?: Record<string, string>; runnables?: { container?: { password?: string } }[] };
  }[];
}

export const BATCH_JOB: Shape = {
  fields: {
    name: TEXT,
    uid: TEXT,
    createTime: TEXT,
    updateTime: TEXT,
    logsPolicy: fields({ destination: TEXT }),
    status: fields({
      state: TEXT,
      runDuration: TEXT,
      statusEvents: list({ type: TEXT, description: TEXT, eventTime: TEXT }),
      taskGroups: { values: fields({ counts: TEXTS }) },
    }),
    taskGroups: list({
      taskSpec: fields({ computeResource: TEXTS, runnables: list({ container: fields({ password: TEXT }) }) }),
    }),
    allocationPolicy: fields({
      instances: list({
        policy: fields({ machineType: TEXT, provisioningModel: TEXT, disks: list({ newDisk: TEXTS }) }),
      }),
    }),
  },
  finish: withoutSteps,
};

function withoutSteps(job: JobWithSteps): BatchJob {
  const passwords: string[] = [];
  for (const { taskSpec = {} } of job.taskGroups ?? []) {
    passwords.push(...(taskSpec.runnables ?? []).flatMap((step) => step.container?.password || []));
    delete taskSpec.runnables;
  }
  passwordsOf.set(job, passwords);
  for (const event of job.status?.statusEvents ?? []) event.description &&= withoutPasswords(event.description, job);
  return job;
}

function withoutPasswords(text: string, job: BatchJob): string {
  const known = passwordsOf.get(job) ?? [];
  return known.reduce((rest, password) => rest.replaceAll(password, '***'), text).replace(PASSWORD, '$1***');
}

/** The shape of one page of a job's log entries. */
export function batchLogsShape(job: BatchJob): Shape {
  type Entry = Partial<BatchLogs['entries'][number]> & { jsonPayload?: { message?: string } };
  const entry: Shape = {
    fields: { logName: TEXT, timestamp: TEXT, textPayload: TEXT, jsonPayload: fields({ message: TEXT }) },
    finish: ({ logName, timestamp, jsonPayload, textPayload = jsonPayload?.message }: Entry) =>
      textPayload ? { logName, timestamp, textPayload: withoutPasswords(textPayload, job) } : undefined,
  };
  return {
    fields: { entries: { items: entry }, nextPageToken: TEXT, truncated: FLAG },
    finish: (page: object) => ({ entries: [], ...page }),
  };
}
