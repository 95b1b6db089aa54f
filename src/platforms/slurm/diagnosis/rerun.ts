import { formatRanges, shellQuote } from '../../../model/format.js';
import type { NextStep } from '../../../model/report.js';
import { priceOf, type Sizing } from '../../batch/resources.js';
import type { Job } from '../job.js';
import { optionOf, type SbatchOption, sbatchCallOf, scriptPathOf } from '../records/script.js';
import type { Case } from './findings.js';

/** These tied the first submission to its moment. */
const SPENT = ['-d', '--dependency', '-b', '--begin', '--deadline', '-H', '--hold', '-W', '--wait', '--parsable'];
const SHORT_NAMES: Record<string, string[]> = {
  '--array': ['-a'],
  '--chdir': ['-D'],
  '--time': ['-t'],
  '--nodes': ['-N'],
  '--ntasks': ['-n'],
  // A required node cannot also be excluded.
  '--exclude': ['-x', '-w', '--nodelist'],
};

/** Options to change, by their long names. A switch has no value. */
export type Changes = Record<string, string | undefined>;

function tasksOf(jobs: readonly Job[]): number[] {
  return jobs.flatMap(({ task, unstartedTasks }) => unstartedTasks ?? task ?? []);
}

/** The `--array` value that runs these tasks again, as many at once as before. */
export function arrayList({ job, script, alike }: Case): string | undefined {
  const tasks = tasksOf(alike);
  const throttle = /%(\d+)$/.exec(optionOf(job, script, '-a', '--array') ?? '')?.[1];
  return tasks.length === 0 ? undefined : formatRanges(tasks) + (Number(throttle) < tasks.length ? `%${throttle}` : '');
}

/** The command and cost of submitting the job again with some changes; in an array, only the tasks that failed alike. */
export function rerun(
  found: Case,
  changes: Changes = {},
  sizing: Sizing = {},
): Pick<NextStep, 'command' | 'cost' | 'costly'> {
  const list = arrayList(found);
  return {
    command: sbatchCommand(found, list === undefined ? changes : { '--array': list, ...changes }),
    ...priceOf(found.job, { count: Math.max(1, tasksOf(found.alike).length), ...sizing }),
  };
}

/** Undefined where the records cannot give back the submission: `--wrap`, srun, a heterogeneous job. */
function sbatchCommand({ job, script }: Case, changes: Changes): string | undefined {
  const submission = sbatchCallOf(job);
  const path = scriptPathOf(job) ?? (job.submitLine === undefined && script?.name.match(/[^/]+$/)?.[0]);
  if (!path || job.id.includes('+') || (job.submitLine !== undefined && !submission?.script.length)) return undefined;
  const [named, ...args] = submission?.script ?? [];
  // With its quotes lost, a value that held a space splits into words that pass for the script.
  if (named !== undefined && !path.endsWith(named.replace(/^(?:\.\.?\/)+/, ''))) return undefined;
  // After --chdir the records do not show where it was submitted from, so a relative path would go astray.
  const hasMoved = optionOf(job, script, '-D', '--chdir') !== undefined;
  if (hasMoved && !path.startsWith('/')) return undefined;
  const home = hasMoved ? undefined : job.workDir;
  const options = optionsWith(
    submission?.options ?? [],
    hasMoved && job.workDir ? { '--chdir': job.workDir, ...changes } : changes,
  );
  const local = home && path.startsWith(`${home}/`) ? path.slice(home.length + 1) : path;
  const words = ['sbatch', ...options.flatMap(wordsOf), local.startsWith('-') ? `./${local}` : local, ...args];
  return `${home ? `cd ${shellQuote(home)} && ` : ''}${words.map(shellQuote).join(' ')}`;
}

function optionsWith(options: readonly SbatchOption[], changes: Changes): SbatchOption[] {
  const dropped = [...SPENT, ...Object.keys(changes).flatMap((name) => [name, ...(SHORT_NAMES[name] ?? [])])];
  const added = Object.entries(changes).map(([name, value]) => ({ name, value }));
  return [...options.filter(({ name }) => !dropped.includes(name)), ...added];
}

function wordsOf({ name, value }: SbatchOption): string[] {
  if (value === undefined) return [name];
  return name.startsWith('--') ? [`${name}=${value}`] : [name, value];
}

/** `--mem=2G --time=01:00:00` */
export function describeChanges(changes: Changes): string {
  return optionsWith([], changes).flatMap(wordsOf).map(shellQuote).join(' ');
}
