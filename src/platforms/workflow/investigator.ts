import path from 'node:path';
import type { Analysis } from '../../diagnosis/analysis.js';
import type { Context } from '../../gather/context.js';
import { maxBy } from '../../model/collections.js';
import type { EvidenceFile } from '../../model/evidence.js';
import { plural } from '../../model/format.js';
import type { Fact } from '../../model/report.js';
import type { Driver, Investigator } from '../platform.js';
import { adviseOnTask } from './advice.js';
import { BatchJobs } from './batch-jobs.js';
import { describeTask } from './failed-tasks.js';
import { joinWithHost } from './host.js';
import type { Manager } from './manager.js';
import { findNewestRun } from './newest-run.js';
import { Project, type Site } from './project.js';
import { type RunLog, readRunLog } from './read-runs.js';
import { diagnoseRun, factsOf, retriesOf } from './report.js';
import type { TaskFailure } from './run.js';

const MOST_LOGS = 256;
/** A console log is often kept in a folder of the project: `logs/slurm/run.out`. */
const DEEPEST_LOG = 2;
const MOST_FOLLOWED_SHOWN = 3;

/** Diagnoses a manager's projects, and its runs inside any log or job. */
export function investigatorOf(manager: Manager, isMarked: (log: Analysis['logs'][number]) => boolean): Investigator {
  return {
    async investigate({ folders: [root], files }, driver) {
      const newest = root === undefined ? undefined : await findNewestRun(root, manager, driver.context);
      if (root === undefined || !newest) return undefined;
      const { log, beside, facts } = newest;
      const host = await driver.passOn([log.file, ...beside]);
      const site = { root, log: log.file, isFolderGiven: true, given: [...files, ...beside] };
      const analysis = await diagnoseHosted(log, host, site, manager, driver);
      analysis.report.facts.push(...facts);
      return analysis;
    },

    async reconsider(host, files, driver) {
      const { context } = driver;
      const job = host.submission;
      const logs: RunLog[] = [];
      for (const { file: name } of host.logs.filter(isMarked).slice(-MOST_LOGS)) {
        const source = files.find((file) => file.name === name) ?? context.logSources.get(name);
        const log = source && (await readRunLog({ path: name, kind: 'log', ...source }, manager, context));
        if (log) logs.push(log);
      }
      const log = chooseLog(logs);
      const task = job && manager.taskOf(job);
      if (task || log?.run.isTask)
        return asTask(host, { ...log?.run.isTask, ...log?.run.failures[0], ...task }, manager);
      if (!log) return undefined;
      const root = await findRoot(log.file, job?.workDir, manager, context);
      return diagnoseHosted(log, host, { root, log: log.file, isFolderGiven: false, given: files }, manager, driver);
    },
  };
}

/** The newest that is not a task's own log. Of one run's two logs, the longer is its console. */
function chooseLog(logs: readonly RunLog[]): RunLog | undefined {
  const managers = logs.filter(({ run }) => !run.isTask);
  const candidates = managers.length > 0 ? managers : logs;
  const rotation = ({ file }: RunLog): number => Number(/\.log\.(\d+)$/.exec(file.name)?.[1] ?? 0);
  const minute = ({ file }: RunLog): number => Math.floor((file.modified ?? 0) / 60_000);
  const newest = candidates.toSorted((a, b) => rotation(b) - rotation(a) || minute(a) - minute(b)).at(-1);
  const same = candidates.filter((log) => log === newest || (log.run.key && log.run.key === newest?.run.key));
  return maxBy(same, ({ file }) => file.size ?? 0);
}

async function findRoot(
  log: EvidenceFile,
  workDir: string | undefined,
  manager: Manager,
  context: Context,
): Promise<string> {
  const folder = path.dirname(log.path);
  const above = Array.from({ length: DEEPEST_LOG }, (_, up) => path.join(folder, '../'.repeat(up + 1)));
  for (const each of [folder, ...(workDir ? [workDir] : []), ...above]) {
    if (await context.machine.stat(path.join(each, manager.ownFolder)).catch(() => undefined)) return each;
  }
  return log.folder ?? folder;
}

async function diagnoseHosted(
  log: RunLog,
  host: Analysis,
  site: Site,
  manager: Manager,
  driver: Driver,
): Promise<Analysis> {
  const { context } = driver;
  const { run, earlier, file } = log;
  const project = new Project(site, run, manager, context);
  const jobs = new BatchJobs(site.given, manager, driver);
  const workflow = await diagnoseRun(run, { manager, project, jobs, driver });
  const { taskLogs } = project;
  const firstLine = (earlier[0] ?? run).firstLine;
  const hosted = { manager, run, file: file.name, firstLine, taskLogs, workflow, host };
  const analysis = joinWithHost(hosted, context.rulebook);
  const { report } = analysis;
  const isOver = host.submission !== undefined || report.cause !== null;
  report.facts.push(...factsOf(run, manager).filter(({ label }) => label !== 'Ending' || !isOver));
  report.facts.push(...earlierRuns(log), ...followed([...taskLogs]));
  report.ruledOut.push(...retriesOf(run));
  context.identify('name', run.name);
  return analysis;
}

function earlierRuns({ earlier, run }: RunLog): Fact[] {
  const failed = earlier.filter(({ ending }) => ending === 'failed').length;
  const value = `This is the log's last run, from line ${run.firstLine}. Of ${plural(earlier.length, 'run')} before it, ${failed} failed.`;
  return earlier.length > 0 ? [{ label: 'Other runs', value }] : [];
}

function followed(names: readonly string[]): Fact[] {
  const rest = names.length - MOST_FOLLOWED_SHOWN;
  const value = names.slice(0, MOST_FOLLOWED_SHOWN).join(', ') + (rest > 0 ? ` and ${plural(rest, 'more log')}` : '');
  return names.length > 0 ? [{ label: 'Followed', value }] : [];
}

/** A batch job that a manager submitted. Its script is the manager's, so the remedy lies in the workflow. */
function asTask(host: Analysis, known: Partial<TaskFailure>, manager: Manager): Analysis {
  const { report } = host;
  const job = host.submission;
  const task = { task: '', logs: [], workFolder: job?.workDir, ...known, isLocal: false, limits: job };
  const whose = { label: 'Task of', value: `${manager.name} submitted this job for ${describeTask(task, manager)}.` };
  const next = report.outcome === 'failed' ? adviseOnTask(host, task, manager) : report.next;
  return { ...host, report: { ...report, facts: [whose, ...report.facts], next } };
}
