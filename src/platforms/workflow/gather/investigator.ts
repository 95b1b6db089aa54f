import path from 'node:path';
import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { maxBy } from '../../../model/collections.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { Driver, Investigator, Request } from '../../platform.js';
import { anyPlatforms } from '../../traits.js';
import { adviseOnTask } from '../advice.js';
import type { Manager } from '../manager.js';
import { blankRun, type TaskFailure } from '../run.js';
import { describeTask, diagnoseTask } from './failed-tasks.js';
import { diagnoseHosted } from './hosted-run.js';
import { RunFinder } from './newest-run.js';
import { Project } from './project.js';
import { filesOf, type RunLog, readRunLog } from './read-runs.js';

const MOST_LOGS = 256;
/** A console log is often kept in a folder of the project: `logs/slurm/run.out`. */
const DEEPEST_LOG = 2;

/** Diagnoses a manager's projects, and its runs inside any log or job. */
export class WorkflowInvestigator implements Investigator {
  constructor(private readonly manager: Manager) {}

  async investigate({ folders: [root, ...others], files }: Request, driver: Driver): Promise<Analysis | undefined> {
    const { manager } = this;
    const { context } = driver;
    if (root === undefined) return undefined;
    const records = await recordsIn(root, context);
    // An evidence folder has walls, and is small enough to read whole.
    if (records.some(({ kind }) => kind === 'manifest')) return undefined;
    const named = await this.lastRunIn(
      files.filter(({ kind, folder }) => kind === 'log' && !folder),
      context,
    );
    const finder = new RunFinder(root, manager, context);
    const newest = named ? { log: named, beside: [], facts: [] } : await finder.newest();
    if (!newest) return this.diagnoseTaskFolder(root, driver);
    const { log, beside, facts } = newest;
    if (!named && (await finder.isStale(log))) return undefined;
    const host = await driver.passOn([log.file, ...beside, ...records]);
    const place = { root, isFolderGiven: true, given: [...files, ...beside, ...records] };
    const analysis = await diagnoseHosted(log, host, place, manager, driver);
    analysis.report.facts.push(...facts);
    analysis.report.missing.push(
      ...others.map((each) => ({ what: `${each} was not read: give one project at a time.` })),
    );
    return analysis;
  }

  async reconsider(host: Analysis, files: readonly EvidenceFile[], driver: Driver): Promise<Analysis | undefined> {
    const { manager } = this;
    const { context } = driver;
    const log = await this.lastRunIn(filesOf(host.logs.filter(manager.isMarked), files, context), context);
    const submitted = host.submission && manager.taskOf(host.submission);
    if (!log || (submitted && !log.run.isTask)) return submitted && this.asTask(host, host, submitted);
    const root = await this.findRoot(log.file, host.submission?.workDir, context);
    const place = { root, isFolderGiven: root === log.file.folder && log.file.name !== log.file.path, given: files };
    const analysis = await diagnoseHosted(log, host, place, manager, driver);
    const { isTask, failures } = log.run;
    return isTask ? this.asTask(analysis, host, { ...isTask, ...failures[0], ...submitted }) : analysis;
  }

  /** The newest that is not a task's own log. Of one run's two logs, the one that is its console. */
  private async lastRunIn(files: readonly EvidenceFile[], context: Context): Promise<RunLog | undefined> {
    const logs: RunLog[] = [];
    for (const file of files.slice(-MOST_LOGS)) {
      const log = await readRunLog(file, this.manager, context);
      if (log) logs.push(log);
    }
    const managers = logs.filter(({ run }) => !run.isTask);
    const candidates = managers.length > 0 ? managers : logs;
    const rotation = ({ file }: RunLog): number => Number(/\.log\.(\d+)$/.exec(file.name)?.[1] ?? 0);
    const minute = ({ file }: RunLog): number => Math.floor((file.modified ?? 0) / 60_000);
    const newest = candidates.toSorted((a, b) => rotation(b) - rotation(a) || minute(a) - minute(b)).at(-1);
    const same = candidates.filter((log) => log === newest || (log.run.key && log.run.key === newest?.run.key));
    return maxBy(same, ({ file }) => (file.size ?? 0) * (this.manager.consoleTellsMore ? 1 : -1));
  }

  private async findRoot(log: EvidenceFile, workDir: string | undefined, { machine, walls }: Context): Promise<string> {
    const folder = path.dirname(log.path);
    const above = Array.from({ length: DEEPEST_LOG }, (_, up) => path.join(folder, '../'.repeat(up + 1)));
    for (const each of walls ? [] : [folder, ...(workDir ? [workDir] : []), ...above]) {
      if (await machine.stat(path.join(each, this.manager.ownFolder)).catch(() => undefined)) return each;
    }
    return log.folder ?? folder;
  }

  private async diagnoseTaskFolder(root: string, driver: Driver): Promise<Analysis | undefined> {
    const { manager } = this;
    const failure = await manager.failureIn?.(root, driver.context);
    if (!failure) return undefined;
    const site = { root, log: { name: '' }, isFolderGiven: true, given: [] };
    const run = { ...blankRun(1), failures: [failure] };
    const { analysis } = await diagnoseTask(failure, new Project(site, run, manager, driver));
    if (analysis) analysis.report.subject.label = `The ${manager.name} ${manager.nouns.task} in ${root}`;
    return analysis;
  }

  /** A batch job that the manager submitted. Its script is the manager's, so the remedy lies in the workflow. */
  private asTask(analysis: Analysis, host: Analysis, known: Partial<TaskFailure>): Analysis {
    const { manager } = this;
    const { report } = analysis;
    const job = host.submission;
    const task = {
      task: '',
      logs: [],
      workFolder: job?.workDir,
      ...known,
      limits: job,
      hasOutput: host.logs.length > 0,
    };
    const whose = { label: 'Task of', value: `${manager.name} ran ${describeTask(task, manager)} in this job.` };
    const isHostsStep = report.outcome === 'failed' && host.report.cause !== null && analysis.fault === host.fault;
    const next = isHostsStep ? adviseOnTask(host, task, manager) : report.next;
    const { subject } = host.report;
    return { ...analysis, report: { ...report, subject, groups: [], facts: [whose, ...report.facts], next } };
  }
}

const RECORD_NAME = new RegExp(String.raw`^manifest\.json$|${anyPlatforms('recordName')}`);

async function recordsIn(root: string, context: Context): Promise<EvidenceFile[]> {
  const entries = await context.machine.list(root);
  const names = entries.filter(({ name, type }) => type === 'file' && RECORD_NAME.test(name));
  const { files } = await context.inventory(names.map(({ name }) => path.join(root, name)));
  return files.filter(({ kind }) => kind === 'manifest' || kind === 'job-record');
}
