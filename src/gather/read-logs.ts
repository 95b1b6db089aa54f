import path from 'node:path';
import { finishOf } from '../engine/work.js';
import { describeUnreadable, describeUnusable } from '../io/files/problems.js';
import type { Sampling } from '../logs/digest.js';
import { isOfOneRank } from '../logs/lines/splitter.js';
import { groupBy, maxBy } from '../model/collections.js';
import type { LogDigest } from '../model/event.js';
import type { EvidenceFile, FileKind } from '../model/evidence.js';
import type { MissingEvidence } from '../model/report.js';
import { DAY, FARTHEST_ZONE, isDated } from '../model/time.js';
import type { Unit } from '../model/unit.js';
import type { Context } from './context.js';
import { scoutSmallLogs } from './scan-ahead/scouting.js';
import type { Scouts } from './scan-ahead/scouts.js';

/** Past this many logs, each is sampled more thinly. */
const MANY_LOGS = 64;
const METRICS_NAME = /tfevents|trainer_state\.json|\.(?:jsonl|ndjson|[ct]sv)(?:\.(?:gz|xz|zst|bz2))?$/i;
const METRICS_KINDS: readonly FileKind[] = ['data', 'binary', 'log'];
const FEW_RANKS = 4;
const MOST_READ_AGAIN = 16;

type ReadLogs = Pick<Unit, 'logs' | 'metrics'> & { missing: MissingEvidence[] };

interface Read {
  file: EvidenceFile;
  log: LogDigest;
  sampling: Sampling;
}

export const mayBeMetrics = ({ name, kind }: EvidenceFile): boolean =>
  METRICS_KINDS.includes(kind) && METRICS_NAME.test(name);

/** Digests the logs among some files, and a training run's metrics. One that cannot be read is missing evidence. */
export async function readLogs(files: readonly EvidenceFile[], context: Context): Promise<ReadLogs> {
  const candidates = files.filter(mayBeMetrics);
  if (candidates.length === 0) return digestEach(files, context);
  const { findMetrics, readMetrics } = await import('./read-metrics.js');
  const found = await findMetrics(candidates);
  const taken = new Set(found.map(({ file }) => file));
  const { logs, missing } = await digestEach(
    files.filter((file) => !taken.has(file)),
    context,
  );
  const read = await readMetrics(found, logs, context);
  return { logs, metrics: read.metrics, missing: [...missing, ...read.missing] };
}

async function digestEach(files: readonly EvidenceFile[], context: Context): Promise<ReadLogs> {
  const scouts = await scoutSmallLogs(files, context);
  const { reads, missing } = await readEach(files, context, scouts).finally(() => scouts?.stop());
  const skimmed = reads.filter(({ sampling }) => sampling === 'skim');
  for (const read of worthReadingInFull(skimmed)) {
    read.log = await context.read(read.file).catch(() => read.log);
    context.options.signal?.throwIfAborted();
  }
  return { logs: reads.map((read) => ({ ...read.log, quietSeconds: quietSecondsOf(read, context) })), missing };
}

/** A stamp has no zone, so the file's own time settles the hour, unless it is a later copy's. */
function quietSecondsOf({ file: { modified }, log: { lastTime } }: Read, { collectedAt }: Context): number | undefined {
  if (!isDated(lastTime)) return undefined;
  const now = collectedAt?.getTime() ?? Date.now();
  if (now - lastTime > DAY) return (now - lastTime) / 1000;
  const isOriginal = !collectedAt && modified !== undefined && Math.abs(modified - lastTime) <= FARTHEST_ZONE;
  return isOriginal ? Math.max(0, now - modified) / 1000 : undefined;
}

async function readEach(
  files: readonly EvidenceFile[],
  context: Context,
  scouts: Scouts | undefined,
): Promise<{ reads: Read[]; missing: MissingEvidence[] }> {
  const reads: Read[] = [];
  const missing: MissingEvidence[] = [];
  for (const file of files) {
    context.options.signal?.throwIfAborted();
    if (file.kind === 'log') {
      const sampling = files.length <= MANY_LOGS ? 'full' : isOfOneRank(file.name) ? 'skim' : 'brief';
      const cueMap = scouts?.maps.get(file.path);
      try {
        const log = await context.digest(file, { sampling, cueMap, keepAs: placeInFolder(file) });
        reads.push({ file, log, sampling });
      } catch (error) {
        context.options.signal?.throwIfAborted();
        missing.push({ what: describeUnreadable(file.name, error), unread: true });
      }
    } else if (file.folder === undefined && (file.kind === 'empty' || file.kind === 'binary')) {
      missing.push({ what: describeUnusable(file.name, file.kind) });
    }
  }
  return { reads, missing };
}

/** Ranks that went alike need only one to speak for them, the longest. The rarest come first: a fault starts there. */
function worthReadingInFull(skimmed: readonly Read[]): Read[] {
  const courseOf = ({ log }: Read): string =>
    log.events.map(({ role, signature }) => (role === 'noise' ? '' : signature)).join('') +
    Boolean(finishOf(log)) +
    log.nonFinite?.captures.step;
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
