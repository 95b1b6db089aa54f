import type { Analysis } from '../../diagnosis/analysis.js';
import type { Context } from '../../gather/context.js';
import { investigateLogs } from '../../gather/logs.js';
import { type Inventory, takeInventory } from '../../io/files/inventory.js';
import { FirstfaultError } from '../../model/errors.js';
import type { FileKind } from '../../model/evidence.js';
import { isWorkflowTarget } from '../../platforms/cromwell/records/recognise.js';
import { areArrayLogs, isJobId, mayBelongToJob } from '../../platforms/slurm/records/recognise.js';

/** Sends the targets to the investigation that fits them. The result is not yet masked. */
export async function investigate(targets: readonly string[], context: Context): Promise<Analysis> {
  const { options, machine, keptPipeBytes } = context;
  if (options.cromwell !== undefined || targets.some(isWorkflowTarget)) {
    return (await import('../../platforms/cromwell/gather/investigate.js')).investigateWorkflow(targets, context);
  }
  const jobId = await findJobId(targets, context);
  const paths = targets.filter((target) => target !== jobId);
  for (const target of paths) context.identify('path', target);
  const inventory = await takeInventory(paths, {
    machine,
    roots: options.roots,
    signal: options.signal,
    keptPipeBytes,
  });
  const hasManifest = inventory.files.some((file) => file.kind === 'manifest');
  const manifest = hasManifest ? await import('../collect/manifest.js') : undefined;
  const uncollected = (await manifest?.checkManifest(inventory.files, context)) ?? [];
  const analysis = await investigateFiles(inventory, jobId, targets.length === 0, context);
  analysis.report.missing.push(...inventory.problems.map((what) => ({ what })));
  const { missing } = analysis.report;
  missing.push(...uncollected.filter(({ what }) => !missing.some((known) => known.what === what)));
  return analysis;
}

async function investigateFiles(
  inventory: Inventory,
  jobId: string | undefined,
  hasNoTarget: boolean,
  context: Context,
): Promise<Analysis> {
  const { files } = inventory;
  const has = (...kinds: FileKind[]): boolean => files.some((file) => kinds.includes(file.kind));
  if (has('cromwell-metadata')) {
    return (await import('../../platforms/cromwell/gather/investigate.js')).investigateMetadata(files, context);
  }
  const hasNamedCore = files.some((file) => file.kind === 'core' && (file.folder === undefined || !has('log')));
  if (context.options.pid !== undefined || hasNamedCore || has('stack-dump', 'flight-recorder')) {
    return (await import('../../platforms/process/gather/investigate.js')).investigateProcess(files, context);
  }
  const mayJoin = !context.options.offline && files.some(mayBelongToJob);
  if (jobId !== undefined || hasNoTarget || has('slurm-record') || mayJoin || areArrayLogs(files)) {
    return (await import('../../platforms/slurm/gather/investigate.js')).investigateSlurm(jobId, files, context);
  }
  return investigateLogs(inventory, context);
}

/** A file or folder of that name wins over a job id. */
async function findJobId(targets: readonly string[], { machine }: Context): Promise<string | undefined> {
  const ids: string[] = [];
  for (const target of targets.filter(isJobId)) {
    await machine.stat(target).catch(() => ids.push(target));
  }
  if (ids.length > 1) {
    throw new FirstfaultError(
      'usage',
      `Give one job id at a time (got ${ids.join(', ')}), or use \`firstfault sweep\`.`,
    );
  }
  return ids[0];
}
