// To and from a stop that came from outside.
import { isDeath, isFault, isKnown, precedes, type Sighting, stands } from '../sighting.js';
import { THRESHOLDS } from '../thresholds.js';
import { firm, type Hold, isOneOf, isRuling, isStop } from './hold.js';

/** The signal can reach a process, and it can print its error, before the scheduler's own line does. */
function isTriggered({ event }: Sighting, { event: ruling }: Sighting): boolean {
  if (isStop(event) || (event.category === 'killed' && event.witness !== 'application')) return true;
  if (/\bSIG(?:TERM|USR|INT)|\bsignal\b|SystemExit/.test(event.message) && event.category !== 'native-crash')
    return true;
  const seconds = Math.abs((ruling.time ?? Number.NaN) - (event.time ?? Number.NaN)) / 1000;
  return event.force === 'symptom' && event.rule !== undefined && seconds <= THRESHOLDS.skewSeconds * 2;
}

export function stoppedBy(cause: Sighting, effect: Sighting): Hold | false {
  const [stop, result] = [cause.event, effect.event];
  if (!(isRuling(stop) || isStop(stop)) || !stands(cause) || result.lasting) return false;
  if (isRuling(result)) return firm(isStop(result) && !isStop(stop));
  if (!isRuling(stop)) return firm(cause.episode === effect.episode && precedes(cause, effect) && !isStop(result));
  if (effect.fate !== 'final' && cause.episode !== effect.episode) return false;
  const endsAWait = isOneOf(stop, 'time-limit', 'cancelled');
  return firm(
    precedes(cause, effect) ||
      result.role === 'follow' ||
      (endsAWait ? isTriggered(effect, cause) : result.force === 'symptom'),
  );
}

export function leftWaiting(cause: Sighting, effect: Sighting): Hold | false {
  const [death, ruling] = [cause.event, effect.event];
  if (!isRuling(ruling) || isRuling(death) || !isFault(death) || cause.fate !== 'final' || precedes(effect, cause))
    return false;
  if (ruling.category === 'node-failure') return firm(death.category === 'gpu-hardware');
  if (!isOneOf(ruling, 'time-limit', 'cancelled') || !cause.log || isTriggered(cause, effect) || death.lasting)
    return false;
  if (cause.episode.sightings.some((each) => (isStop(each.event) || isRuling(each.event)) && precedes(each, cause)))
    return false;
  // A shell goes on to its next command, and waits for nothing.
  if (death.fromCommand && death.force !== 'symptom') return false;
  if (isDeath(death)) return 'firm';
  // A separate stderr holds start-up noise last, however long the work went on in stdout.
  const interruptsWork = isKnown(death) && cause.log.progress.length > 0;
  return firm(cause.linesToEnd <= THRESHOLDS.adjacent && (death.frames.length > 0 || interruptsWork));
}
