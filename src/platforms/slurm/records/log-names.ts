import path from 'node:path';
import { isDefined, remembered } from '../../../model/collections.js';
import { fits } from '../../../model/format.js';
import { expandHostlist } from '../../../model/hostlist.js';
import type { BatchScript, Job } from '../job.js';
import { optionOf } from './script.js';
import { NO_TASK } from './values.js';

/** Stands in a filled pattern for a part that the records do not give. No path holds it. */
export const UNKNOWN_PART = '\0';

/** The patterns of a job's stdout and stderr: from its records, else its submission, else Slurm's default. */
export function logPatterns(job: Job, script: BatchScript | undefined): string[] {
  const byDefault = job.task === undefined ? 'slurm-%j.out' : 'slurm-%A_%a.out';
  const stdout = job.stdout ?? optionOf(job, script, '-o', '--output') ?? byDefault;
  const stderr = job.stderr ?? optionOf(job, script, '-e', '--error') ?? stdout;
  return [...new Set([stdout, stderr])];
}

/** Whether all of an array's tasks write to this log, as its name has nothing of the task's own. */
export function isSharedLog(file: string, job: Job, script: BatchScript | undefined): boolean {
  if (job.task === undefined || /^\d+$/.test(optionOf(job, script, '-a', '--array') ?? '')) return false;
  // The controller gives a pattern filled, in which the array's id and its last task's look alike.
  const asked = [optionOf(job, script, '-o', '--output'), optionOf(job, script, '-e', '--error')].filter(isDefined);
  const isOwnNumber = (digits: string): boolean => Number(digits) === job.task || digits === job.rawId;
  const pattern = [...asked, ...logPatterns(job, script)].find(
    (each) => path.posix.basename(fillPattern(each, job)) === path.posix.basename(file),
  );
  if (pattern === undefined || /%\d*[abJj]/.test(pattern)) return false;
  return asked.includes(pattern) || !relativeTo(job, pattern).match(/\d+/g)?.some(isOwnNumber);
}

/** Fills a filename pattern as slurmstepd does for the batch script. With `anyStep`, also as it does for srun's tasks. */
export function fillPattern(pattern: string, job: Job, { anyStep = false } = {}): string {
  if (pattern.includes('\\')) return pattern.replaceAll('\\', '');
  return pattern.replace(/%(\d*)([%AabJjNnrSstux])/g, (_, width: string, letter: string) => {
    const value = anyStep && 'JNnst'.includes(letter) ? undefined : partOf(letter, job);
    if (value === undefined) return letter === 'J' ? `${job.rawId ?? ''}${UNKNOWN_PART}` : UNKNOWN_PART;
    return 'AabJjnrt'.includes(letter) ? String(value).padStart(Math.min(Number(width), 10), '0') : String(value);
  });
}

function partOf(letter: string, job: Job): string | number | undefined {
  const task = job.task ?? NO_TASK;
  const values: Record<string, string | number | undefined> = {
    '%': '%',
    A: job.family,
    a: task,
    b: task % 10,
    J: job.rawId,
    j: job.rawId,
    n: 0,
    r: job.restarts ?? job.earlier.length,
    t: 0,
    u: job.user,
    x: job.name?.endsWith('+') ? undefined : job.name,
  };
  return values[letter];
}

/** Relative paths start at the job's working directory. Undefined when that is unknown. */
export function inWorkDir(file: string, job: Job): string | undefined {
  if (file.startsWith('/')) return file;
  return job.workDir === undefined ? undefined : path.posix.join(job.workDir, file);
}

/** A path as citations give it: from the working directory, if it lies there. */
export function relativeTo({ workDir }: Job, file: string): string {
  return workDir && file.startsWith(`${workDir}/`) ? file.slice(workDir.length + 1) : file;
}

/** Where the batch script's output should be, for a message. */
export function expectedLogs(job: Job, script: BatchScript | undefined): string[] {
  const host = job.batchHost ?? expandHostlist(job.nodes ?? '')[0] ?? '*';
  return logPatterns(job, script)
    .map((pattern) => fillPattern(pattern.replace(/%\d*N/g, host), job).replaceAll(UNKNOWN_PART, '*'))
    .map((file) => inWorkDir(file, job) ?? file);
}

/** Finds names by the job that they mention, in constant time however many there are. */
export class NameIndex {
  private readonly byNumber = new Map<string, string[]>();

  constructor(
    readonly names: ReadonlySet<string>,
    tellingPart = (name: string): string => name,
  ) {
    for (const name of names) {
      const numbers = (tellingPart(name).match(/\d+/g) ?? []).map((digits) => digits.replace(/^0+(?=\d)/, ''));
      const pairs = numbers.slice(1).map((number, index) => `${numbers[index]}_${number}`);
      for (const key of new Set([...numbers, ...pairs])) remembered(this.byNumber, key, () => []).push(name);
    }
  }

  holding(number: string | undefined): string[] {
    return this.byNumber.get(number ?? '') ?? [];
  }

  /** The names that hold the job's id. An array's own id is also its last task's, so alone it is the weaker sign. */
  mentioning({ family, task, rawId }: Job): string[] {
    if (task === undefined) return this.holding(rawId ?? family);
    const paired = this.holding(`${family}_${task}`);
    if (rawId !== family) return [...new Set([...paired, ...this.holding(rawId)])];
    return paired.length > 0
      ? paired
      : this.holding(rawId).filter((name) => !new RegExp(`${family}\\D+\\d`).test(name));
  }

  /** The names that fit a filled pattern. */
  fitting(filled: string, job: Job): string[] {
    if (!filled.includes(UNKNOWN_PART)) return this.names.has(filled) ? [filled] : [];
    const mentioning = this.mentioning(job);
    return (mentioning.length > 0 ? mentioning : [...this.names]).filter((name) => fitsFilled(name, filled));
  }
}

function fitsFilled(name: string, filled: string): boolean {
  const [first = ''] = filled.split(UNKNOWN_PART, 1);
  // An id must not run on into another job's longer one.
  const runsOn = /\d$/.test(first) && /\d/.test(name[first.length] ?? '');
  return fits(name, filled, UNKNOWN_PART) && !runsOn;
}
