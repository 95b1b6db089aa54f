// From a fault to a launcher's or a shell's report that a process ended.
import { SIGABRT } from '../../model/signals.js';
import { isExit, signalOf } from '../exits.js';
import { isBare, isDeath, isFault, isKnown, precedes, type Sighting, stands } from '../sighting.js';
import { THRESHOLDS } from '../thresholds.js';
import { endOf, lineIn } from '../work.js';
import { areTogether, firm, type Hold, isStatus, isStop, loose, mayPrecede } from './hold.js';

export function reportsExit(cause: Sighting, effect: Sighting): Hold | false {
  const [fault, report] = [cause.event, effect.event];
  if (fault.role !== 'start' || fault.force === 'verdict' || !stands(cause)) return false;
  const isUnexplainedLater = (): boolean =>
    isDeath(fault) &&
    precedes(cause, effect) &&
    !effect.episode.sightings.some(({ event }) => isFault(event) && !isStatus(event));
  if (!areTogether(cause, effect) && !isUnexplainedLater()) return false;
  if (isStatus(report)) return firm(explainsStatus(cause, effect));
  if (report.role !== 'follow' || isTeardown(effect, cause)) return false;
  if (isFault(fault)) {
    const isPlain = isDeath(fault) || fault.lasting || cause.linesToEnd <= THRESHOLDS.nearby;
    return isPlain ? 'firm' : loose(!isBare(fault));
  }
  // Whatever it is, it was the last thing said.
  const isTelling =
    fault.inBaseline === 'new' ||
    (fault.chore === 'set-up' &&
      (cause.log !== effect.log ||
        !cause.log ||
        lineIn(cause.log, report) - endOf(cause.log, fault).line <= THRESHOLDS.adjacent)) ||
    (!fault.chore && (isKnown(fault) || !!fault.handled || fault.category === 'numerical'));
  return loose(isTelling && cause.linesToEnd <= 1 && mayPrecede(cause, effect));
}

/** A status says least, and a launcher often gives it before it quotes the process's own error. */
function explainsStatus(cause: Sighting, effect: Sighting): boolean {
  const [fault, status] = [cause.event, effect.event];
  if (!isFault(fault)) return false;
  if (isStatus(fault)) {
    // A launcher kills the bystanders of a crash, and may list them first.
    if (fault.category === status.category) return !fault.captures.code && !!status.captures.code;
    return status.category === 'killed' && fault.category === 'native-crash' && signalOf(fault) !== SIGABRT;
  }
  if (fault.category === status.category) return true;
  if (status.category === 'killed')
    return fault.category === 'host-oom' || (isDeath(fault) && mayPrecede(cause, effect));
  if (status.category === 'native-crash' && signalOf(status) !== SIGABRT)
    return mayPrecede(cause, effect) && (isDeath(fault) || cause.linesToEnd <= THRESHOLDS.adjacent);
  return isDeath(fault) || isKnown(fault) || (mayPrecede(cause, effect) && cause.linesToEnd <= THRESHOLDS.adjacent);
}

/** A signal that a launcher sent because something else had already failed. Its summary is in the order of ranks. */
export function isTeardown(exit: Sighting, signal: Sighting): boolean {
  const { event } = signal;
  const isSent = isStop(event) ? event.force === 'symptom' : event.category === 'killed' && isStatus(event);
  const hasFailed = exit.event.role === 'follow' && isExit(exit.event) && signalOf(exit.event) === undefined;
  const isSummary = event.category === 'killed' && exit.event.rule === undefined;
  // A script that was stopped has no ordinary status, so it was the script that stopped a helper.
  const isOwnHelper = exit.log === undefined && isStop(event) && event.fromCommand === true;
  return (
    isSent && hasFailed && !isSummary && (isOwnHelper || (exit.episode === signal.episode && precedes(exit, signal)))
  );
}
