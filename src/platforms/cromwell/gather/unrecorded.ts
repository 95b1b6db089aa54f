import path from 'node:path';
import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { readEnds } from '../../../gather/ends.js';
import { isInside } from '../../../io/files/roots.js';
import { maxBy } from '../../../model/collections.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { plural } from '../../../model/format.js';
import type { Driver, Request } from '../../platform.js';
import { readThrough } from '../../workflow/read-runs.js';
import { layoutOf, rootIn, settle } from '../diagnosis/reconstruct.js';
import { ConsoleReader, type ConsoleRun } from '../records/console.js';
import { isCromwellLog } from '../records/recognise.js';
import { readRecords } from '../records/saved.js';
import type { Workflow } from '../workflow.js';
import { type FoundRun, findRuns } from './find-runs.js';
import { liveOrigin, movedOrigin } from './origin.js';
import { RunFolder } from './run-folder.js';
import { Survey } from './survey.js';

const MOST_FILES_BESIDE = 200;
const NO_LOG = "Cromwell's own log or metadata, which would show a failure outside the tasks' commands.";

/** A run, and the log that tells of it. */
interface Logged {
  run: ConsoleRun;
  log: EvidenceFile;
}

/** The newest run in a project's folders or in Cromwell's own log, read as if its metadata had been saved. `host` is the job around it. */
export async function investigateUnrecorded(
  request: Pick<Request, 'folders' | 'files' | 'logs'>,
  driver: Driver,
  host?: Analysis,
): Promise<Analysis | undefined> {
  const { context } = driver;
  const [folder] = request.folders;
  const files = [...request.files, ...(folder === undefined ? [] : await filesBeside(folder, context))];
  const logged = await runsLoggedIn(folder === undefined ? request.logs : await cromwellLogs(files), context);
  const { found, told, earlier } = await chooseRun(folder, logged, context);
  if (!found && !isWholeStory(told, files)) return undefined;
  const saved = found && (await savedMetadata(files, found));
  const workflow = saved?.workflow ?? (await reconstruct(found, told?.run, context));
  if (!workflow) return undefined;
  const base = await context.machine.realPath(folder ?? '.');
  const nameOf = (file: string): string => (isInside(base, file) ? path.relative(base, file) : file);
  context.identify('path', workflow.workflowRoot);
  if (told) context.logSources.set(told.log.name, told.log);
  const analysis = await new Survey(driver).ofWorkflow({
    workflow,
    file: saved?.file ?? told?.log.name ?? nameOf(found?.root ?? ''),
    origin: found ? movedOrigin(context, found.root, nameOf) : liveOrigin(context),
    subworkflow: async () => ({}),
    said: told && !saved ? told.run.failures.flat() : undefined,
    ending: told?.run.ending,
    given: files,
  });
  const { report } = analysis;
  if (earlier > 0)
    report.facts.push({
      label: 'Runs',
      value: `The newest of ${plural(earlier + 1, 'run')}; give another's folder or log for its report.`,
    });
  if (!told && !saved && !report.cause) report.missing.push({ what: NO_LOG });
  return (
    (told && (await hostsFault(told, analysis, () => host ?? driver.passOn(filesOfJob(told.log, files))))) ?? analysis
  );
}

