import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Context } from '../../../gather/context.js';
import { linesNear } from '../../../io/log-parts.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { SavedJob, Scheduler } from '../saved/scheduler.js';
import { outputIn } from './files.js';

/** A job, and the parts of the files that are its own. */
export interface FoundJob {
  job: SavedJob;
  files: EvidenceFile[];
}

export interface FoundJobs {
  /** The last job, with those that were submitted together with it. */
  current: FoundJob[];
  /** Newest first. */
  earlier: FoundJob[];
  /** The files that hold reports. */
  reports: EvidenceFile[];
}

const numbersIn = (text = ''): string[] => (text.match(/\d+/g) ?? []).map((digits) => String(Number(digits)));
const stemOf = ({ name }: EvidenceFile): string => name.replace(/\.(?:[oe](?=\d+$)|\w+$)/, '');

/** Reads the reports in some files, and shares the other logs out among their jobs. */
export async function findJobs(
  claimed: readonly EvidenceFile[],
  all: readonly EvidenceFile[],
  scheduler: Scheduler,
  { options }: Context,
): Promise<FoundJobs> {
  const found: FoundJobs = { current: [], earlier: [], reports: [] };
  const byId = new Map<string | undefined, FoundJob>();
  for (const file of claimed) {
    const near = await linesNear(file, scheduler.mark, options.signal);
    const lines = near.map((each) => ({
      ...each,
      text: stripVTControlCharacters(each.text).replaceAll('\u00a0', ' ').trimEnd(),
    }));
    const { jobs, reportLines } = scheduler.read(lines);
    const last = jobs.at(-1);
    if (!last) continue;
    found.reports.push(file);
    const seen = new Set<string | undefined>();
    for (const job of jobs.toReversed()) {
      const files = job.output ? [outputIn(file, job.output, reportLines)] : [];
      const isCurrent = (job.family ?? job.id) === (last.family ?? last.id) && !seen.has(job.id);
      seen.add(job.id);
      const known = byId.get(job.id) ?? (job.id === undefined && byId.size === 1 ? [...byId.values()][0] : undefined);
      if (!isCurrent) found.earlier.push({ job, files });
      else if (!known) byId.set(job.id, { job, files });
      else Object.assign(known, { job: merged(known.job, job), files: [...known.files, ...files] });
    }
  }
  const nameless = byId.size === 2 ? byId.get(undefined) : undefined;
  found.current = [...byId.values()].filter((each) => each !== nameless);
  const [only] = found.current;
  if (nameless && only)
    Object.assign(only, { job: merged(only.job, nameless.job), files: [...only.files, ...nameless.files] });
  found.current.sort((a, b) => compareIds(a.job.id, b.job.id));
  for (const file of all.filter((each) => !found.reports.includes(each)))
    ownerOf(file, found.current)?.files.push(file);
  return found;
}

function compareIds(first: string | undefined, second: string | undefined): number {
  const others = numbersIn(second);
  return numbersIn(first).reduce((order, number, index) => order || Number(number) - Number(others[index] ?? 0), 0);
}

/** A kill line knows best which limit it was, and a footer the rest. */
function merged(first: SavedJob, second: SavedJob): SavedJob {
  const [lesser, better] = first.ending?.isInLog ? [second, first] : [first, second];
  return { ...lesser, ...Object.fromEntries(Object.entries(better).filter(([, value]) => value !== undefined)) };
}

/** Among several jobs, a log is that of the one whose report has its stem, or whose numbers its name holds. */
function ownerOf(file: EvidenceFile, jobs: readonly FoundJob[]): FoundJob | undefined {
  if (jobs.length === 1) return jobs[0];
  const numbers = numbersIn(path.basename(file.name));
  const only = (isOwner: (each: FoundJob) => boolean): FoundJob | undefined => {
    const owners = jobs.filter(isOwner);
    return owners.length === 1 ? owners[0] : undefined;
  };
  return (
    only(({ files }) => files.some((each) => stemOf(each) === stemOf(file))) ??
    only(({ job }) => numbersIn(job.id).every((number) => numbers.includes(number))) ??
    only(({ job }) => numbers.length === 1 && numbersIn(job.id).at(-1) === numbers[0])
  );
}
