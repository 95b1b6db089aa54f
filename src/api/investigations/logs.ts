import path from 'node:path';
import { analyse } from '../../diagnosis/analyse.js';
import type { Analysis } from '../../diagnosis/analysis.js';
import { isOfOneRank } from '../../logs/lines/splitter.js';
import { groupBy, maxBy } from '../../model/collections.js';
import { FirstfaultError } from '../../model/errors.js';
import type { LogDigest } from '../../model/event.js';
import type { EvidenceFile } from '../../model/evidence.js';
import { plural } from '../../model/format.js';
import type { MissingEvidence } from '../../model/report.js';
import type { Inventory } from '../../sources/files/inventory.js';
import { describeUnreadable, describeUnusable } from '../../sources/files/problems.js';
import type { Context } from '../context.js';

/** Past this many logs, each is sampled more thinly. */
const MANY_LOGS = 64;
const FEW_RANKS = 4;
const MOST_READ_AGAIN = 16;

interface Skimmed {
  file: EvidenceFile;
  log: LogDigest;
  /** Among all the logs. */
  place: number;
}

export async function investigateLogs({ files, problems }: Inventory, context: Context): Promise<Analysis> {
  const { logs, missing } = await readLogs(files, context);
  if (logs.length === 0) throw new FirstfaultError('no-evidence', missing[0]?.what ?? problems[0] ?? noLogsIn(files));
  return analyse({ subject: { kind: 'log', label: labelOf(files, logs) }, logs, missing }, context.rulebook);
}

/** Digests the logs among some files. One that cannot be read is missing evidence. */
export async function readLogs(
  files: readonly EvidenceFile[],
  context: Context,
): Promise<{ logs: LogDigest[]; missing: MissingEvidence[] }> {
  const logs: LogDigest[] = [];
  const missing: MissingEvidence[] = [];
  const skimmed: Skimmed[] = [];
  for (const file of files) {
    if (file.kind === 'log') {
      const sampling = files.length <= MANY_LOGS ? 'full' : isOfOneRank(file.name) ? 'skim' : 'brief';
      try {
        const log = await context.digest(file, { sampling, keepAs: placeInFolder(file) });
        if (sampling === 'skim') skimmed.push({ file, log, place: logs.length });
        logs.push(log);
      } catch (error) {
        context.options.signal?.throwIfAborted();
        missing.push({ what: describeUnreadable(file.name, error) });
      }
    } else if (file.folder === undefined && (file.kind === 'empty' || file.kind === 'binary')) {
      missing.push({ what: describeUnusable(file.name, file.kind) });
    }
  }
  for (const { file, log, place } of worthReadingInFull(skimmed)) {
    logs[place] = await context.read(file, 'full').catch(() => log);
    context.options.signal?.throwIfAborted();
  }
  return { logs, missing };
}

/** Ranks that went alike need only one to speak for them, the longest. The rarest come first: a fault starts there. */
function worthReadingInFull(skimmed: readonly Skimmed[]): Skimmed[] {
  const courseOf = ({ log }: Skimmed): string =>
    log.events.map(({ role, signature }) => (role === 'noise' ? '' : signature)).join('') + Boolean(log.success);
  const groups = [...groupBy(skimmed, courseOf).values()].sort((a, b) => a.length - b.length);
  return groups
    .flatMap((group) => (group.length <= FEW_RANKS ? group : (maxBy(group, ({ log }) => log.bytes) ?? [])))
    .slice(0, MOST_READ_AGAIN);
}

/** Keeps the folders that tell a torchrun log's attempt and rank. */
export function placeInFolder({ name, folder }: EvidenceFile): string {
  if (folder !== undefined) return name;
  return /attempt_\d+\/\d+\/[^/]+$/.exec(name)?.[0] ?? path.basename(name);
}

function noLogsIn(files: readonly EvidenceFile[]): string {
  const named = files.find((file) => file.folder === undefined);
  if (named) return describeUnusable(named.name, named.kind);
  return `${files[0]?.folder ?? 'The folder'} holds no log; give the folder with the job's output, or name a file in it.`;
}

function labelOf(files: readonly EvidenceFile[], logs: readonly LogDigest[]): string {
  return logs.length === 1 && logs[0] ? logs[0].file : `The run (${plural(logs.length, 'log')}${inFolder(files)})`;
}

function inFolder([first]: readonly EvidenceFile[]): string {
  return first?.folder === undefined ? '' : ` in ${first.folder}`;
}
