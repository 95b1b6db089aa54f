import type { Analysis } from '../../../diagnosis/analysis.js';
import { passedMembers } from '../../../gather/baseline.js';
import type { Context } from '../../../gather/context.js';
import { mayBeMetrics } from '../../../gather/read-logs.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { plural, told } from '../../../model/format.js';
import type { MissingEvidence } from '../../../model/report.js';
import type { Run } from '../../platform.js';
import { advise } from '../diagnosis/advise.js';
import { adviseOnArray } from '../diagnosis/array.js';
import { blockingChain } from '../diagnosis/chain.js';
import { jobsNamed } from '../diagnosis/choice.js';
import type { Case, JobEvidence } from '../diagnosis/findings.js';
import { setupOf } from '../diagnosis/setup.js';
import { hasFailed } from '../diagnosis/steps.js';
import { subjectOf, unitOf } from '../diagnosis/unit.js';
import type { BatchScript, Job, Surroundings } from '../job.js';
import { LogOwners } from '../records/log-owners.js';
import type { Cluster } from './cluster.js';
import { type Gathered, isLog, noteFindings, readEvidence, type Sources, type Unplaced } from './evidence.js';
import { timingOf, writtenAt } from './file-times.js';
import { askAfter, askBefore } from './follow-up.js';
import { goodRunsBefore } from './good-runs.js';
import { jobRun } from './job-run.js';
import { LogFinder } from './log-finder.js';
import { controllerQuery } from './queries.js';
import { type Saved, savedScript } from './saved.js';
import { screenTasks } from './screening.js';

/** Past this many tasks, each log is sampled more thinly, and that of a healthy task is no part of the evidence. */
const MANY_TASKS = 64;

/** Gathers the run of one job or one array, from saved files and, where there is one, the live cluster. */
export class Inquiry {
  private readonly finder: LogFinder;
  private readonly givenLogs: EvidenceFile[];
  private zoneMinutes: number | undefined;

  constructor(
    private readonly context: Context,
    private readonly saved: Saved,
    private readonly cluster: Cluster | undefined,
  ) {
    this.finder = new LogFinder(context.machine, context.site.logs);
    this.givenLogs = saved.files.filter(isLog);
  }

  /** `isUpstream` for a job that the one asked about depends on, which has no claim on what the user gave. */
  async open(jobs: readonly [Job, ...Job[]], isUpstream = false): Promise<Run> {
    const { context, saved, cluster } = this;
    const [first] = jobs;
    const keepAs = isUpstream ? `job-${first.family}` : 'job';
    const given = saved.files.filter(({ folder }) => !cluster || (folder === undefined && !isUpstream));
    const script =
      (await savedScript(first, given, context, { keepAs, mayGuess: !isUpstream })) ??
      (await cluster?.fetchScript(first, keepAs));
    // Live, what the script writes is found in its place, where its time is checked.
    const owners = new LogOwners(this.givenLogs, cluster ? undefined : script, saved.records.surroundings().ownLogs);
    this.zoneMinutes = await cluster?.fetchZone();
    const run = await (jobs.length === 1
      ? this.openJob(first, owners, script, isUpstream)
      : this.openArray(jobs, owners, script));
    return { ...run, setup: () => setupOf(jobs, script), goodRuns: cluster && (() => goodRunsBefore(jobs, cluster)) };
  }

  private async openJob(
    job: Job,
    owners: LogOwners<EvidenceFile>,
    script: BatchScript | undefined,
    isUpstream: boolean,
  ): Promise<Run> {
    const { cluster } = this;
    const others = this.saved.records.jobs.filter(
      ({ id, family }) => id !== job.id && !(id.includes('+') && family === job.family),
    );
    const own = owners.ofJob(job, others, (file) => !isUpstream && this.isTimely(file, job));
    // A log that the user names beside an id is that job's, whatever it is called.
    const named = cluster && !isUpstream ? this.givenLogs.filter(({ folder }) => folder === undefined) : [];
    // Metrics lie among the data. In a folder with other jobs' logs, they could be any job's.
    const isAlone = own.length === this.givenLogs.length;
    const data = this.saved.files.filter(
      (file) =>
        !isLog(file) &&
        mayBeMetrics(file) &&
        !isUpstream &&
        (file.folder === undefined || (isAlone && this.isTimely(file, job))),
    );
    const files = [...new Set([...own, ...named, ...data])];
    const [evidence] = (await this.gather([job], this.sourcesOf({ script, filesOf: () => files }))) as [Gathered];
    const finish = async (found: Case): Promise<Analysis> => advise({ ...found, around: await this.learn([found]) });
    const upstream = await this.openUpstream(evidence);
    return { ...jobRun(evidence, { reader: evidence.reader, finish }), upstream: () => upstream };
  }

