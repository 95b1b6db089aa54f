import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { errorCode, FirstfaultError } from '../../../model/errors.js';
import type { LogDigest } from '../../../model/event.js';
import type { ByteSource, EvidenceFile } from '../../../model/evidence.js';
import type { Citation } from '../../../model/report.js';
import type { BatchJob, BatchLogs, Submission, Workflow } from '../workflow.js';
import { cloudOf } from './cloud.js';
import { fileOfWorkflow, fileWithin, mirrorOf } from './files.js';
import { BATCH_JOB, batchLogsShape } from './google/batch-shapes.js';
import { readJson } from './read-records.js';

/** Where the evidence that a workflow's metadata names is to be had. What does not exist rejects with ENOENT or 404. */
export interface Origin {
  /** Whether each read of a `gs://` object is a request. */
  isRemote: boolean;
  /** The name that citations use for a record, from its path in an evidence folder. */
  nameOf(record: string): string;
  file(location: string, workflow: Workflow): Promise<ByteSource>;
  batchJob(jobId: string): Promise<BatchJob>;
  batchLogs(jobId: string, job: BatchJob): Promise<BatchLogs>;
}

/** A workflow's metadata, and the way to the rest of its evidence. */
export interface OpenWorkflow {
  workflow: Workflow;
  /** The name that citations of the metadata use. */
  file: string;
  origin: Origin;
  subworkflow?(id: string): Promise<Workflow>;
  /** Logs that the user gave beside the metadata, for a failure whose own cannot be found. */
  givenLogs?: LogDigest[];
  /** Any other files that the user gave, such as a scheduler's records. */
  given?: readonly EvidenceFile[];
  /** The lines that hold its failures, where a log stands in for the metadata. */
  said?: readonly Citation[];
  /** The line that shows its status, likewise. */
  ending?: Citation;
}

export interface OpenSubmission {
  submission: Submission;
  file: string;
  open(workflowId: string): Promise<OpenWorkflow>;
}

export function isAbsent(error: unknown): boolean {
  return /^ENO(ENT|TDIR)$/.test(errorCode(error) ?? '') || (error as { status?: number }).status === 404;
}

/** The paths of a Batch job's records in an evidence folder. */
export function batchRecords(jobId: string): { job: string; logs: string } {
  const stem = `batch/${path.posix.basename(jobId)}`;
  return { job: `${stem}.json`, logs: `${stem}.logs.json` };
}

/** The places themselves: buckets, Google Batch and this machine's disk. */
export function liveOrigin(context: Context): Origin {
  const cloud = (what: string) =>
    context.options.offline
      ? Promise.reject(new FirstfaultError('no-evidence', `${what} was not read (--offline).`))
      : cloudOf(context);
  return {
    isRemote: true,
    nameOf: (record) => (record.endsWith('.logs.json') ? 'Cloud Logging' : 'Google Batch'),
    async file(location, workflow) {
      if (location.startsWith('gs://')) return (await cloud(location)).storage.source(location);
      if (!location.includes('://')) return fileOfWorkflow(context.machine, workflow, location);
      throw new FirstfaultError(
        'no-evidence',
        `${location} is neither local nor in Cloud Storage; download it and give its path.`,
      );
    },
    batchJob: async (jobId) => (await cloud("Google Batch's record of the job")).batch.job(jobId),
    batchLogs: async (jobId, job) => (await cloud('Cloud Logging')).batch.logs(jobId, job),
  };
}

/** A run's folder, wherever it now is. `root` ends with the workflow's id, as it does in every path that the run gave. */
export function movedOrigin(context: Context, root: string, nameOf: (file: string) => string): Origin {
  const id = `/${path.basename(root)}/`;
  return {
    ...liveOrigin(context),
    isRemote: false,
    file(location) {
      const file = location.includes(id) ? path.join(root, location.slice(location.indexOf(id) + id.length)) : location;
      return fileWithin(context.machine, root, file, nameOf(file));
    },
  };
}

/** An evidence folder, which stands for the whole world: what it lacks does not exist. `name` is how citations call it. */
export function folderOrigin({ machine }: Context, folder: string, name: string): Origin {
  const nameOf = (relative: string): string => path.join(name, relative);
  const open = (relative: string): Promise<ByteSource> =>
    fileWithin(machine, folder, path.join(folder, relative), nameOf(relative));
  return {
    isRemote: false,
    nameOf,
    file: (location) => open(mirrorOf(location)),
    batchJob: async (jobId) => (await readJson<BatchJob>(await open(batchRecords(jobId).job), BATCH_JOB)) ?? {},
    async batchLogs(jobId, job) {
      const source = await open(batchRecords(jobId).logs);
      return (await readJson<BatchLogs>(source, batchLogsShape(job))) ?? { entries: [] };
    },
  };
}
