import { FirstfaultError } from '../../../../model/errors.js';
import { type BatchJob, type BatchLogs, parseBatchJobId } from '../../workflow.js';
import { BATCH_JOB, batchLogsShape } from './batch-shapes.js';
import { type Credentials, SIGN_IN } from './credentials.js';
import { QUOTA_PROJECT, type Request, type Service, ServiceError } from './service.js';

const PAGE_SIZE = 1000;
const MOST_ENTRIES = 10_000;
/** An empty page with a token means that the search is unfinished. Half of a minute's quota is spent on one at most. */
const MOST_PAGES = 30;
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
  /** The services that are not enabled in the quota project. Without it, they count against the job's own. */
  private readonly refusingQuotaProject = new Set<string>();

  constructor(
    private readonly jobs: Service,
    private readonly logging: Service,
    private readonly quotaProject: Credentials['quotaProject'],
  ) {}

  job(jobId: string): Promise<BatchJob> {
    return this.ask('Google Batch', 'batch.jobs.get', jobId, (_, headers) =>
      this.jobs.pick(`/v1/${jobId}`, BATCH_JOB, { headers }),
    );
  }

  /** The newest entries of the job that `job(jobId)` gave. */
  logs(jobId: string, job: BatchJob): Promise<BatchLogs> {
    return this.ask('Cloud Logging', 'logging.logEntries.list', jobId, async (project, headers) => {
      const filter = batchLogFilter(project, job);
      const query = { resourceNames: [`projects/${project}`], filter, orderBy: 'timestamp desc', pageSize: PAGE_SIZE };
      const entries: BatchLogs['entries'] = [];
      let pageToken: string | undefined;
      for (let pages = 0; pages === 0 || (pageToken && pages < MOST_PAGES && entries.length < MOST_ENTRIES); pages++) {
        const page = await this.logging.pick<BatchLogs & { nextPageToken?: string }>(
          '/v2/entries:list',
          batchLogsShape(job),
          { headers, body: { ...query, pageToken } },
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
    request: (project: string, headers: Request['headers']) => Promise<Result>,
  ): Promise<Result> {
    const project = parseBatchJobId(jobId)?.project;
    if (!project)
      throw new FirstfaultError('usage', `${jobId} is not a Google Batch job; another backend ran this call.`);
    const key = `${service} ${project}`;
    if (this.refusals.has(key)) throw this.refusals.get(key);
    const quotaProject = this.refusingQuotaProject.has(service) ? undefined : await this.quotaProject();
    try {
      return await request(project, { 'x-goog-user-project': quotaProject });
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error;
      if (error.status === 401) throw error.reworded(`${service} did not accept your sign-in; ${SIGN_IN}.`);
      if (error.status === 404)
        throw error.reworded(`${service} no longer holds the job; it keeps one for some weeks.`);
      if (error.status !== 403) throw error;
      if (quotaProject && QUOTA_PROJECT.test(error.detail)) {
        this.refusingQuotaProject.add(service);
        return this.ask(service, right, jobId, request);
      }
      const refusal = error.isLackOfAccess
        ? error.reworded(`${service} refused access (403); ask for ${right} on the project ${project}.`)
        : error;
      this.refusals.set(key, refusal);
      throw refusal;
    }
  }
}
