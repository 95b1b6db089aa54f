import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { type Followed, followPath } from '../../../gather/follow.js';
import type { LogDigest } from '../../../model/event.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { MissingEvidence } from '../../../model/report.js';
import type { Driver } from '../../platform.js';
import { anyPlatforms } from '../../traits.js';
import type { Exit } from '../attempt.js';
import type { Manager } from '../manager.js';
import type { TaskFailure, WorkflowRun } from '../run.js';
import { BatchJobs } from './batch-jobs.js';

const LOG_FOLDER = new RegExp(`log|cluster|^(?:std)?(?:out|err)|${anyPlatforms('scheduler')}`, 'i');
const DEEPEST_LOG_FOLDER = 3;
/** A file that was written this long after the manager's log is a later run's. */
const LATER_RUN_MILLISECONDS = 3_600_000;

/** Where a run's files lie now. */
export interface Site {
  root: string;
  /** The manager's log. */
  log: Pick<EvidenceFile, 'name' | 'owner' | 'modified'>;
  /** Citations name a file from the root, as the user gave that folder. */
  isFolderGiven: boolean;
  /** The other files that the user gave. */
  given: readonly EvidenceFile[];
}

export interface TaskFiles {
  logs: LogDigest[];
  missing: MissingEvidence[];
  exit?: Exit;
}

/** Finds and reads the logs and the batch jobs of a run's failed tasks. No other task's are opened. */
export class Project {
  /** The names of the files that were read as a task's. */
  readonly taskLogs = new Set<string>();
  readonly jobs: BatchJobs;
  private readonly context: Context;
  private listing?: Promise<string[]>;

  constructor(
    private readonly site: Site,
    private readonly run: WorkflowRun,
    readonly manager: Manager,
    readonly driver: Driver,
  ) {
    this.context = driver.context;
    this.jobs = new BatchJobs(site.given, manager.taskOf, driver);
  }

  async filesOf(failure: TaskFailure): Promise<TaskFiles> {
    const { site, run, manager, context } = this;
    const { logs: places, folder, exit } = await manager.findLogs(failure, run, site.root, context);
    const found: TaskFiles = { logs: [], missing: [], exit };
    for (const paths of [...places, ...(await this.jobLogs(failure.jobId))]) {
      const { file, refusal } = await this.find(paths, folder);
      if (!file) found.missing.push(...(refusal ? [{ what: refusal }] : []));
      else if (file.kind === 'log' && !found.logs.some((log) => log.file === file.name)) {
        this.taskLogs.add(file.name);
        const sampling = run.failures.length > 64 ? 'brief' : 'full';
        found.logs.push(await context.digest(file, { sampling, keepAs: this.placeOf(file) }));
      }
    }
    return found;
  }

  private async find(paths: readonly string[], folder: string | undefined): Promise<Partial<Followed>> {
    const { root, log, isFolderGiven } = this.site;
    const given = this.givenAs(paths);
    if (given) return { file: given };
    const bounds = { folders: folder ? [root, folder] : [root], owner: log.owner };
    let refusal: string | undefined;
    for (const each of paths) {
      const found = await followPath(each, bounds, this.context);
      const { file } = found;
      if (!file) refusal ??= found.isAbsent ? undefined : found.refusal;
      else if ((file.modified ?? 0) - (log.modified ?? Number.POSITIVE_INFINITY) > LATER_RUN_MILLISECONDS)
        refusal ??= `${file.name} was not read: it was written again after this run.`;
      else return { file: isFolderGiven && !path.isAbsolute(each) ? { ...file, name: path.normalize(each) } : file };
    }
    return { refusal };
  }

  /** Files that were gathered by hand have lost their folders, so a name is enough if only one log has it. */
  private givenAs(paths: readonly string[]): EvidenceFile | undefined {
    const { given, log } = this.site;
    const others = given.filter(({ name }) => name !== log.name);
    const exact = others.find((file) => paths.some((each) => `/${file.path}`.endsWith(path.join('/', each))));
    if (exact || others.length === 0) return exact;
    const name = path.basename(paths[0] ?? '');
    const named = others.filter((file) => path.basename(file.path) === name);
    const wanted = this.run.failures.flatMap(({ logs }) => logs).filter((each) => path.basename(each) === name);
    const isLoose = named.length === 1 && (named[0]?.folder === undefined || named[0].name === name);
    return isLoose && (wanted.length === 1 || this.run.failures.length === 1) ? named[0] : undefined;
  }

  /** The scheduler's logs of a job, which as a rule have its id in their names. */
  private async jobLogs(jobId: string | undefined): Promise<string[][]> {
    const number = /^[\d_]{3,}/.exec(jobId ?? '')?.[0];
    if (!number) return [];
    this.listing ??= this.list('', 0);
    const hasId = new RegExp(`(?<!\\d)${number}(?!\\d)[^/]*$`);
    const given = this.site.given.filter(({ kind }) => kind === 'log').map((file) => file.path);
    const among = (paths: string[]): string[] => paths.filter((each) => hasId.test(each));
    return (among(given).length > 0 ? among(given) : among(await this.listing)).slice(0, 4).map((each) => [each]);
  }

  private async list(folder: string, depth: number): Promise<string[]> {
    const entries = await this.context.machine.list(path.join(this.site.root, folder)).catch(() => []);
    const files = entries.filter(({ type }) => type === 'file').map(({ name }) => path.join(folder, name));
    for (const { name, type } of depth < DEEPEST_LOG_FOLDER ? entries : []) {
      if (type !== 'folder' || (depth === 0 && !LOG_FOLDER.test(name))) continue;
      for (const file of await this.list(path.join(folder, name), depth + 1)) files.push(file);
    }
    return files;
  }

  /** An evidence folder is laid out as the project is, so that the same paths lead to the same logs. */
  private placeOf({ path: file }: EvidenceFile): string {
    const relative = path.relative(this.site.root, file);
    return relative.startsWith('..') ? path.join('work', ...file.split(path.sep).slice(-3)) : relative;
  }
}