/** The files at the top of a project, and the logs that Cromwell leaves of runs that did not end. */
async function filesBeside(folder: string, context: Context): Promise<EvidenceFile[]> {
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

async function cromwellLogs(files: readonly EvidenceFile[]): Promise<EvidenceFile[]> {
  const logs: EvidenceFile[] = [];
  for (const file of files) if (file.kind === 'log' && isCromwellLog(await readEnds(file))) logs.push(file);
  return logs;
}

/** Oldest first. */
async function runsLoggedIn(logs: readonly EvidenceFile[], context: Context): Promise<Logged[]> {
  const logged: Logged[] = [];
  for (const log of logs.toSorted((a, b) => (a.modified ?? 0) - (b.modified ?? 0))) {
    for (const run of await readThrough(log, new ConsoleReader(), context)) logged.push({ run, log });
  }
  return logged;
}

/** A log that the user named decides. A run that Cromwell refused has a log and no folder. */
async function chooseRun(folder: string | undefined, logged: readonly Logged[], context: Context) {
  const last = logged.findLast(({ log }) => log.folder === undefined) ?? logged.at(-1);
  const places = folder === undefined ? [last && path.dirname(last.log.path), last && rootIn(last.run)] : [folder];
  const runs = (
    await Promise.all(places.map((each) => (each && !each.includes('://') ? findRuns(each, context) : [])))
  ).flat();
  const [newest] = runs;
  const isLogNewer =
    last &&
    (folder === undefined || last.log.folder === undefined || !newest || (last.log.modified ?? 0) > newest.modified);
  const isRefused = last && !runs.some(({ id }) => id === last.run.id) && last.run.jobs.size === 0;
  const id =
    isLogNewer && (isRefused || folder === undefined || last.log.folder === undefined || !newest)
      ? last.run.id
      : newest?.id;
  const told = maxBy(
    logged.filter(({ run }) => run.id === id),
    ({ run }) => Number(run.status !== undefined) + run.failures.length,
  );
  const all = new Set([...logged.map(({ run }) => run.id), ...(folder === undefined ? [] : runs.map((run) => run.id))]);
  return { found: runs.find((run) => run.id === id), told, earlier: all.size - 1 };
}

/** Without its folders, a log that shows no ending, or one among many newer logs, is read as any other. */
function isWholeStory(told: Logged | undefined, files: readonly EvidenceFile[]): boolean {
  const newer = files.filter(({ kind, modified = 0 }) => kind === 'log' && modified > (told?.log.modified ?? 0));
  return told?.run.status !== undefined && newer.length <= 1;
}

/** What `cromwell run -m` saved. */
async function savedMetadata(files: readonly EvidenceFile[], { id, root, part }: FoundRun) {
  for (const file of part === root ? files.filter(({ kind }) => kind === 'cromwell-metadata') : []) {
    const workflow = (await readRecords(file).catch(() => [])).find((record) => record.id === id && record.calls);
    if (workflow) return { workflow, file: file.name };
  }
  return undefined;
}

async function reconstruct(
  found: FoundRun | undefined,
  run: ConsoleRun | undefined,
  context: Context,
): Promise<Workflow | undefined> {
  const folder = found && new RunFolder(context, found.root);
  if (found) await folder?.scan(found.part);
  const layout = folder?.layout ?? (run && layoutOf(run));
  if (!layout) return undefined;
  settle(layout, run, folder !== undefined);
  if (!run?.status) await folder?.findMissingOutputs();
  await folder?.describe();
  // The report cites each from its own file.
  for (const call of layout.attempts.values()) delete call.returnCode;
  return layout.workflow;
}

/** The job that Cromwell itself ran in may have been ended under it, or have gone on to other work and failed there. */
async function hostsFault(
  { run, log }: Logged,
  { report }: Analysis,
  diagnoseHost: () => Analysis | Promise<Analysis>,
) {
  if (run.status === 'Succeeded' ? !run.isFollowed : run.status === 'Failed' && report.cause?.confidence !== 'possible')
    return undefined;
  const host = await diagnoseHost();
  const { fault } = host;
  const isAfter =
    run.status === 'Succeeded' &&
    fault?.citation.file === log.name &&
    (fault.citation.line ?? 0) > (run.ending?.line ?? 0);
  return fault?.force === 'verdict' || isAfter ? host : undefined;
}

/** A log with its other stream, and the records that the user named. */
function filesOfJob(log: EvidenceFile, files: readonly EvidenceFile[]): EvidenceFile[] {
  const stem = (file: EvidenceFile): string => file.path.replace(/\.\w+$/, '');
  const isRecord = ({ kind, folder }: EvidenceFile): boolean =>
    kind !== 'log' && (folder === undefined || folder === log.folder);
  return files.filter((file) => stem(file) === stem(log) || isRecord(file));
}
