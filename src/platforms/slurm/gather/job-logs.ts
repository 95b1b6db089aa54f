import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { memorySource } from '../../../io/bytes.js';
import { describeUnreadable } from '../../../io/files/problems.js';
import { least } from '../../../model/collections.js';
import type { LogDigest } from '../../../model/event.js';
import type { ByteSource, EvidenceFile } from '../../../model/evidence.js';
import { shellQuote } from '../../../model/format.js';
import type { MissingEvidence } from '../../../model/report.js';
import { failedToLaunch, hasFailed, neverStarted } from '../diagnosis/steps.js';
import { type BatchScript, hasEnded, isActive, type Job, type OwnLog } from '../job.js';
import { scriptOutputsOf } from '../records/commands.js';
import { expectedLogs, relativeTo } from '../records/log-names.js';
import { type ReadOptions, requiredOwner, timingOf, writtenAt } from './file-times.js';
import type { FoundLog, LogFinder } from './log-finder.js';
import { OwnLogSearch, type OwnLogs } from './own-logs.js';

/** Covers the steps' last words, which Slurm may write well after the job's end. */
const WRITE_SLACK = 120_000;

interface JobLogs {
  logs: LogDigest[];
  missing: MissingEvidence[];
  followed: OwnLog[];
  /** Slurm's logs are there, and empty. */
  isSilent?: boolean;
  /** For a running job, how long they have all gone unwritten. */
  quietSeconds?: number;
}

interface Options extends ReadOptions {
  script?: BatchScript;
  /** Logs that have been read already. */
  skip?: readonly EvidenceFile[];
}

/** Finds and digests a job's logs. It runs no command. */
export class JobLogReader {
  private readonly search: OwnLogSearch;
  private readonly seen: string[] = [];

  constructor(
    private readonly job: Job,
    private readonly finder: LogFinder,
    private readonly context: Context,
    private readonly options: Options,
  ) {
    this.search = new OwnLogSearch(job, finder, context, options);
  }

  /** Slurm's logs, and those that the script sends its programs' messages to. */
  async read(): Promise<JobLogs> {
    const { job, context, options } = this;
    const read: JobLogs = { logs: [], missing: [], followed: [] };
    if (neverStarted(job) && job.earlier.length === 0) return read;
    const { found, refused } = await this.finder.find(job, options.script);
    read.missing.push(...refused.map((log) => ({ what: describeUnreadable(log.path, log.error) })));
    for (const log of found) await this.addSlurms(log, read);
    const hasLog = read.logs.length > 0 || !!options.skip?.length;
    const outputs = scriptOutputsOf(job, options.script).filter(({ isCopy }) => !isCopy || !hasLog);
    await this.addOwn(await this.search.byScript(outputs), read);
    context.options.signal?.throwIfAborted();
    if (!hasLog && read.logs.length + read.missing.length === 0 && !failedToLaunch(job)) {
      read.isSilent = found.length > 0;
      // A job that ended well has left nothing in a buffer.
      if (!read.isSilent || job.state !== 'COMPLETED' || hasFailed(job))
        read.missing.push(noLog(job, found, options.script));
    }
    return read;
  }

  /** For want of a cause in those: the logs that were written in its folder as it died. */
  async readByTime(): Promise<JobLogs> {
    const read: JobLogs = { logs: [], missing: [], followed: [] };
    await this.addOwn(await this.search.byTime(this.seen), read);
    // A Slurm log under a name of the user's own still tells whose it is.
    const { family, rawId } = this.job;
    const isOwn = ({ events }: LogDigest): boolean =>
      events.every(({ captures }) => [undefined, family, rawId].includes(captures.job?.split('.')[0]));
    const logs = read.logs.filter(isOwn);
    return { ...read, logs, followed: logs.map(({ file }) => ({ name: file, isGuess: true })) };
  }

