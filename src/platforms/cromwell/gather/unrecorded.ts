import path from 'node:path';
import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { isInside } from '../../../io/files/roots.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { OtherRun } from '../../../model/report.js';
import type { Driver, Request } from '../../platform.js';
import { jobLongAfter } from '../../workflow/gather/later-jobs.js';
import { layoutOf, settle } from '../diagnosis/reconstruct.js';
import { outcomeOf } from '../diagnosis/report.js';
import type { ConsoleRun } from '../records/console.js';
import { doubtsAbout, filesBeside, type Logged, type Remains, runsIn } from './choose-run.js';
import type { FoundRun } from './find-runs.js';
import { liveOrigin, movedOrigin } from './origin.js';
import { readRecords } from './read-records.js';
import { RunFolder } from './run-folder.js';
import { Survey } from './survey.js';

const MOST_OTHERS_SCANNED = 20;
const NO_LOG = "Cromwell's own log or metadata, which would show a failure outside the tasks' commands.";

/** The newest run in a project's folders or in Cromwell's own log, read as if its metadata had been saved. `host` is the job around it. */
export async function investigateUnrecorded(
  request: Pick<Request, 'folders' | 'files'>,
  driver: Driver,
  host?: Analysis,
): Promise<Analysis | undefined> {
  const { context } = driver;
  const [folder] = request.folders;
  const files = [...request.files, ...(folder === undefined ? [] : await filesBeside(folder, context))];
  const [{ found, told } = {}, ...others] = await runsIn(folder, files, context);
  if (!found && !isWholeStory(told, files)) return undefined;
  if (folder !== undefined && told?.run.status && (await isStale(told, folder, context))) return undefined;
  const saved = found && (await savedMetadata(files, found));
  const workflow = saved?.workflow ?? (await reconstruct(found, told?.run, context));
  if (!workflow) return undefined;
  const base = await context.machine.realPath(folder ?? '.');
  const nameOf = (file: string): string => (isInside(base, file) ? path.relative(base, file) : file);
  context.identify('path', workflow.workflowRoot);
  if (told) {
    if (!saved) workflow.isFromLog = true;
    context.keepLog(told.log, path.basename(told.log.name));
  }
  const analysis = await new Survey(driver).ofWorkflow({
    workflow,
    file: saved?.file ?? told?.log.name ?? nameOf(found?.root ?? ''),
    origin: found ? movedOrigin(context, found.root, nameOf) : liveOrigin(context),
    said: told && !saved ? told.run.failures.flat() : undefined,
    ending: told?.run.ending,
    given: files,
  });
  const { report } = analysis;
  if (others.length > 0) report.otherRuns = await describeOthers(others, context);
  if (found && folder !== undefined) report.facts.push(...doubtsAbout(found, told, others, files));
  if (!told && !saved && !report.cause) report.missing.push({ what: NO_LOG });
  return (
    (told && (await hostsFault(told, analysis, () => host ?? driver.passOn(filesOfJob(told.log, files))))) ?? analysis
  );
}

/** Their ends alone, since their tasks' logs are not read. */
async function describeOthers(runs: readonly Remains[], context: Context): Promise<OtherRun[]> {
  const others: OtherRun[] = [];
  for (const [at, { id, found, told }] of runs.entries()) {
    const isScanned = at < MOST_OTHERS_SCANNED && !told?.run.status;
    const { status } = (isScanned ? (await layOut(found, told?.run, context))?.layout.workflow : told?.run) ?? {};
    others.push({
      label: found ? `${path.basename(path.dirname(found.root))}/${id}` : id,
      outcome: outcomeOf(status),
      category: null,
    });
  }
  return others;
}

/** Without its folders, a log that shows no ending, or one among many newer logs, is read as any other. */
function isWholeStory(told: Logged | undefined, files: readonly EvidenceFile[]): boolean {
  const newer = files.filter(({ kind, modified = 0 }) => kind === 'log' && modified > (told?.log.modified ?? 0));
  if (!told || newer.length > 1) return false;
  const isItsOwn = told.log.name.endsWith(`workflow.${told.run.id}.log`);
  return isItsOwn || told.run.status !== undefined || told.run.failures.length > 0;
}

/** Whether a batch job has run in the project since Cromwell's log ended. The user did not name that log. */
async function isStale({ log }: Logged, folder: string, context: Context): Promise<boolean> {
  if (log.folder === undefined || log.modified === undefined) return false;
  return (await jobLongAfter(log.modified, folder, context)).length > 0;
}

/** What `cromwell run -m` saved. */
async function savedMetadata(files: readonly EvidenceFile[], { id, root, part }: FoundRun) {
  for (const file of part === root ? files.filter(({ kind }) => kind === 'cromwell-metadata') : []) {
    const workflow = (await readRecords(file).catch(() => [])).find((record) => record.id === id && record.calls);
    if (workflow) return { workflow, file: file.name };
  }
  return undefined;
}

async function layOut(found: FoundRun | undefined, run: ConsoleRun | undefined, context: Context) {
  const folder = found && new RunFolder(context, found.root);
  if (found) await folder?.scan(found.part);
  const layout = folder?.layout ?? (run && layoutOf(run));
  if (layout) settle(layout, run, folder !== undefined);
  return layout && { layout, folder };
}

async function reconstruct(found: FoundRun | undefined, run: ConsoleRun | undefined, context: Context) {
  const { layout, folder } = (await layOut(found, run, context)) ?? {};
  if (!layout) return undefined;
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
