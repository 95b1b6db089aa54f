import { endOf, lineIn } from '../../engine/work.js';
import type { Context } from '../../gather/context.js';
import { readOpening } from '../../io/log-parts.js';
import { least, most } from '../../model/collections.js';
import type { LogDigest } from '../../model/event.js';
import type { Citation } from '../../model/report.js';
import { signatureOf } from '../../model/signature.js';
import type { Judged } from './look.js';
import { deathsIn } from './suspicion.js';

const OPENING_BYTES = 32 << 10;
const MOST_LOGS = 4;
/** The launcher that says this sums up at once if it gives up, and by default says nothing if it does not. */
const WORKER_FAILED = 'torchrun/worker-exit';
const ALLOWS_RESTARTS = /max[-_]restarts['"]?[ =:]+[1-9]/;
/** A script prints a date or a ruler at its end too. */
const HAS_WORDS = /[a-z]{4}.*[^a-z][a-z]{4}/i;

/** Whether work that died is being started again. Loading a model may take minutes, and print no step. */
export async function expectsRestart({ unit, analysis }: Judged, { logSources, options }: Context): Promise<boolean> {
  const scripts = Object.values(analysis.setup?.().scripts ?? {});
  const hasGivenUp = unit.logs.some(({ exits }) => exits.length > 0);
  for (const log of unit.logs.filter((each) => deathsIn(each).length > 0).slice(0, MOST_LOGS)) {
    const source = logSources.get(log.file);
    const { lines = [] } = source ? await readOpening(source, { bytes: OPENING_BYTES, signal: options.signal }) : {};
    const mayRestart =
      log.events.some(({ rule }) => rule === WORKER_FAILED) ||
      [...scripts, ...lines.map(({ text }) => text)].some((text) => ALLOWS_RESTARTS.test(text));
    if ((mayRestart && !hasGivenUp) || opensAgain(log, lines)) return true;
  }
  return false;
}

/** After the last death comes a line like one from before the work began. */
function opensAgain(log: LogDigest, opening: readonly Citation[]): boolean {
  const deaths = deathsIn(log);
  const began = least(log.progress.map((mark) => lineIn(log, mark))) ?? 0;
  // Where one rank dies as they all start, the others go on starting.
  if (deaths.every((death) => lineIn(log, death) < began)) return false;
  const died = most(deaths.map((death) => endOf(log, death).line)) ?? 0;
  const startUp = opening.filter(({ line, text }) => (line ?? 0) < began && HAS_WORDS.test(text));
  const signatures = new Set(startUp.map(({ text }) => signatureOf(text)));
  return log.tail.some(({ line, text }) => (line ?? 0) > died && signatures.has(signatureOf(text)));
}
