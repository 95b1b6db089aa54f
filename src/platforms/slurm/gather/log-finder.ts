import path from 'node:path';
import type { FileFacts, Machine } from '../../../io/machine.js';
import { errorCode } from '../../../model/errors.js';
import type { BatchScript, Job } from '../job.js';
import { fillPattern, inWorkDir, logPatterns, NameIndex, UNKNOWN_PART } from '../records/log-names.js';

/** Where people keep logs, under the working directory. */
const LOG_FOLDER = /^(?:slurm[-_.]?)?(?:logs?|outs?|outputs?|err(?:ors?)?)$|^slurm$/i;
/** Results carry job ids too, so a name found by its id alone must look like a log's. */
const LOG_NAME =
  /(?:\.(?:out|err|log|stdout|stderr|output|error|[oe]\d*)|^(?:slurm|log|out|err)[^.]*(?:\.\d+)*(?:\.txt)?)(?:\.(?:gz|bz2|zst|xz))?$/i;
const MOST_LOGS = 256;

export interface FoundLog {
  path: string;
  facts: FileFacts;
}

export interface LogSearch {
  found: FoundLog[];
  /** Logs that may be there, behind a folder that cannot be entered. */
  refused: { path: string; error: unknown }[];
}

/** Finds a job's logs on a machine. It lists each folder once, so one finder should serve all of an array or a sweep. */
export class LogFinder {
  private readonly listings = new Map<string, Promise<{ files: NameIndex; logFolders: string[] }>>();

  constructor(
    private readonly machine: Machine,
    private readonly sitePatterns: readonly string[],
  ) {}

  async find(job: Job, script?: BatchScript): Promise<LogSearch> {
    const search: LogSearch = { found: [], refused: [] };
    for (const pattern of [...logPatterns(job, script), ...this.sitePatterns]) {
      await this.addAll(await this.fitting(fillPattern(pattern, job), job), search);
    }
    for (const pattern of stepPatterns(script)) {
      await this.addAll(await this.fitting(fillPattern(pattern, job, { anyStep: true }), job), search);
    }
    const isSettled = job.stdout !== undefined || script !== undefined;
    if (search.found.length === 0 || !isSettled) await this.addAll(await this.named(job), search);
    return search;
  }

  private async fitting(filled: string, job: Job): Promise<string[]> {
    const file = inWorkDir(filled, job);
    if (file === undefined) return [];
    if (!file.includes(UNKNOWN_PART)) return [file];
    const folder = path.posix.dirname(file);
    if (folder.includes(UNKNOWN_PART)) {
      const pattern = file.replace(/[*?[\]{}()!\\]/g, '\\$&').replaceAll(UNKNOWN_PART, '*');
      return this.machine.glob(pattern).catch(() => []);
    }
    const { files } = await this.list(folder);
    return files.fitting(path.posix.basename(file), job).map((name) => path.posix.join(folder, name));
  }

  /** Any log in the working directory or its log folders whose name holds the job's id. */
  private async named(job: Job): Promise<string[]> {
    if (job.workDir === undefined) return [];
    const paths: string[] = [];
    for (const folder of [job.workDir, ...(await this.list(job.workDir)).logFolders]) {
      const names = (await this.list(folder)).files.mentioning(job).filter((name) => LOG_NAME.test(name));
      paths.push(...names.map((name) => path.posix.join(folder, name)));
    }
    return paths;
  }

  private list(folder: string): Promise<{ files: NameIndex; logFolders: string[] }> {
    const listing =
      this.listings.get(folder) ??
      this.machine
        .list(folder)
        .catch(() => [])
        .then((entries) => ({
          files: new NameIndex(new Set(entries.filter(({ type }) => type !== 'folder').map(({ name }) => name))),
          logFolders: entries
            .filter(({ name, type }) => type !== 'file' && LOG_FOLDER.test(name))
            .map(({ name }) => path.posix.join(folder, name)),
        }));
    this.listings.set(folder, listing);
    return listing;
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

const REDIRECTED_STEP = /\s(?:--(?:output|error)[= ]|-[oe] ?)["']?([^\s"'$]*%\d*[AJj][^\s"'$]*)/g;
const REDIRECTED_COMMAND = /[>]\s*["']?([^\s"'$;&|]*)\$\{?SLURM_JOB_?ID\}?([^\s"'$;&|]*)(?=["'\s;&|]|$)/g;

/** Output that the script sends elsewhere under the job's id: `srun -o step-%j.%t.out`, `> run-$SLURM_JOB_ID.log`. */
function stepPatterns(script: BatchScript | undefined): string[] {
  const commands = script?.text.split('\n').filter((line) => line.length < 2000 && !/^\s*#/.test(line)) ?? [];
  return commands.flatMap((line) => [
    ...(/\bsrun\b/.test(line) ? [...line.matchAll(REDIRECTED_STEP)].map((found) => found[1] ?? '') : []),
    ...[...line.matchAll(REDIRECTED_COMMAND)]
      .map(([, before, after]) => `${before}%j${after}`)
      .filter((name) => LOG_NAME.test(name)),
  ]);
}
