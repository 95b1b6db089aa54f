import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { isDefined } from '../../../model/collections.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { plural } from '../../../model/format.js';
import type { MissingEvidence } from '../../../model/report.js';
import type { Submission } from '../../../model/unit.js';
import { memoryPerNode } from '../../batch/resources.js';
import type { Driver, JobLead, Request, Run } from '../../platform.js';
import { jobsNamed, likeliestJob } from '../diagnosis/choice.js';
import { neverStarted } from '../diagnosis/steps.js';
import type { Job } from '../job.js';
import { LogOwners } from '../records/log-owners.js';
import { areArrayLogs } from '../records/recognise.js';
import { recordRow } from '../records/sweep-row.js';
import { Cluster } from './cluster.js';
import { Inquiry } from './inquiry.js';
import { readSaved, type Saved } from './saved.js';
import { tellOfSubmitted } from './submitted.js';
import { jobOfLogs, latestFailedJob, tasksOfLogs } from './targets.js';

/** The job to diagnose, and the cluster if its records are live. */
interface Target {
  id?: string;
  cluster?: Cluster;
  /** Why this job, where the user named none. */
  chosen?: string;
}

/** With no id and no files, takes the user's latest failed job. Files that are logs of no known job are diagnosed as logs. */
export async function investigate({ ids, files }: Pick<Request, 'ids' | 'files'>, driver: Driver): Promise<Analysis> {
  if (ids.length > 1)
    throw new FirstfaultError(
      'usage',
      `Give one job id at a time (got ${ids.join(', ')}), or use \`firstfault sweep\`.`,
    );
  const found = await findRun(ids[0], files, driver);
  if (!found.run) return withoutRecords(found.id, found.saved, found.missing, driver);
  const analysis = await driver.diagnose(found.run);
  if (found.isLive) await tellOfSubmitted(analysis, driver);
  return analysis;
}

export async function openJob({ id, files = [] }: JobLead, driver: Driver): Promise<Run | undefined> {
  return (await findRun(id, files, driver)).run;
}

async function findRun(
  jobId: string | undefined,
  files: readonly EvidenceFile[],
  driver: Driver,
): Promise<{ run?: Run; isLive?: boolean; id?: string; saved: Saved; missing: MissingEvidence[] }> {
  const { context } = driver;
  let saved = await readSaved(files, context);
  const { id, cluster, chosen } = await findTarget(jobId, files.length === 0, saved, driver);
  if (cluster) saved = { ...saved, records: cluster.records };
  const { records } = saved;
  const missing = (): MissingEvidence[] => [...saved.missing, ...(cluster?.missing ?? [])];
  const named = id === undefined ? [] : jobsNamed(id, records.jobs);
  const [first, ...rest] = named.length === 0 && areArrayLogs(saved.files) ? tasksOfLogs(saved.files) : named;
  if (!first) return { id, saved, missing: missing() };
  checkStep(id, first);

  const run = await new Inquiry(context, saved, named.length > 0 ? cluster : undefined).open([first, ...rest]);
  const advise: Run['advise'] = async (decided, family) => {
    const analysis = (await run.advise?.(decided, family)) ?? decided;
    const { report } = analysis;
    report.missing.push(...missing());
    report.details.records = [...records.raw, ...report.details.records];
    if (chosen) report.facts.unshift({ label: 'Chosen', value: chosen });
    if (jobId === undefined && !cluster && !neverStarted(first)) report.facts.push(...otherJobs(first, records.jobs));
    identifyAll(records.jobs, context);
    return {
      ...analysis,
      rows: named.map(recordRow),
      submission: rest.length === 0 ? submissionOf(first, run) : undefined,
    };
  };
  return { run: { ...run, advise }, isLive: cluster !== undefined, saved, missing: [] };
}

function submissionOf(job: Job, { unit: { verdict } }: Run): Submission {
  const { name, workDir, command, submitLine, stdout, timeLimitSeconds } = job;
  const paths = [command, submitLine, stdout].filter(isDefined);
  return { name, workDir, paths, memoryBytes: memoryPerNode(job), timeLimitSeconds, verdict };
}

