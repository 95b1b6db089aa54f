import { availableParallelism } from 'node:os';
import { startWorker } from '../../io/assets.js';
import { mostThreads } from '../../io/thread-limits.js';
import { scanCues } from '../../logs/digest.js';
import type { CueMap } from '../../logs/scan/cue-map.js';
import { BUFFER_BYTES } from '../../logs/scan/prefilter.js';
import { sum } from '../../model/collections.js';
import type { EvidenceFile } from '../../model/evidence.js';
import type { Context } from '../context.js';
import type { Batch, Work } from './worker.js';

/** Less is scanned before a thread has started. */
const LEAST_BYTES = 64 << 20;

/** A second thread that searches the logs to come. Nothing waits for it: a log that has no map yet is searched as usual. */
export interface Scout {
  maps: ReadonlyMap<string, CueMap>;
  stop(): Promise<unknown>;
}

/** Undefined where it would not pay, or where files are not this process's to open by their paths. */
export async function sendScout(files: readonly EvidenceFile[], context: Context): Promise<Scout | undefined> {
  const { ssh, roots } = context.options;
  if ((ssh ?? roots) !== undefined || Math.min(availableParallelism(), mostThreads()) < 2) return undefined;
  const small = files.filter(
    ({ kind, isPlain, size = BUFFER_BYTES }) => kind === 'log' && isPlain && size < BUFFER_BYTES,
  );
  if (sum(small.map(({ size = 0 }) => size)) < LEAST_BYTES) return undefined;
  const work: Work = { cues: scanCues(context.rulebook), paths: small.map(({ path }) => path) };
  const worker = await startWorker('dist/assets/scan-worker.cjs', work).catch(() => undefined);
  const maps = new Map<string, CueMap>();
  worker
    ?.on('error', () => {})
    .on('message', (batch: Batch) => {
      for (const [path, map] of batch) maps.set(path, map);
    });
  return worker && { maps, stop: () => worker.terminate() };
}
