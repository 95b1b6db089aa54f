import path from 'node:path';
import { groupBy } from '../../../model/collections.js';
import type { BatchScript, Job } from '../job.js';
import { fillPattern, logPatterns, NameIndex, UNKNOWN_PART } from './log-names.js';

/** Tells, by their names, which of some saved logs are which job's. */
export class LogOwners<File extends { name: string }> {
  private readonly byBaseName: Map<string, File[]>;
  private readonly byPath: Map<string, File>;
  private readonly baseNames: NameIndex;
  private readonly paths: NameIndex;

  constructor(
    private readonly files: readonly File[],
    private readonly script?: BatchScript,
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

  /** A lone job's logs: its own, and any that is not named for another job. */
  ofJob(job: Job, others: readonly Job[]): File[] {
    const own = new Set(this.named(job));
    const foreign = new Set(others.flatMap((other) => this.named(other)));
    const ids = [job.rawId, job.family, job.id];
    const isForeign = (file: File): boolean => {
      const id = /slurm-(\d+(?:_\d+)?)/.exec(path.basename(file.name))?.[1];
      return foreign.has(file) || (id !== undefined && !ids.includes(id));
    };
    return this.files.filter((file) => own.has(file) || !isForeign(file));
  }

  /** An array task's logs. Where no name holds its id, one that ends in its index will do: `align_7.log`. */
  ofTask(job: Job): File[] {
    const named = this.named(job);
    if (named.length > 0 || job.task === undefined) return named;
    const endsInIndex = (name: string): boolean => Number(/(\d+)\D*$/.exec(name)?.[1]) === job.task;
    return this.baseNames
      .holding(String(job.task))
      .filter(endsInIndex)
      .flatMap((name) => this.byBaseName.get(name) ?? []);
  }
}