async function findTarget(
  jobId: string | undefined,
  hasNoFiles: boolean,
  saved: Saved,
  driver: Driver,
): Promise<Target> {
  const { context } = driver;
  const { jobs } = saved.records;
  const logs = saved.files.filter(({ kind }) => kind === 'log');
  if (jobId === undefined && jobs.length > 0) {
    const owners = new LogOwners(logs);
    return { id: likeliestJob(jobs, (job) => owners.named(job).length > 0) };
  }
  if (jobId === undefined && !hasNoFiles) return (!context.options.offline && (await jobOfLogs(logs, context))) || {};
  if (jobId !== undefined && jobsNamed(jobId, jobs).length > 0) return { id: jobId };
  const cluster = new Cluster(context, saved.records);
  const target = jobId === undefined ? await latestFailedJob(cluster, driver) : { id: jobId };
  await cluster.fetchJob(target.id);
  return { ...target, cluster };
}

/** Slurm could not tell of the job, so the diagnosis goes on from the logs. */
async function withoutRecords(
  id: string | undefined,
  saved: Saved,
  missing: MissingEvidence[],
  driver: Driver,
): Promise<Analysis> {
  const { context } = driver;
  const files = saved.files.length === 0 && id !== undefined ? await logsHere(id, context) : saved.files;
  const unknown = `Slurm has no record of job ${id}. Check the id, name its cluster with -M, or give its log.`;
  const problems = id !== undefined && missing.length === 0 ? [{ what: unknown }] : missing;
  if (!files.some(({ kind }) => kind === 'log')) {
    const said = problems.map(({ what }) => what).join(' ');
    const [record] = saved.records.raw;
    if (id !== undefined) {
      const remedy = "Give the job's log, or run firstfault where sacct works (see --ssh).";
      throw new FirstfaultError(
        'no-evidence',
        missing.length > 0 ? `Job ${id} could not be looked up. ${said} ${remedy}` : said,
      );
    }
    if (said || record)
      throw new FirstfaultError(
        'no-evidence',
        said || `${record?.name} lists no job; save \`sacct -j ID\` again, or give the job's log.`,
      );
  }
  const analysis = await driver.passOn(files);
  analysis.report.missing.push(...problems);
  return analysis;
}

/** Slurm's default log, if it lies in the current folder. */
async function logsHere(id: string, context: Context): Promise<EvidenceFile[]> {
  const inventory = context.inventory([`slurm-${id.replace(/\..*/, '')}.out`]);
  return inventory.then(({ files }) => files).catch(() => []);
}

function checkStep(id: string | undefined, job: Job): void {
  const step = id?.split('.')[1];
  if (step === undefined || job.steps.length === 0 || job.steps.some((each) => each.step === step)) return;
  const steps = job.steps.slice(0, 10).map((each) => each.id);
  throw new FirstfaultError(
    'usage',
    `Job ${job.id} has no step ${step}; give the job's id alone, or one of ${steps.join(', ')}.`,
  );
}

function otherJobs(job: Job, jobs: readonly Job[]): { label: string; value: string }[] {
  const others = new Set(
    jobs.filter(({ family, steps }) => family !== job.family && steps.length > 0).map(({ family }) => family),
  );
  const value = `The records hold ${plural(others.size, 'other job')}; put an id before the path to choose one.`;
  return others.size > 0 ? [{ label: 'Other jobs', value }] : [];
}

function identifyAll(jobs: readonly Job[], context: Context): void {
  const attempts = jobs.flatMap((job) => [job, ...job.earlier]);
  const fields = {
    user: 'user',
    account: 'account',
    partition: 'partition',
    name: 'job',
    workDir: 'path',
    nodes: 'host',
    cluster: 'name',
  } as const;
  for (const [field, kind] of Object.entries(fields)) {
    for (const value of new Set(attempts.map((job) => job[field as keyof typeof fields])))
      context.identify(kind, value);
  }
}
