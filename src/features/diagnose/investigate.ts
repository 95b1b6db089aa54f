import type { Analysis } from '../../diagnosis/analysis.js';
import type { Context } from '../../gather/context.js';
import { boundsOf } from '../../gather/follow.js';
import { unitOfLogs } from '../../gather/logs.js';
import { addMissing } from '../../gather/unread.js';
import type { Inventory } from '../../io/files/inventory.js';
import { readEnds } from '../../io/log-parts.js';
import type { EvidenceFile } from '../../model/evidence.js';
import type { Driver, Platform } from '../../platforms/platform.js';
import { PLATFORMS } from '../../platforms/registry.js';
import { LeadDriver } from './driver.js';
import { sortTargets, type Targets } from './targets.js';

/** Among more logs than this, the later ones are not looked at for a platform's marks. */
const MOST_LOGS_OFFERED = 256;

interface Given extends Inventory {
  targets: readonly string[];
  ids?: Targets['ids'];
}

/** Asks the platforms that claim the targets, and reads them as plain logs if none answers. The result is not yet masked. */
export async function investigate(targets: readonly string[], context: Context): Promise<Analysis> {
  const { ids, paths, laidOut } = await sortTargets(targets, context);
  for (const { platform, folders } of laidOut) {
    const others = paths.filter((path) => !folders.includes(path));
    const analysis = await withFiles(others, context, async ({ files }) => {
      const request = { targets, ids: [], folders, files, logs: await logsOf(platform, files) };
      return (await platform.load()).investigate(request, driverFor(context, platform));
    });
    if (analysis) return analysis;
  }
  return withFiles(paths, context, async (inventory) => {
    const newest = ids.size === 0 ? await newestAmong(inventory.files, context) : undefined;
    return (
      newest ?? lookInside(await ask(PLATFORMS, { ...inventory, targets, ids }, context), inventory.files, context)
    );
  });
}

/** Diagnoses the files of one run. */
async function investigateFiles(files: readonly EvidenceFile[], context: Context): Promise<Analysis> {
  return lookInside(await driverFor(context).passOn(files), files, context);
}

async function newestAmong(files: readonly EvidenceFile[], context: Context): Promise<Analysis | undefined> {
  if (files.length < 2 || context.options.pid !== undefined) return undefined;
  const runs = (await import('../../gather/runs/split.js')).splitIntoRuns(files);
  if (runs.length < 2) return undefined;
  const { ManyRuns } = await import('./many-runs.js');
  return new ManyRuns(runs, context, investigateFiles).report(files.filter(({ kind }) => kind === 'script'));
}

/** A log or a job may turn out to hold another platform's work. */
export async function lookInside(
  analysis: Analysis,
  files: readonly EvidenceFile[],
  context: Context,
): Promise<Analysis> {
  for (const platform of PLATFORMS.filter((each) => each.isInside?.(analysis))) {
    const inner = await (await platform.load()).reconsider?.(analysis, files, driverFor(context, platform));
    if (inner) return inner;
  }
  return analysis;
}

export function driverFor(context: Context, asked?: Platform): Driver {
  const later = PLATFORMS.slice(asked ? PLATFORMS.indexOf(asked) + 1 : 0);
  return new LeadDriver(context, (files) =>
    ask(later, { files: [...files], problems: [], targets: files.map(({ path }) => path) }, context),
  );
}

async function ask(platforms: readonly Platform[], given: Given, context: Context): Promise<Analysis> {
  const { targets, files } = given;
  for (const platform of platforms) {
    const ids = targets.filter((target) => given.ids?.get(target) === platform);
    const logs = given.ids?.size ? [] : await logsOf(platform, files);
    const request = { targets, ids, folders: [], files, logs };
    if (ids.length + logs.length === 0 && !platform.claims?.(request, context.options)) continue;
    const analysis = await (await platform.load()).investigate(request, driverFor(context, platform));
    if (analysis) return analysis;
  }
  return driverFor(context).diagnose({ unit: await unitOfLogs(given, context), bounds: boundsOf(files) });
}

async function logsOf({ claimsLog }: Platform, files: readonly EvidenceFile[]): Promise<EvidenceFile[]> {
  if (!claimsLog) return [];
  const claimed: EvidenceFile[] = [];
  for (const file of files.filter(({ kind }) => kind === 'log').slice(0, MOST_LOGS_OFFERED)) {
    if (claimsLog({ name: file.name, ...(await readEnds(file)) })) claimed.push(file);
  }
  return claimed;
}

/** Adds to the answer what could not be read of the files, and what an evidence folder among them lacks. */
async function withFiles<Answer extends Analysis | undefined>(
  paths: readonly string[],
  context: Context,
  answer: (inventory: Inventory) => Promise<Answer>,
): Promise<Answer> {
  const inventory = await context.inventory(paths);
  const manifest = inventory.files.some(({ kind }) => kind === 'manifest') && (await import('../collect/manifest.js'));
  const uncollected = manifest ? await manifest.checkManifest(inventory.files, context) : [];
  const analysis = await answer(inventory);
  if (analysis) addMissing(analysis, [...inventory.problems, ...uncollected]);
  return analysis;
}
