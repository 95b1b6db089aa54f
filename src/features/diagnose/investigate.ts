import type { Analysis } from '../../diagnosis/analysis.js';
import type { Context } from '../../gather/context.js';
import { investigateLogs } from '../../gather/logs.js';
import type { Inventory } from '../../io/files/inventory.js';
import type { MissingEvidence } from '../../model/report.js';
import { LeadDriver } from './driver.js';
import { Requests } from './requests.js';

/** Asks the platforms that claim the targets, and reads them as plain logs if none answers. The result is not yet masked. */
export async function investigate(targets: readonly string[], context: Context): Promise<Analysis> {
  const driver = new LeadDriver(context);
  const requests = await Requests.of(targets, context);
  for await (const { platform, request, inventory } of requests.claims()) {
    const uncollected = await prepareReplay(inventory, context);
    const analysis = await (await platform.load()).investigate(request, driver);
    if (analysis) return withMissing(analysis, inventory, uncollected);
  }
  const inventory = await requests.inventory();
  const uncollected = await prepareReplay(inventory, context);
  return withMissing(await investigateLogs(inventory, context), inventory, uncollected);
}

async function prepareReplay({ files }: Inventory, context: Context): Promise<MissingEvidence[]> {
  if (!files.some(({ kind }) => kind === 'manifest')) return [];
  return (await import('../collect/manifest.js')).checkManifest(files, context);
}

function withMissing(analysis: Analysis, { problems }: Inventory, uncollected: MissingEvidence[]): Analysis {
  const { missing } = analysis.report;
  missing.push(...problems.map((what) => ({ what })));
  missing.push(...uncollected.filter(({ what }) => !missing.some((known) => known.what === what)));
  return analysis;
}
