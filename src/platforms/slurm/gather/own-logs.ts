import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { followPath } from '../../../gather/follow.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { plural, shellQuote } from '../../../model/format.js';
import type { MissingEvidence } from '../../../model/report.js';
import type { ScriptOutput } from '../../../shell/outputs.js';
import { isKnown, UNKNOWN_PARTS } from '../../../shell/words.js';
import { hasFailed } from '../diagnosis/steps.js';
import type { Job } from '../job.js';
import { inWorkDir, UNKNOWN_PART } from '../records/log-names.js';
import { isAnothersName } from '../records/log-owners.js';
import { type ReadOptions, timingOf, writtenAt } from './file-times.js';
import type { FoundLog, LogFinder } from './log-finder.js';

/** The files besides Slurm's own in which a job's programs wrote. */
export interface OwnLogs {
  files: { file: EvidenceFile; isGuess: boolean }[];
  missing: MissingEvidence[];
}

const MOST_FILES = 256;
/** More logs than this that were written as a job died show other jobs at work in its folder. */
const MOST_GUESSES = 3;
/** A program's last words come this shortly before its job's end. */
const LAST_MOMENTS = 60_000;

/** Finds a job's own logs by its script, or else by their times. */
export class OwnLogSearch {
  constructor(
    private readonly job: Job,
    private readonly finder: LogFinder,
    private readonly context: Context,
    private readonly reading: ReadOptions,
  ) {}

  async byScript(outputs: readonly ScriptOutput[]): Promise<OwnLogs> {
    const found: OwnLogs = { files: [], missing: [] };
    for (const output of outputs.slice(0, MOST_FILES)) {
      const written = output.path.replace(UNKNOWN_PARTS, (part, name: string) => this.inherited(name) ?? part);
      const file = written.startsWith('\0') ? undefined : inWorkDir(written, this.job);
      if (file === undefined) continue;
      if (isKnown(file)) await this.addNamed(file, found);
      else await this.addFitting(file.replace(UNKNOWN_PARTS, UNKNOWN_PART), found);
    }
    if (outputs.length > MOST_FILES)
      found.missing.push({ what: `The script writes ${outputs.length} logs; only the first ${MOST_FILES} were read.` });
    return found;
  }

  /** The logs in the working folder that the job's owner last wrote as the job ended. */
  async byTime(known: readonly string[]): Promise<OwnLogs> {
    const { job, finder } = this;
    const unread = ((await finder.unclaimed(job)) ?? []).filter((log) => !known.includes(log.path));
    const found: OwnLogs = { files: [], missing: [] };
    await this.addGuesses(
      this.ownAmong(unread).filter((log) => this.beforeEnd(log) < LAST_MOMENTS),
      MOST_GUESSES,
      found,
    );
    return found;
  }

  /** A job inherits its owner's environment, so the reader's own `$HOME` or `$SCRATCH` is also their job's. */
  private inherited(name: string): string | undefined {
    const value = process.env[name];
    return this.context.options.ssh === undefined && this.job.uid === process.getuid?.() && value?.startsWith('/')
      ? value
      : undefined;
  }

  private async addNamed(file: string, found: OwnLogs): Promise<void> {
    const facts = await this.context.machine.stat(file).catch(() => undefined);
    // An older file shows only that the job never came to that command.
    const timing = facts && timingOf(this.job, writtenAt(facts, this.context, this.reading));
    if (timing === 'after' && !file.includes(this.job.rawId ?? this.job.family)) {
      const what = `The script writes to ${file}, but something has written there since the job ended. To read it anyway:`;
      found.missing.push({ what, command: `firstfault ${shellQuote(this.job.id)} ${shellQuote(file)}` });
    } else if (timing !== 'before') await this.add(file, false, found);
  }

  private async addFitting(pattern: string, found: OwnLogs): Promise<void> {
    const { job } = this;
    if (path.posix.basename(pattern) === UNKNOWN_PART || (job.task !== undefined && !hasFailed(job))) return;
    const matching = await this.finder.matching(pattern);
    const what = `The script writes to one of ${pattern.replaceAll(UNKNOWN_PART, '*')}, which are too many to search. Give the right one after the job id.`;
    if (!matching) found.missing.push({ what });
    const fitting = this.ownAmong(matching ?? []);
    if (job.task === undefined) return this.addGuesses(fitting, MOST_FILES, found);
    // An array's tasks run side by side, so only a log that ends with this one can be told from the others'.
    const last = fitting.filter((log) => this.beforeEnd(log) < writtenAt(log.facts, this.context, this.reading).slack);
    await this.addGuesses(last, 1, found);
  }

  private async addGuesses(logs: readonly FoundLog[], most: number, found: OwnLogs): Promise<void> {
    if (logs.length <= most) {
      for (const log of logs) await this.add(log.path, true, found);
      return;
    }
    const some = logs.slice(0, MOST_GUESSES).map((log) => log.path);
    const what = `${plural(logs.length, 'log')} that may be this job's or others' (${some.join(', ')}${logs.length > some.length ? ', …' : ''}). Give the right one after the job id.`;
    found.missing.push({ what });
  }

  private ownAmong(logs: readonly FoundLog[]): FoundLog[] {
    const { job, context, reading } = this;
    if (job.start === undefined) return [];
    return logs.filter(
      ({ path: file, facts }) =>
        facts.size > 0 &&
        facts.uid === (job.uid ?? facts.uid) &&
        timingOf(job, writtenAt(facts, context, reading)) === 'during' &&
        !isAnothersName(file, job),
    );
  }

  private beforeEnd({ facts }: FoundLog): number {
    const { time } = writtenAt(facts, this.context, this.reading);
    return (this.job.end ?? time) - time;
  }

  private async add(file: string, isGuess: boolean, found: OwnLogs): Promise<void> {
    const { workDir, uid } = this.job;
    const followed = await followPath(
      file,
      { folders: workDir ? [workDir] : [], named: [file], owner: uid },
      this.context,
    );
    if (followed.file?.kind === 'log') found.files.push({ file: followed.file, isGuess });
    else if (!followed.file && !followed.isAbsent) found.missing.push({ what: followed.refusal });
  }
}
