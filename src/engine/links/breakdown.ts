// Between the lines of one breakdown: one process in other words, and its peers.
import type { Observation } from '../../model/event.js';
import { SIGABRT } from '../../model/signals.js';
import { signalOf } from '../exits.js';
import {
  distance,
  isBare,
  isDeath,
  isFault,
  isKnown,
  isScriptSlip,
  precedes,
  type Sighting,
  stands,
} from '../sighting.js';
import { THRESHOLDS } from '../thresholds.js';
import { isTeardown } from './exits.js';
import {
  areTogether,
  firm,
  type Hold,
  isDirect,
  isIdleBetween,
  isNear,
  isOneOf,
  isOtherProgram,
  isRuling,
  isStatus,
  isStop,
  isWait,
  loose,
  mayPrecede,
} from './hold.js';

/** A wrapper often announces a failure before it passes on the reason. */
function saysMore(reason: Sighting, notice: Sighting): boolean {
  const [later, first] = [reason.event, notice.event];
  if (isKnown(first) || first.frames.length > 0 || first.lasting || !isDirect(first) || !isDirect(later)) return false;
  if (!precedes(notice, reason) || (later.fromCommand && later.category === 'missing-file')) return false;
  // A shell reads each command only when the one before has ended.
  if (isScriptSlip(later)) return false;
  const isClassified = isKnown(later) || (later.vague === true && first.rule === undefined);
  // Stdout is flushed at exit, so a reason can follow the runtime's bare notice that the program stopped.
  if (
    first.force === 'fatal' &&
    isBare(first) &&
    isClassified &&
    !later.fromCommand &&
    reason.linesToEnd <= THRESHOLDS.adjacent
  )
    return later.category !== 'missing-file' || distance(notice, reason) <= 1;
  return (isClassified || later.frames.length > 0) && distance(notice, reason) <= 1;
}

/** The graver or better known a fault is, the further on a line may still be about it. */
function reaches(cause: Sighting, effect: Sighting): boolean {
  const { event } = cause;
  return isNear(cause, effect) || isDeath(event) || (isKnown(event) && distance(cause, effect) <= THRESHOLDS.nearby);
}

/** A program that has tried its last mirror gives up in its own words. */
function ranOutOfServers(refusal: Observation, { rule, slip }: Observation): boolean {
  return refusal.handled === 'fallback' && isOneOf(refusal, 'network', 'permission') && !rule && !slip;
}

export function sameDeath(cause: Sighting, effect: Sighting): Hold | false {
  const [first, second] = [cause.event, effect.event];
  // A compiler prints pages of notes between its errors.
  const isOneBuild = first.category === 'compilation' && first.rule === second.rule && isIdleBetween(cause, effect);
  const isRepeat =
    cause.episode !== effect.episode && cause.log === effect.log && (first.message === second.message || isOneBuild);
  if (isRepeat) return firm(stands(cause) && isDirect(first) && isDeath(first) && precedes(cause, effect));
  if (cause.episode !== effect.episode || !stands(cause) || second.role !== 'start' || second.force === 'verdict')
    return false;
  if (saysMore(cause, effect)) return 'firm';
  if (!precedes(cause, effect) || saysMore(effect, cause) || first.role !== 'start' || first.chore) return false;
  if (first.handled) return loose(isNear(cause, effect) && (isBare(second) || ranOutOfServers(first, second)));
  if (!isDirect(first)) return firm(isFault(first) && isBare(second));
  if (second.force === 'symptom' && !isStatus(second)) {
    // A symptom that names its kind says more than an unknown error, which is likely the same event in other words.
    if (
      isBare(first) &&
      first.force === 'error' &&
      isOneOf(second, 'node-failure', 'network', 'compilation', 'input-data')
    )
      return false;
    return firm(!isStop(second) && reaches(cause, effect));
  }
  if (isBare(second)) return firm(reaches(cause, effect));
  const isWrapped =
    (second.category === 'application' && !isOtherProgram(first, second)) || second.category === first.category;
  return firm(isNear(cause, effect) && isKnown(first) && isWrapped && first.signature !== second.signature);
}

export function lostPeer(cause: Sighting, effect: Sighting): Hold | false {
  const [first, second] = [cause.event, effect.event];
  if (isTeardown(cause, effect)) return 'firm';
  // A client asks again and again for a server that has died.
  if (isWait(first) && first.signature === second.signature)
    return firm(cause.log === effect.log && precedes(cause, effect));
  if (!isFault(first) || first.force === 'verdict' || isWait(first) || isStop(first) || !stands(cause)) return false;
  const isGone =
    isDeath(first) || (cause.linesToEnd <= THRESHOLDS.nearby && (isKnown(first) || first.frames.length > 1));
  if (!isGone || (first.fromCommand && first.force !== 'symptom')) return false;
  if (isStatus(first) && signalOf(first) === SIGABRT) return false;
  // A launcher may report a death after the others have noticed it.
  const isInOrder =
    mayPrecede(cause, effect) || (isWait(second) && second.category !== 'hang' && isOneOf(first, 'native-crash'));
  const isInReach = areTogether(cause, effect) || (cause.log === effect.log && isIdleBetween(cause, effect));
  const isTornDown = second.force === 'symptom' && isDirect(first) && (cause.log !== effect.log || isStop(second));
  const findsNobody = second.category === 'network' && first.frames.length > 1 && isNear(cause, effect);
  return firm(
    isInOrder && isInReach && second.witness !== 'scheduler' && (isWait(second) || isTornDown || findsNobody),
  );
}

export function lastWords(cause: Sighting, effect: Sighting): Hold | false {
  const [words, ending] = [cause.event, effect.event];
  if (!words.tentative || words.role !== 'start' || words.chore || words.handled || cause.fate !== 'final')
    return false;
  if (!mayPrecede(cause, effect) || !areTogether(cause, effect) || isRuling(ending) || isStop(ending)) return false;
  if (ending.role === 'follow') return loose(cause.linesToEnd <= THRESHOLDS.adjacent);
  const saysLittle = ending.force === 'symptom' || (isBare(ending) && ending.force === 'fatal');
  return loose(saysLittle && cause.linesToEnd <= 1 && words.category !== 'application');
}
