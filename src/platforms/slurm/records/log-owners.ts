import path from 'node:path';
import { groupBy } from '../../../model/collections.js';
import { isKnown } from '../../../shell/words.js';
import type { BatchScript, Job, OwnLog } from '../job.js';
import { scriptOutputsOf } from './commands.js';
import { fillPattern, logPatterns, NameIndex, relativeTo, UNKNOWN_PART } from './log-names.js';
import { jobIdInName } from './recognise.js';

const endsWithPath = (whole: string, end: string): boolean => `/${whole}`.endsWith(`/${path.posix.normalize(end)}`);

/** Whether a log is named for another job. Ids rise by one, so a number far from this job's is a date or the like. */
export function isAnothersName(name: string, { rawId, family, id }: Job): boolean {
  const named = jobIdInName(name);
  if (named === undefined || [rawId, family, id].includes(named)) return false;
  const ratio = Number.parseInt(named, 10) / Number(family);
  return /slurm[-_.]\d/.test(path.basename(name)) || (ratio > 0.5 && ratio < 2);
}

/** Tells, by their names, which of some saved logs are which job's. */
export class LogOwners<File extends { name: string }> {
  private readonly byBaseName: Map<string, File[]>;
  private readonly byPath: Map<string, File>;
  private readonly baseNames: NameIndex;
  private readonly paths: NameIndex;

  constructor(
    private readonly files: readonly File[],
    private readonly script?: BatchScript,
    private readonly collected: ReadonlyMap<string, OwnLog[]> = new Map(),
  ) {
    this.byBaseName = groupBy(files, ({ name }) => path.basename(name));
    this.byPath = new Map(files.map((file) => [file.name, file]));
    this.baseNames = new NameIndex(new Set(this.byBaseName.keys()));
    // Only the last folder: those above it may be named for the whole array.
    this.paths = new NameIndex(new Set(this.byPath.keys()), (name) => name.split('/').slice(-2).join('/'));
  }

  /** The logs that the job's filename patterns give, and those that hold its id. */
  named(job: Job): File[] {
    if (job.unstartedTasks) return [];
    const patterned = logPatterns(job, this.script).flatMap((pattern) => this.fitting(fillPattern(pattern, job), job));
    const byId = this.baseNames.mentioning(job).flatMap((name) => this.byBaseName.get(name) ?? []);
    const found = [...new Set([...patterned, ...byId])];
    return found.length > 0 ? found : this.paths.mentioning(job).flatMap((name) => this.byPath.get(name) ?? []);
  }

  private fitting(filled: string, job: Job): File[] {
    const name = path.basename(filled);
    // With its id unknown, a pattern would fit every task's log.
    if (name.includes(UNKNOWN_PART) && job.rawId === undefined) return [];
    const same = this.baseNames.fitting(name, job).flatMap((each) => this.byBaseName.get(each) ?? []);
    const tail = filled.split('/').slice(-2).join('/');
    return same.length > 1 && !tail.includes(UNKNOWN_PART)
      ? same.filter((file) => `/${file.name}`.endsWith(`/${tail}`))
      : same;
  }

  /** A lone job's logs. Those named for no job count too, unless the folder is shared with other jobs. */
  ofJob(job: Job, others: readonly Job[], mayBeOwn: (file: File) => boolean): File[] {
    const own = new Set([...this.named(job), ...this.followed(job)]);
    const foreign = new Set(others.flatMap((other) => this.named(other)));
    const isForeign = (file: File): boolean => !own.has(file) && (foreign.has(file) || isAnothersName(file.name, job));
    const isShared = own.size > 0 && this.files.some(isForeign);
    return this.files.filter((file) => own.has(file) || (!isShared && !isForeign(file) && mayBeOwn(file)));
  }

  /** The logs that its script writes to, and those that were found for it when the evidence was collected. */
  private followed(job: Job): File[] {
    const outputs = scriptOutputsOf(job, this.script).filter(({ path: file, isCopy }) => isKnown(file) && !isCopy);
    const paths = [
      ...outputs.map((output) => output.path),
      ...(this.collected.get(job.id) ?? []).map(({ name }) => name),
    ];
    return paths.flatMap((file) =>
      (this.byBaseName.get(path.basename(file)) ?? []).filter(
        ({ name }) => endsWithPath(file, name) || endsWithPath(name, relativeTo(job, file)),
      ),
    );
  }

  /** An array task's logs. Where no name holds its id, one that ends in its index will do: `align_7.log`. */
  ofTask(job: Job, mayBeOwn: (file: File) => boolean): File[] {
    const named = [...new Set([...this.named(job), ...this.followed(job)])];
    if (named.length > 0 || job.task === undefined) return named;
    const endsInIndex = (name: string): boolean => Number(/(\d+)\D*$/.exec(name)?.[1]) === job.task;
    return this.baseNames
      .holding(String(job.task))
      .filter(endsInIndex)
      .flatMap((name) => this.byBaseName.get(name) ?? [])
      .filter((file) => mayBeOwn(file) && !isAnothersName(file.name, job));
  }
}
