import path from 'node:path';
import type { Context } from '../../../gather/context.js';
import { readEnds } from '../../../io/log-parts.js';
import { maxBy } from '../../../model/collections.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { Fact } from '../../../model/report.js';
import { readThrough } from '../../workflow/gather/read-runs.js';
import { rootIn } from '../diagnosis/reconstruct.js';
import { ConsoleReader, type ConsoleRun } from '../records/console.js';
import { isCromwellLog } from '../records/recognise.js';
import { type FoundRun, findRuns } from './find-runs.js';

const MOST_FILES_BESIDE = 200;
/** Cromwell takes longer than this to start a run's first call. */
const SAME_TIME_MS = 1000;
/** A job's other stream ends at about the same time. */
const MUCH_LATER_MS = 60_000;

/** A run, and the log that tells of it. */
export interface Logged {
  run: ConsoleRun;
  log: EvidenceFile;
}

/** What is left of a run: its folder, a log, or both. */
export interface Remains {
  id: string;
  found?: FoundRun;
  told?: Logged;
}

/** The runs in a folder, or else in some logs. The one to report comes first, then the rest, newest first. */
export async function runsIn(
  folder: string | undefined,
  files: readonly EvidenceFile[],
  context: Context,
): Promise<Remains[]> {
  const logged = await runsLoggedAmong(files, context);
  const named = logged.findLast(({ log }) => log.folder === undefined);
  const last = named ?? logged.at(-1);
  const places = folder === undefined ? [last && path.dirname(last.log.path), last && rootIn(last.run)] : [folder];
  const local = places.filter((each): each is string => each !== undefined && !each.includes('://'));
  const folders = (await Promise.all(local.map((each) => findRuns(each, context)))).flat();
  const listed = folder === undefined ? [] : folders;
  // A run that Cromwell refused has a log and no folder.
  const isRefusedSince = last?.run.jobs.size === 0 && (last.log.modified ?? 0) > (listed[0]?.modified ?? 0);
  const first = last && (named || isRefusedSince) ? [last.run] : [];
  const ids = [...first, ...listed, ...logged.map(({ run }) => run).reverse()].map(({ id }) => id);
  return [...new Set(ids)].map((id) => ({
    id,
    found: folders.find((run) => run.id === id),
    // The console tells more than a workflow's own log.
    told: maxBy(
      logged.filter(({ run }) => run.id === id),
      ({ run }) => Number(run.status !== undefined) + run.failures.length,
    ),
  }));
}

/** Why the run that is reported may not be the one that the user has in mind. */
export function doubtsAbout(
  found: FoundRun,
  told: Logged | undefined,
  others: readonly Remains[],
  files: readonly EvidenceFile[],
): Fact[] {
  const logs = files.filter(({ kind, name }) => kind === 'log' && /\.(?:log|out|err)$/.test(name));
  const later = told && logs.find(({ modified = 0 }) => modified > (told.log.modified ?? 0) + MUCH_LATER_MS);
  if (later) return [{ label: 'Newer', value: `${later.name} was written after this run; give it to diagnose it.` }];
  const isTie = !told && Math.abs(found.modified - (others[0]?.found?.modified ?? 0)) < SAME_TIME_MS;
  const value =
    "Not certain: the runs' folders have the same time, as after a copy. Give one run's folder to choose it.";
  return isTie ? [{ label: 'Newest', value }] : [];
}

/** The files at the top of a project, and the logs that Cromwell leaves of runs that did not end. */
export async function filesBeside(folder: string, context: Context): Promise<EvidenceFile[]> {
  const listings = [folder, path.join(folder, 'cromwell-workflow-logs')].map(async (each) =>
    (await context.machine.list(each).catch(() => []))
      .filter(
        ({ name, type }) => type === 'file' && /^[^.]*$|\.(?:log|out|err|txt|json|[oe]\d+)(?:\.gz)?$|^std/.test(name),
      )
      .slice(0, MOST_FILES_BESIDE)
      .map(({ name }) => path.join(each, name)),
  );
  const taken = (await Promise.all(listings)).flat().map(async (file) => {
    const { files = [] } = await context.inventory([file]).catch(() => ({ files: [] }));
    return files.map((each) => ({ ...each, name: path.relative(folder, each.path), folder }));
  });
  return (await Promise.all(taken)).flat();
}

/** Oldest first. */
export async function runsLoggedAmong(files: readonly EvidenceFile[], context: Context): Promise<Logged[]> {
  const logs: EvidenceFile[] = [];
  for (const file of files) if (file.kind === 'log' && isCromwellLog(await readEnds(file))) logs.push(file);
  const logged: Logged[] = [];
  for (const log of logs.toSorted((a, b) => (a.modified ?? 0) - (b.modified ?? 0))) {
    for (const run of await readThrough(log, new ConsoleReader(), context)) logged.push({ run, log });
  }
  return logged;
}
