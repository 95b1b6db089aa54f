import type { Analysis } from '../../../diagnosis/analysis.js';
import { passedMembers } from '../../../gather/baseline.js';
import type { Context } from '../../../gather/context.js';
import { mayBeMetrics, readLogs } from '../../../gather/read-logs.js';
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
import { failedToLaunch, hasFailed, neverStarted } from '../diagnosis/steps.js';
import { subjectOf, unitOf } from '../diagnosis/unit.js';
import type { BatchScript, Job, Surroundings } from '../job.js';
import { logPatterns } from '../records/log-names.js';
import { LogOwners } from '../records/log-owners.js';
import { noSurroundings } from '../records/records.js';
import type { Cluster } from './cluster.js';
import { timingOf, writtenAt } from './file-times.js';
import { askAfter, askBefore } from './follow-up.js';
import { goodRunsBefore } from './good-runs.js';
import { emptyLog, JobLogReader, placeOf } from './job-logs.js';
import { jobRun } from './job-run.js';
import { LogFinder } from './log-finder.js';
import { controllerQuery } from './queries.js';
import { type Saved, savedScript } from './saved.js';
import { screenTasks } from './screening.js';

/** Past this many tasks, each log is sampled more thinly, and that of a healthy task is no part of the evidence. */
const MANY_TASKS = 64;

const isLog = ({ kind }: EvidenceFile): boolean => kind === 'log' || kind === 'empty';

type Gathered = JobEvidence & { reader?: JobLogReader; quietSeconds?: number };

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
    const [evidence] = (await this.gather([job], script, () => [...new Set([...own, ...named, ...data])])) as [
      Gathered,
    ];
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
    const { suspects, unread } = brief ? await this.screen(jobs, script, filesOf) : { suspects: jobs, unread: 0 };
    const tasks = await this.gather(suspects, script, filesOf, brief);
    const blocked = tasks.find((task) => blockingChain(task));
    const upstreamRuns = blocked ? await this.openUpstream(blocked) : [];
    const readTask = async (job: Job): Promise<Gathered | undefined> =>
      tasks.find((task) => task.job === job) ?? (await this.gather([job], script, filesOf, brief))[0];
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

  private screen(jobs: readonly Job[], script: BatchScript | undefined, filesOf: (job: Job) => EvidenceFile[]) {
    return screenTasks(jobs, this.context, async (job, trial) => ({
      ...(await this.read(job, script, filesOf(job), trial, true)),
      around: noSurroundings(),
    }));
  }

  private async read(
    job: Job,
    script: BatchScript | undefined,
    files: readonly EvidenceFile[],
    context: Context,
    brief: boolean,
  ): Promise<Omit<Gathered, 'around'>> {
    const { cluster, finder, zoneMinutes } = this;
    const given = await readLogs(files, context);
    const skip = files.filter(isLog);
    const reader = cluster && new JobLogReader(job, finder, context, { brief, script, zoneMinutes, skip });
    const { logs = [], missing = noSavedLog(job, skip), ...found } = (await reader?.read()) ?? {};
    const { metrics } = given;
    const empty = skip.filter(({ kind }) => kind === 'empty');
    return {
      job,
      script,
      reader,
      isSilent: empty.length > 0 && empty.length >= logPatterns(job, script).length,
      ...found,
      metrics,
      logs: [...given.logs, ...logs],
      missing: [...given.missing, ...missing],
    };
  }

  private async gather(
    jobs: readonly Job[],
    script: BatchScript | undefined,
    filesOf: (job: Job) => EvidenceFile[],
    brief = false,
  ): Promise<Gathered[]> {
    const { context, cluster } = this;
    const gathered: Omit<Gathered, 'around'>[] = [];
    for (const job of jobs) {
      context.options.signal?.throwIfAborted();
      if (jobs.length > 1)
        context.progress({ message: 'Reading the logs of the tasks', done: gathered.length, total: jobs.length });
      gathered.push(await this.read(job, script, filesOf(job), context, brief));
    }
    const own = gathered.flatMap(({ job, followed = [] }) =>
      followed.map(({ name, isGuess }) => `${job.id}|${placeOf(name)}|${isGuess ? 'time' : 'script'}\n`),
    );
    const quiet = gathered.flatMap(({ job, quietSeconds }) =>
      quietSeconds === undefined ? [] : `${job.id}|${quietSeconds}\n`,
    );
    cluster?.note(`JOB|LOG|BY\n${own.join('')}`, 'own-logs.txt');
    cluster?.note(`JOB|QUIET\n${quiet.join('')}`, 'quiet.txt');
    if (cluster) await askBefore(gathered, cluster);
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

function noSavedLog(job: Job, files: readonly EvidenceFile[]): MissingEvidence[] {
  if (files.some(({ kind }) => kind === 'log') || !hasFailed(job) || neverStarted(job) || failedToLaunch(job))
    return [];
  const [empty] = files;
  if (!empty) return [{ what: "The job's log: give it beside the records." }];
  return empty.folder === undefined ? [] : [emptyLog(empty.name)];
}

function unreadTasks(tasks: readonly JobEvidence[], unexamined: number): MissingEvidence[] {
  const logless = tasks.filter(({ job, logs, missing }) => hasFailed(job) && logs.length === 0 && missing?.length);
  return told(
    logless.length > 1 && `The logs of ${plural(logless.length, 'failed task')} were absent, empty or unreadable.`,
    unexamined > 0 &&
      `The logs of the ${plural(unexamined, 'task')} that completed were not read over ssh; give a task's id to read its log.`,
  ).map((what) => ({ what }));
}
