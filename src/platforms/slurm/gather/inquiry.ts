import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { readLogs } from '../../../gather/read-logs.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { plural } from '../../../model/format.js';
import type { MissingEvidence } from '../../../model/report.js';
import { findFault, sharpen } from '../diagnosis/analyse-job.js';
import { analyseArray, type Examined, groupTasks } from '../diagnosis/array.js';
import { failedToLaunch, hasFailed, neverStarted } from '../diagnosis/steps.js';
import { type BatchScript, isActive, type Job } from '../job.js';
import { LogOwners } from '../records/log-owners.js';
import type { Cluster } from './cluster.js';
import { followUp } from './follow-up.js';
import { type JobLogs, readJobLogs } from './job-logs.js';
import { LogFinder } from './log-finder.js';
import { type Saved, savedScript } from './saved.js';

/** Past this many tasks, each log is sampled more thinly, and tasks that Slurm calls healthy are taken at its word. */
const MANY_TASKS = 64;

/** The diagnosis of one job or one array, from saved files and, where there is one, the live cluster. */
export class Inquiry {
  private readonly finder: LogFinder;
  private readonly givenLogs: EvidenceFile[];
  private readonly quietSeconds: Map<string, number>;
  private script: BatchScript | undefined;
  private zoneMinutes: number | undefined;

  constructor(
    private readonly context: Context,
    private readonly saved: Saved,
    private readonly cluster: Cluster | undefined,
  ) {
    this.finder = new LogFinder(context.machine, context.site.logs);
    this.quietSeconds = saved.records.surroundings().quietSeconds;
    this.givenLogs = saved.files.filter(({ kind }) => kind === 'log' || kind === 'empty');
  }

  async diagnose(jobs: readonly [Job, ...Job[]]): Promise<Analysis> {
    const [first] = jobs;
    this.script =
      (await savedScript(first, this.saved.files, this.context)) ?? (await this.cluster?.fetchScript(first));
    this.zoneMinutes = await this.cluster?.fetchZone();
    const owners = new LogOwners(this.givenLogs, this.script);
    return jobs.length === 1 ? this.diagnoseJob(first, owners) : this.diagnoseArray(jobs, owners);
  }

  private async diagnoseJob(job: Job, owners: LogOwners<EvidenceFile>): Promise<Analysis> {
    const others = this.saved.records.jobs.filter(
      ({ id, family }) => id !== job.id && !(id.includes('+') && family === job.family),
    );
    const own = owners.ofJob(job, others);
    // A log that the user names beside an id is that job's, whatever it is called.
    const named = this.cluster ? this.givenLogs.filter(({ folder }) => folder === undefined) : [];
    const examined = await this.examine(job, [...new Set([...own, ...named])], false);
    await this.followUp([examined]);
    return sharpen({ ...examined, around: this.saved.records.surroundings(), alike: [job] });
  }

  private async diagnoseArray(jobs: readonly Job[], owners: LogOwners<EvidenceFile>): Promise<Analysis> {
    const isLarge = jobs.length > MANY_TASKS;
    const suspects = jobs.filter((job) => !isLarge || job.state !== 'COMPLETED' || hasFailed(job));
    const examined = new Map<Job, Examined>();
    for (const job of suspects) {
      this.context.options.signal?.throwIfAborted();
      this.context.progress({ message: 'Reading the logs of the tasks', done: examined.size, total: suspects.length });
      examined.set(job, await this.examine(job, owners.ofTask(job), isLarge));
    }
    const grouped = groupTasks(jobs, examined);
    await this.followUp(grouped.groups.map(({ example }) => example));
    const analysis = analyseArray(jobs, grouped, this.saved.records.surroundings());
    analysis.report.missing.push(...unreadTasks([...examined.values()], jobs.length - suspects.length));
    return analysis;
  }

  private async examine(job: Job, files: readonly EvidenceFile[], brief: boolean): Promise<Examined> {
    const { context, script } = this;
    const given = await readLogs(files, context);
    const found = this.cluster ? await this.readFromCluster(job, files, brief) : noSavedLog(job, files);
    const quietSeconds = this.quietSeconds.get(job.id);
    const evidence = {
      quietSeconds,
      job,
      script,
      logs: [...given.logs, ...found.logs],
      missing: [...given.missing, ...found.missing],
    };
    return { ...evidence, analysis: findFault(evidence, context.rulebook) };
  }

  private async readFromCluster(job: Job, given: readonly EvidenceFile[], brief: boolean): Promise<JobLogs> {
    const { context, script, zoneMinutes } = this;
    const found = await readJobLogs(job, this.finder, context, { brief, script, zoneMinutes, skip: given });
    if (isActive(job) && found.lastWritten)
      this.quietSeconds.set(job.id, Math.round((Date.now() - found.lastWritten) / 1000));
    return found;
  }

  private async followUp(examples: readonly Examined[]): Promise<void> {
    if (!this.cluster) return;
    const rows = [...this.quietSeconds].map((row) => `${row.join('|')}\n`);
    this.cluster.note(`JOB|QUIET\n${rows.join('')}`, 'quiet.txt');
    await followUp(examples, this.cluster);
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

function unreadTasks(examined: readonly Examined[], unexamined: number): MissingEvidence[] {
  const logless = examined.filter(({ job, logs, missing }) => hasFailed(job) && logs.length === 0 && missing?.length);
  const whats = [
    logless.length > 1 && `The logs of ${plural(logless.length, 'failed task')} were absent, empty or unreadable.`,
    unexamined > 0 &&
      `The logs of the ${plural(unexamined, 'task')} that completed were not read; give a task's id to read its log.`,
  ];
  return whats.flatMap((what) => (what ? [{ what }] : []));
}