  private async addSlurms(log: FoundLog, read: JobLogs): Promise<void> {
    const { job, context, options } = this;
    const { path: file, facts } = log;
    if (!(await this.isNew(file, facts, read))) return;
    const owner = requiredOwner(job, context, options);
    if (this.isAnothersNow(log)) {
      const what = `${file} was not last written while this job ran, so it holds another job's output. To read it anyway:`;
      read.missing.push({ what, command: `firstfault ${shellQuote(job.id)} ${shellQuote(file)}` });
    } else if (facts.size > 0 && facts.uid !== (owner ?? facts.uid)) {
      read.missing.push({ what: `${file} was not read: it does not belong to the job's owner.` });
    } else if (facts.size > 0) {
      const { size, modified } = facts;
      await this.digest({ name: file, size, modified, open: () => context.machine.open(file, { owner }) }, read);
    } else if (hasFailed(job)) {
      // That it printed nothing is evidence too.
      context.keep({ path: placeOf(relativeTo(job, file)), source: memorySource(file, '') });
    }
  }

  private async addOwn({ files, missing }: OwnLogs, read: JobLogs): Promise<void> {
    read.missing.push(...missing);
    for (const { file, isGuess } of files) {
      if ((await this.isNew(file.path, file, read)) && (await this.digest(file, read)))
        read.followed.push({ name: relativeTo(this.job, file.path), isGuess });
    }
  }

  private async isNew(
    file: string,
    { size, modified }: { size?: number; modified?: number },
    read: JobLogs,
  ): Promise<boolean> {
    if (modified && isActive(this.job))
      read.quietSeconds = least([read.quietSeconds, Math.round((Date.now() - modified) / 1000)]);
    if (this.seen.includes(file)) return false;
    this.seen.push(file);
    return !(await isAmong(file, size, this.options.skip ?? [], this.context));
  }

  private async digest(source: ByteSource, read: JobLogs): Promise<boolean> {
    const { context } = this;
    const name = relativeTo(this.job, source.name);
    try {
      const sampling = this.options.brief ? 'brief' : 'full';
      read.logs.push(await context.digest({ ...source, name }, { sampling, keepAs: placeOf(name) }));
      return true;
    } catch (error) {
      context.options.signal?.throwIfAborted();
      read.missing.push({ what: describeUnreadable(source.name, error) });
      return false;
    }
  }

  /** A log with no id in its name is overwritten by the next job that uses the name. */
  private isAnothersNow({ path: file, facts }: FoundLog): boolean {
    const { job } = this;
    if (!hasEnded(job) || job.end === undefined || file.includes(job.family) || file.includes(job.rawId ?? job.family))
      return false;
    const { time, slack } = writtenAt(facts, this.context, this.options);
    return timingOf(job, { time, slack: slack + WRITE_SLACK }) !== 'during';
  }
}

/** A log's place in an evidence folder. */
export function placeOf(name: string): string {
  return name.startsWith('/') ? name.split('/').slice(-2).join('/') : name;
}

/** Whether a log is one of some files, or has a copy of the same name and size among them. */
export async function isAmong(
  log: string,
  size: number | undefined,
  files: readonly EvidenceFile[],
  { machine }: Context,
): Promise<boolean> {
  const real = (file: string): Promise<string> => machine.realPath(file).catch(() => file);
  for (const file of files) {
    const isCopy = path.basename(file.path) === path.basename(log) && file.size === size;
    if (isCopy || (await real(file.path)) === (await real(log))) return true;
  }
  return false;
}

export function emptyLog(name: string): MissingEvidence {
  return { what: `${name} is empty: the job printed nothing, or its output was still in a buffer.` };
}

function noLog(job: Job, found: readonly FoundLog[], script: BatchScript | undefined): MissingEvidence {
  if (found[0]) return emptyLog(found[0].path);
  const wanted = expectedLogs(job, script);
  if (wanted.every((file) => file === '/dev/null'))
    return { what: "The job's log: its output was sent to /dev/null. Give --output a file to keep it." };
  const isInteractive = /^\S*(?:srun|salloc)\s/.test(job.submitLine ?? '');
  const where = isInteractive
    ? 'it ran without sbatch, so its output went to a terminal'
    : `it is not at ${wanted.join(' or ')}`;
  return { what: `The job's log: ${where}. If you have it, give its path after the job id.` };
}