  /** The job at the head of the chain that keeps this one from starting. */
  private async openUpstream(evidence: JobEvidence): Promise<Run[]> {
    const { cluster, saved } = this;
    const { id, job } = blockingChain(evidence)?.at(-1) ?? {};
    if (id === undefined || !job || job.state === 'COMPLETED' || blockingChain({ job, around: evidence.around }))
      return [];
    await cluster?.ask(controllerQuery(id), `scontrol-dependency-${id}.txt`);
    const [first, ...rest] = jobsNamed(id, saved.records.jobs);
    return first ? [await this.open([first, ...rest], true)] : [];
  }

  private async openArray(
    jobs: readonly [Job, ...Job[]],
    owners: LogOwners<EvidenceFile>,
    script: BatchScript | undefined,
  ): Promise<Run> {
    const brief = jobs.length > MANY_TASKS;
    const filesOf = (job: Job): EvidenceFile[] => owners.ofTask(job, (file) => this.isTimely(file, job));
    const sources = this.sourcesOf({ script, filesOf, brief });
    const { suspects, unread } = brief ? await screenTasks(jobs, sources, this.context) : { suspects: jobs, unread: 0 };
    const tasks = await this.gather(suspects, sources);
    const blocked = tasks.find((task) => blockingChain(task));
    const upstreamRuns = blocked ? await this.openUpstream(blocked) : [];
    const readTask = async (job: Job): Promise<Gathered | undefined> =>
      tasks.find((task) => task.job === job) ?? (await this.gather([job], sources))[0];
    const baseline = passedMembers(
      jobs
        .filter((job) => job.state === 'COMPLETED' && !hasFailed(job))
        .map((job) => async () => {
          const task = await readTask(job);
          return task && unitOf(task).unit;
        }),
      this.context,
    );
    const cases: Case[] = [];
    const finish = (found: Case): Analysis => {
      cases.push(found);
      return found.analysis;
    };
    return {
      unit: { subject: subjectOf(jobs[0]), logs: [] },
      children: tasks.map((task) =>
        jobRun(task, { reader: task.reader, finish, baseline: hasFailed(task.job) ? baseline : undefined }),
      ),
      upstream: () => upstreamRuns,
      advise: async (_, { upstream }) => {
        const known = cases.map((found) => (found.job === blocked?.job ? { ...found, upstream } : found));
        const analysis = await adviseOnArray(jobs, known, (examples) => this.learn(examples));
        analysis.report.missing.push(...unreadTasks(tasks, unread));
        return analysis;
      },
    };
  }

  private sourcesOf(own: Pick<Sources, 'script' | 'filesOf' | 'brief'>): Sources {
    return { ...own, finder: this.cluster && this.finder, zoneMinutes: this.zoneMinutes };
  }

  private async gather(jobs: readonly Job[], sources: Sources): Promise<Gathered[]> {
    const { context, cluster } = this;
    const gathered: Unplaced[] = [];
    for (const job of jobs) {
      context.options.signal?.throwIfAborted();
      if (jobs.length > 1)
        context.progress({ message: 'Reading the logs of the tasks', done: gathered.length, total: jobs.length });
      gathered.push(await readEvidence(job, sources, context));
    }
    if (cluster) {
      noteFindings(gathered, cluster);
      await askBefore(gathered, cluster);
    }
    const around = this.saved.records.surroundings();
    return gathered.map((each) => ({ ...each, around, followed: around.ownLogs.get(each.job.id) }));
  }

  /** Saved files were copied, so their times say nothing. */
  private isTimely({ modified }: EvidenceFile, job: Job): boolean {
    const { cluster, context, zoneMinutes } = this;
    return !cluster || !modified || timingOf(job, writtenAt({ modified }, context, { zoneMinutes })) === 'during';
  }

  private async learn(examples: readonly Case[]): Promise<Surroundings> {
    if (this.cluster) await askAfter(examples, this.cluster);
    return this.saved.records.surroundings();
  }
}

function unreadTasks(tasks: readonly JobEvidence[], unexamined: number): MissingEvidence[] {
  const logless = tasks.filter(({ job, logs, missing }) => hasFailed(job) && logs.length === 0 && missing?.length);
  return told(
    logless.length > 1 && `The logs of ${plural(logless.length, 'failed task')} were absent, empty or unreadable.`,
    unexamined > 0 &&
      `The logs of the ${plural(unexamined, 'task')} that completed were not read over ssh; give a task's id to read its log.`,
  ).map((what) => ({ what }));
}
