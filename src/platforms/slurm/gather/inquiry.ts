import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { readLogs } from '../../../gather/read-logs.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { plural, told } from '../../../model/format.js';
import type { MissingEvidence } from '../../../model/report.js';
import type { Run } from '../../platform.js';
import { advise } from '../diagnosis/advise.js';
import { adviseOnArray } from '../diagnosis/array.js';
import type { Case, JobEvidence } from '../diagnosis/findings.js';
import { failedToLaunch, hasFailed, neverStarted } from '../diagnosis/steps.js';
import { subjectOf, unitOf } from '../diagnosis/unit.js';
import { type BatchScript, isActive, type Job, type Surroundings } from '../job.js';
import { LogOwners } from '../records/log-owners.js';
import type { Cluster } from './cluster.js';
import { askAfter, askBefore } from './follow-up.js';
import { type JobLogs, readJobLogs } from './job-logs.js';
import { LogFinder } from './log-finder.js';
import { type Saved, savedScript } from './saved.js';

/** Past this many tasks, each log is sampled more thinly, and tasks that Slurm calls healthy are taken at its word. */
const MANY_TASKS = 64;

/** One job as a run for the driver. `finish` turns its case into the report. */
export function jobRun(evidence: JobEvidence, finish: (found: Case) => Analysis | Promise<Analysis> = advise): Run {
  const { unit, ruledOut } = unitOf(evidence);
  return {
    unit,
    advise(analysis) {
      analysis.report.ruledOut.push(...ruledOut);
      return finish({ ...evidence, logs: analysis.logs, analysis, alike: [evidence.job] });
    },
  };
}

/** Gathers the run of one job or one array, from saved files and, where there is one, the live cluster. */
export class Inquiry {
  private readonly finder: LogFinder;
  private readonly givenLogs: EvidenceFile[];

  constructor(
    private readonly context: Context,
    private readonly saved: Saved,
    private readonly cluster: Cluster | undefined,
  ) {
    this.finder = new LogFinder(context.machine, context.site.logs);
    this.givenLogs = saved.files.filter(({ kind }) => kind === 'log' || kind === 'empty');
  }

  async open(jobs: readonly [Job, ...Job[]]): Promise<Run> {
    const [first] = jobs;
    const script =
      (await savedScript(first, this.saved.files, this.context)) ?? (await this.cluster?.fetchScript(first));
    const owners = new LogOwners(this.givenLogs, script);
    return jobs.length === 1 ? this.openJob(first, owners, script) : this.openArray(jobs, owners, script);
  }

  private async openJob(job: Job, owners: LogOwners<EvidenceFile>, script: BatchScript | undefined): Promise<Run> {
    const others = this.saved.records.jobs.filter(
      ({ id, family }) => id !== job.id && !(id.includes('+') && family === job.family),
    );
    // A log that the user names beside an id is that job's, whatever it is called.
    const named = this.cluster ? this.givenLogs.filter(({ folder }) => folder === undefined) : [];
    const [evidence] = await this.gather([job], script, () => [...new Set([...owners.ofJob(job, others), ...named])]);
    return jobRun(evidence as JobEvidence, async (found) => advise({ ...found, around: await this.learn([found]) }));
  }

  private async openArray(
    jobs: readonly [Job, ...Job[]],
    owners: LogOwners<EvidenceFile>,
    script: BatchScript | undefined,
  ): Promise<Run> {
    const brief = jobs.length > MANY_TASKS;
    const suspects = jobs.filter((job) => !brief || job.state !== 'COMPLETED' || hasFailed(job));
    const tasks = await this.gather(suspects, script, (job) => owners.ofTask(job), brief);
    const cases: Case[] = [];
    const keep = (found: Case): Analysis => {
      cases.push(found);
      return found.analysis;
    };
    return {
      unit: { subject: subjectOf(jobs[0]), logs: [] },
      children: tasks.map((task) => jobRun(task, keep)),
      advise: async () => {
        const analysis = await adviseOnArray(jobs, cases, (examples) => this.learn(examples));
        analysis.report.missing.push(...unreadTasks(tasks, jobs.length - suspects.length));
        return analysis;
      },
    };
  }

  private async gather(
    jobs: readonly Job[],
    script: BatchScript | undefined,
    filesOf: (job: Job) => EvidenceFile[],
    brief = false,
  ): Promise<JobEvidence[]> {
    const { context, cluster, finder } = this;
    const zoneMinutes = await cluster?.fetchZone();
    const gathered: Omit<JobEvidence, 'around'>[] = [];
    const quiet = ['JOB|QUIET'];
    for (const job of jobs) {
      context.options.signal?.throwIfAborted();
      if (jobs.length > 1)
        context.progress({ message: 'Reading the logs of the tasks', done: gathered.length, total: jobs.length });
      const skip = filesOf(job);
      const given = await readLogs(skip, context);
      const found = cluster
        ? await readJobLogs(job, finder, context, { brief, script, zoneMinutes, skip })
        : noSavedLog(job, skip);
      if (isActive(job) && found.lastWritten)
        quiet.push(`${job.id}|${Math.round((Date.now() - found.lastWritten) / 1000)}`);
      gathered.push({
        job,
        script,
        logs: [...given.logs, ...found.logs],
        missing: [...given.missing, ...found.missing],
      });
    }
    cluster?.note(`${quiet.join('\n')}\n`, 'quiet.txt');
    if (cluster) await askBefore(gathered, cluster);
    const around = this.saved.records.surroundings();
    return gathered.map((each) => ({ ...each, around }));
  }

  private async learn(examples: readonly Case[]): Promise<Surroundings> {
    if (this.cluster) await askAfter(examples, this.cluster);
    return this.saved.records.surroundings();
  }
}

function noSavedLog(job: Job, files: readonly EvidenceFile[]): JobLogs {
  if (files.some(({ kind }) => kind === 'log') || !hasFailed(job) || neverStarted(job) || failedToLaunch(job))
    return { logs: [], missing: [] };
  const what = files[0]
    ? `${files[0].name} is empty: the job printed nothing, or its output was still in a buffer.`
    : "The job's log: give it beside the records.";
  return { logs: [], missing: files[0] && files[0].folder === undefined ? [] : [{ what }] };
}

function unreadTasks(tasks: readonly JobEvidence[], unexamined: number): MissingEvidence[] {
  const logless = tasks.filter(({ job, logs, missing }) => hasFailed(job) && logs.length === 0 && missing?.length);
  return told(
    logless.length > 1 && `The logs of ${plural(logless.length, 'failed task')} were absent, empty or unreadable.`,
    unexamined > 0 &&
      `The logs of the ${plural(unexamined, 'task')} that completed were not read; give a task's id to read its log.`,
  ).map((what) => ({ what }));
}
