import { FirstfaultError } from '../../../../model/errors.js';
import { type BatchJob, type BatchLogs, parseBatchJobId } from '../../workflow.js';
import { BATCH_JOB, batchLogsShape } from './batch-shapes.js';
import { SIGN_IN } from './credentials.js';
import { type Service, ServiceError } from './service.js';

const PAGE_SIZE = 1000;
const MOST_PAGES = 10;
const LOGGING_LAG_MS = 5 * 60_000;

/** The Cloud Logging filter for a job's task and agent logs. */
export function batchLogFilter(project: string, { uid, createTime, updateTime }: BatchJob): string {
  const logs = ['task', 'agent'].map((kind) => `logName="projects/${project}/logs/batch_${kind}_logs"`);
  const bound = (test: string, time: number): string[] =>
    Number.isNaN(time) ? [] : [`timestamp${test}"${new Date(time).toISOString()}"`];
  return [
    `(${logs.join(' OR ')})`,
    `labels.job_uid=${JSON.stringify(uid ?? '')}`,
    ...bound('>=', Date.parse(createTime ?? '')),
    ...bound('<=', Date.parse(updateTime ?? '') + LOGGING_LAG_MS),
  ].join(' AND ');
}

/** Google Batch, and the logs that its jobs leave in Cloud Logging. */
export class Batch {
  /** Many Terra users may read neither, so one refusal stands for the rest of a project's jobs. */
  private readonly refusals = new Map<string, ServiceError>();

  constructor(
    private readonly jobs: Service,
    private readonly logging: Service,
  ) {}

  job(jobId: string): Promise<BatchJob> {
    return this.ask('Google Batch', 'batch.jobs.get', jobId, () => this.jobs.pick(`/v1/${jobId}`, BATCH_JOB));
  }

  /** The newest entries of the job that `job(jobId)` gave. */
  logs(jobId: string, job: BatchJob): Promise<BatchLogs> {
    return this.ask('Cloud Logging', 'logging.logEntries.list', jobId, async (project) => {
      const filter = batchLogFilter(project, job);
      const query = { resourceNames: [`projects/${project}`], filter, orderBy: 'timestamp desc', pageSize: PAGE_SIZE };
      const entries: BatchLogs['entries'] = [];
      let pageToken: string | undefined;
      for (let pages = 0; pages === 0 || (pageToken && pages < MOST_PAGES); pages++) {
        const page = await this.logging.pick<BatchLogs & { nextPageToken?: string }>(
          '/v2/entries:list',
          batchLogsShape(job),
          { body: { ...query, pageToken } },
        );
        entries.push(...page.entries);
        pageToken = page.nextPageToken;
      }
      return { entries: entries.reverse(), truncated: pageToken ? true : undefined };
    });
  }

  private async ask<Result>(
    service: string,
    right: string,
    jobId: string,
    request: (project: string) => Promise<Result>,
  ): Promise<Result> {
    const project = parseBatchJobId(jobId)?.project;
    if (!project)
      throw new FirstfaultError('usage', `${jobId} is not a Google Batch job; another backend ran this call.`);
    const key = `${service} ${project}`;
    if (this.refusals.has(key)) throw this.refusals.get(key);
    try {
      return await request(project);
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error;
      if (error.status === 401) throw error.reworded(`${service} did not accept your sign-in; ${SIGN_IN}.`);
      if (error.status === 404)
        throw error.reworded(`${service} no longer holds the job; it keeps one for some weeks.`);
      if (error.status !== 403) throw error;
      const refusal = error.reworded(`${service} refused access (403); ask for ${right} on the project ${project}.`);
      this.refusals.set(key, refusal);
      throw refusal;
    }
  }
}
