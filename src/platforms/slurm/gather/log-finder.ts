import path from 'node:path';
import type { FileFacts, Machine } from '../../../io/machine.js';
import { remembered } from '../../../model/collections.js';
import { errorCode } from '../../../model/errors.js';
import type { BatchScript, Job } from '../job.js';
import { stepPatterns } from '../records/commands.js';
import { fillPattern, inWorkDir, logPatterns, NameIndex, UNKNOWN_PART } from '../records/log-names.js';
import { isAnothersName } from '../records/log-owners.js';

/** Where people keep logs, under the working directory. */
const LOG_FOLDER = /^(?:slurm[-_.]?)?(?:logs?|outs?|outputs?|err(?:ors?)?)$|^slurm$/i;
/** Results carry job ids too, so a name found by its id alone must look like a log's. */
const LOG_NAME =
  /(?:\.(?:r?out|err|log|stdout|stderr|output|error|[oe]\d*)|^(?:slurm|log|out|err)[^.]*(?:\.\d+)*(?:\.txt)?)(?:\.(?:gz|bz2|zst|xz))?$/i;
const MOST_LOGS = 256;
const MOST_LOOKED_AT = 2000;

export interface FoundLog {
  path: string;
  facts: FileFacts;
}

interface LogSearch {
  found: FoundLog[];
  /** Logs that may be there, behind a folder that cannot be entered. */
  refused: { path: string; error: unknown }[];
}

/** Finds a job's logs on a machine. It lists each folder once, so one finder should serve all of an array or a sweep. */
export class LogFinder {
  private readonly listings = new Map<string, Promise<{ files: NameIndex; logFolders: string[] }>>();
  private readonly matches = new Map<string, Promise<FoundLog[] | undefined>>();

  constructor(
    private readonly machine: Machine,
    private readonly sitePatterns: readonly string[],
  ) {}

  async find(job: Job, script?: BatchScript): Promise<LogSearch> {
    const search: LogSearch = { found: [], refused: [] };
    for (const pattern of [...logPatterns(job, script), ...this.sitePatterns]) {
      await this.addAll(await this.fitting(fillPattern(pattern, job), job), search);
    }
    for (const pattern of stepPatterns(job, script)) {
      await this.addAll(await this.fitting(fillPattern(pattern, job, { anyStep: true }), job), search);
    }
    const isSettled = job.stdout !== undefined || script !== undefined;
    if (search.found.length === 0 || !isSettled)
      await this.addAll(await this.logsNear(job, (files) => files.mentioning(job)), search);
    return search;
  }

  /** The files that a path with unknown parts may have come to. Undefined if they are too many to look at. */
  matching(pattern: string): Promise<FoundLog[] | undefined> {
    return remembered(this.matches, pattern, () => this.glob(pattern).then((paths) => this.factsOf(paths)));
  }

  /** The logs in the working directory and its log folders that are named for no other job. */
  async unclaimed(job: Job): Promise<FoundLog[] | undefined> {
    return this.factsOf(
      await this.logsNear(job, ({ names }) => [...names].filter((name) => !isAnothersName(name, job))),
    );
  }

  private async factsOf(paths: readonly string[]): Promise<FoundLog[] | undefined> {
    if (paths.length > MOST_LOOKED_AT) return undefined;
    const logs: FoundLog[] = [];
    for (const file of paths.toSorted()) {
      const facts = await this.machine.stat(file).catch(() => undefined);
      if (facts?.type === 'file') logs.push({ path: file, facts });
    }
    return logs;
  }

  private glob(file: string): Promise<string[]> {
    return this.machine.glob(file.replace(/[*?[\]{}()!\\]/g, '\\$&').replace(/\0+/g, '*')).catch(() => []);
  }

  private async fitting(filled: string, job: Job): Promise<string[]> {
    const file = inWorkDir(filled, job);
    if (file === undefined) return [];
    if (!file.includes(UNKNOWN_PART)) return [file];
    const folder = path.posix.dirname(file);
    if (folder.includes(UNKNOWN_PART)) return this.glob(file);
    const { files } = await this.list(folder);
    return files.fitting(path.posix.basename(file), job).map((name) => path.posix.join(folder, name));
  }

  /** Some of the logs in the working directory and its log folders. */
  private async logsNear(job: Job, choose: (files: NameIndex) => string[]): Promise<string[]> {
    if (job.workDir === undefined) return [];
    const paths: string[] = [];
    for (const folder of [job.workDir, ...(await this.list(job.workDir)).logFolders]) {
      const names = choose((await this.list(folder)).files).filter((name) => LOG_NAME.test(name));
      paths.push(...names.map((name) => path.posix.join(folder, name)));
    }
    return paths;
  }

  private list(folder: string): Promise<{ files: NameIndex; logFolders: string[] }> {
    return remembered(this.listings, folder, () =>
      this.machine
        .list(folder)
        .catch(() => [])
        .then((entries) => ({
          files: new NameIndex(new Set(entries.filter(({ type }) => type !== 'folder').map(({ name }) => name))),
          logFolders: entries
            .filter(({ name, type }) => type !== 'file' && LOG_FOLDER.test(name))
            .map(({ name }) => path.posix.join(folder, name)),
        })),
    );
  }

  private async addAll(paths: readonly string[], { found, refused }: LogSearch): Promise<void> {
    for (const file of paths.toSorted()) {
      if (found.length >= MOST_LOGS || [...found, ...refused].some((log) => log.path === file)) continue;
      try {
        const facts = await this.machine.stat(file);
        if (facts.type === 'file') found.push({ path: file, facts });
      } catch (error) {
        if (errorCode(error) === 'EACCES') refused.push({ path: file, error });
      }
    }
  }
}
