import { eventsOfExits } from '../../engine/exits.js';
import { isDeath } from '../../engine/sighting.js';
import { THRESHOLDS } from '../../engine/thresholds.js';
import { between, endOf, isBeyondBuffer, lineIn, startOf, stepsIn } from '../../engine/work.js';
import { maxBy, sum } from '../../model/collections.js';
import type { LogDigest, Observation, ProgressMark } from '../../model/event.js';
import type { Cause } from '../../model/report.js';
import type { Judged } from './look.js';
import { TIMES } from './times.js';

/** Lines of NaN in a row. A loss scaler may skip a dozen steps at the start, with a gradient that is not finite. */
const LASTING = { loss: 3, other: 20 };
const DOUBTFUL_CADENCES = 3;

/** Follows the engine's cause through time: it is fatal if a process died of it and the work did not go on. */
export class Suspicion {
  /** When the fault that stands now will have stood for long enough. */
  dueAt?: number;
  /** The earliest that it can have been printed, and when it was first seen. */
  private since = 0;
  private seenAt = 0;
  private work = '';
  /** How many deaths the work has gone on after. */
  private survived = 0;

  /** `before` is the time of the look before this one. */
  note({ unit: { logs }, analysis: { report, fault, pace } }: Judged, now: number, before: number): void {
    const { cause } = report;
    const deaths = sum(logs.flatMap((log) => deathsIn(log).map(({ count }) => count)));
    // The log was truncated.
    if (deaths < this.survived) this.survived = 0;
    const isLost = fault !== undefined && staysNonFinite(fault, logs);
    const hasDied = cause !== null && deaths > this.survived && logs.some((log) => endsInDeath(log, cause, fault));
    if (!cause || !(isLost || hasDied)) {
      this.dueAt = undefined;
      return;
    }
    if (this.dueAt === undefined) [this.since, this.seenAt] = [before, now];
    // With a loose link or a bare stop, it may be a helper that died, and slow work needs time to show that it goes on.
    const mayBeHelper = fault !== undefined && (!isDeath(fault) || fault.category === 'cancelled');
    const isDoubtful = cause.confidence === 'possible' && !isLost && mayBeHelper;
    const doubt = isDoubtful ? DOUBTFUL_CADENCES * 1000 * (pace.cadenceSeconds ?? 0) : 0;
    this.dueAt = this.since + Math.max(TIMES.grace, doubt);
    const work = logs.map((log) => ownMarks(log.progress, cause).at(-1)?.citation.text).join('\n');
    if (!isLost && now - this.seenAt > TIMES.flush && work !== this.work) {
      this.survived = deaths;
      this.dueAt = undefined;
    }
    this.work = work;
  }
}

/** Another rank's work does not show that the dead one came back. */
function ownMarks(marks: readonly ProgressMark[], { ranks }: Cause): ProgressMark[] {
  return marks.filter(({ task, rank = task }) => rank === undefined || ranks.length === 0 || ranks.includes(rank));
}

export function deathsIn(log: LogDigest): Observation[] {
  return [...log.events, ...eventsOfExits(log)].filter(isDeath);
}

function endsInDeath(log: LogDigest, cause: Cause, fault: Observation | undefined): boolean {
  const death = maxBy(deathsIn(log), (each) => endOf(log, each).line);
  if (!death) return false;
  const { line, output } = endOf(log, death);
  const isOlder = fault?.citation.file === log.file && startOf(log, fault).output - output > THRESHOLDS.adjacent;
  const isRetried = log.events.some((each) => each.handled === 'retried' && lineIn(log, each) > line);
  // A script may do without a small command that failed.
  const isSlight = death.fromCommand && death.role === 'start' && death.force === 'fatal';
  if (isOlder || isRetried || (isSlight && cause.confidence === 'possible')) return false;
  const later = ownMarks(between(log, log.progress, line), cause);
  return !(stepsIn(later) >= 3 && isBeyondBuffer(log, death, later));
}

function staysNonFinite({ lasting, captures }: Observation, logs: readonly LogDigest[]): boolean {
  if (!lasting) return false;
  const printed = logs.flatMap(({ nonFinite }) => nonFinite ?? []);
  // Read from a metrics file, where the engine has already counted.
  if (printed.length === 0) return /loss/i.test(captures.metrics ?? '');
  return printed.some(({ count, captures: { metrics = '' }, related }) => {
    return count >= (/loss/i.test(metrics) || related.length > 0 ? LASTING.loss : LASTING.other);
  });
}
