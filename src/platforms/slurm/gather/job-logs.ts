import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { describeUnreadable } from '../../../io/files/problems.js';
import { isDefined } from '../../../model/collections.js';
import type { LogDigest } from '../../../model/event.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { shellQuote } from '../../../model/format.js';
import type { MissingEvidence } from '../../../model/report.js';
import { failedToLaunch, neverStarted } from '../diagnosis/steps.js';
import { type BatchScript, hasEnded, type Job } from '../job.js';
import { expectedLogs } from '../records/log-names.js';
import type { FoundLog, LogFinder } from './log-finder.js';

/** Covers the steps' last words and a file server's skew. */
const WRITE_SLACK = 120_000;
/** The clock of a remote cluster may be in any zone. */
const ZONE_SLACK = 26 * 3_600_000;

export interface JobLogs {
  logs: LogDigest[];
  missing: MissingEvidence[];
  /** When any of them was last written, in milliseconds since the epoch. */
  lastWritten?: number;
}

interface Options {
  brief?: boolean;
  /** Checks who owns the logs of the reader's own jobs too. */
  ownersOnly?: boolean;
  script?: BatchScript;
  /** Logs that have been read already. */
  skip?: readonly EvidenceFile[];
  /** Minutes that the cluster's clock is ahead of UTC, where it is not this machine's. */
  zoneMinutes?: number;
}

/** Finds and digests a job's logs. It runs no command. */
export async function readJobLogs(
  job: Job,
  finder: LogFinder,
  context: Context,
  options: Options = {},
): Promise<JobLogs> {
  const read: JobLogs = { logs: [], missing: [] };
  if (neverStarted(job) && job.earlier.length === 0) return read;
  const { found, refused } = await finder.find(job, options.script);
  read.missing.push(...refused.map((log) => ({ what: describeUnreadable(log.path, log.error) })));
  for (const log of found) {
    read.lastWritten = Math.max(read.lastWritten ?? 0, log.facts.modified);
    if (await isAmong(log, options.skip ?? [], context)) continue;
    if (isAnothersNow(log, job, context, options.zoneMinutes)) {
      const what = `${log.path} was not last written while this job ran, so it holds another job's output. To read it anyway:`;
      read.missing.push({ what, command: `firstfault ${shellQuote(job.id)} ${shellQuote(log.path)}` });
    } else if (log.facts.size > 0) {
      await digestInto(read, log, job, context, options);
    }
  }
  const isUnexplained = read.logs.length + read.missing.length === 0 && !options.skip?.length && !failedToLaunch(job);
  if (isUnexplained) read.missing.push(noLog(job, found, options.script));
  return read;
}

/** Whether a log is one of some files, or has a copy of the same name and size among them. */
export async function isAmong(log: FoundLog, files: readonly EvidenceFile[], { machine }: Context): Promise<boolean> {
  const real = (file: string): Promise<string> => machine.realPath(file).catch(() => file);
  for (const file of files) {
    const isCopy = path.basename(file.path) === path.basename(log.path) && file.size === log.facts.size;
    if (isCopy || (await real(file.path)) === (await real(log.path))) return true;
  }
  return false;
}

/** Its owner chooses a log's path, and could point it at a file that only the reader may see. */
export function requiredOwner(job: Job, { options }: Context): number | undefined {
  return options.ssh === undefined && job.uid === process.getuid?.() ? undefined : job.uid;
}

async function digestInto(read: JobLogs, log: FoundLog, job: Job, context: Context, options: Options): Promise<void> {
  const { brief, ownersOnly } = options;
  const owner = ownersOnly ? job.uid : requiredOwner(job, context);
  const name =
    job.workDir && log.path.startsWith(`${job.workDir}/`) ? log.path.slice(job.workDir.length + 1) : log.path;
  const source = { name, size: log.facts.size, open: () => context.machine.open(log.path, { owner }) };
  try {
    const keepAs = name === log.path ? log.path.split('/').slice(-2).join('/') : name;
    read.logs.push(await context.digest(source, { sampling: brief ? 'brief' : 'full', keepAs }));
  } catch (error) {
    context.options.signal?.throwIfAborted();
    const isForeign = owner !== undefined && log.facts.uid !== owner;
    const what = isForeign
      ? `${log.path} was not read: it does not belong to the job's owner.`
      : describeUnreadable(log.path, error);
    read.missing.push({ what });
  }
}

/** A log with no id in its name is overwritten by the next job that uses the name. */
function isAnothersNow({ path: file, facts }: FoundLog, job: Job, context: Context, zoneMinutes?: number): boolean {
  if (!hasEnded(job) || job.start === undefined || job.end === undefined) return false;
  if (file.includes(job.family) || file.includes(job.rawId ?? job.family)) return false;
  const isRemote = context.options.ssh !== undefined;
  const written = facts.modified + 60_000 * (zoneMinutes ?? -new Date(facts.modified).getTimezoneOffset());
  // A remote zone is today's, which summer time may have moved by an hour since.
  const slack = WRITE_SLACK + (!isRemote ? 0 : zoneMinutes === undefined ? ZONE_SLACK : 3_600_000);
  const ends = [job.end, ...job.steps.map((step) => step.end)].filter(isDefined);
  return written < job.start - slack || ends.every((end) => written > end + slack);
}

function noLog(job: Job, found: readonly FoundLog[], script: BatchScript | undefined): MissingEvidence {
  if (found[0])
    return { what: `${found[0].path} is empty: the job printed nothing, or its output was still in a buffer.` };
  const isInteractive = /^\S*(?:srun|salloc)\s/.test(job.submitLine ?? '');
  const where = isInteractive
    ? 'it ran without sbatch, so its output went to a terminal'
    : `it is not at ${expectedLogs(job, script).join(' or ')}`;
  return { what: `The job's log: ${where}. If you have it, give its path after the job id.` };
}
