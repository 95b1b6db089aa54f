import { availableParallelism } from 'node:os';
import { startWorker } from '../../io/assets.js';
import { mostThreads } from '../../io/thread-limits.js';
import { scanCues } from '../../logs/digest.js';
import { type CueMap, PAGE_BYTES } from '../../logs/scan/cue-map.js';
import type { Rulebook } from '../../rules/rulebook.js';
import { type Plot, planSurvey, READER } from './survey.js';

/** With more, they would only wait for the reader. */
const MOST_SCOUTS = 3;
/** Bounds the map at 32 MB. The rest of a larger log is searched by its reader. */
const MOST_BYTES = 2 ** 36;

/** In the whole process, since several logs may be read at once. */
let scouting = 0;

/** Threads that search logs ahead of their reader. Nothing waits for them: what they have not reached is searched as usual. */
export interface Scouts {
  maps: ReadonlyMap<Plot['file'], CueMap>;
  stop(): Promise<unknown>;
}

/** The logs must be read in this order. There are no maps where no core is spare. */
export async function sendScouts(plots: readonly Plot[], rulebook: Rulebook): Promise<Scouts | undefined> {
  const count = Math.min(MOST_SCOUTS, availableParallelism() - 1, mostThreads() - 1) - scouting;
  if (count < 1) return undefined;
  const bounded = plots.map(({ file, size }) => ({ file, size: Math.min(size, MOST_BYTES) }));
  const survey = planSurvey(bounded, scanCues(rulebook));
  scouting += count;
  const start = () =>
    startWorker('dist/assets/scan-worker.cjs', survey).then(
      (worker) => worker.on('error', () => {}),
      () => undefined,
    );
  const workers = await Promise.all(Array.from({ length: count }, start));
  const mapOf = (firstPage: number, size: number): CueMap => ({
    pages: survey.pages.subarray(firstPage, firstPage + Math.ceil(size / PAGE_BYTES)),
    reach: (offset) => Atomics.store(survey.cursors, READER, firstPage + Math.floor(offset / PAGE_BYTES)),
  });
  return {
    maps: new Map(survey.plots.map(({ file, size, firstPage }) => [file, mapOf(firstPage, size)])),
    stop() {
      scouting -= count;
      return Promise.all(workers.map((worker) => worker?.terminate()));
    },
  };
}
