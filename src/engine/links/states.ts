// From a state that went bad to the crash that it led to.
import type { Category } from '../../model/vocabulary.js';
import { distance, isFault, isKnown, type Sighting, stands } from '../sighting.js';
import { THRESHOLDS } from '../thresholds.js';
import { areTogether, firm, type Hold, isOneOf, isWait, mayPrecede } from './hold.js';

/** For a fault of each kind, the states that lead to it. */
const COMES_OF: Partial<Record<Category, readonly Category[]>> = {
  numerical: ['numerical'],
  application: ['numerical', 'gpu-memory-access'],
  'gpu-memory-access': ['numerical', 'gpu-memory-access', 'gpu-hardware'],
  'native-crash': ['numerical', 'host-oom', 'gpu-oom', 'gpu-hardware', 'gpu-memory-access'],
  killed: ['host-oom'],
  communication: ['communication', 'gpu-hardware'],
  hang: ['communication', 'gpu-hardware'],
  'input-data': ['input-data'],
};

export function badState(cause: Sighting, effect: Sighting): Hold | false {
  const [state, result] = [cause.event, effect.event];
  if (state.role !== 'start' || state.tentative || state.handled || state.chore || state.signature === result.signature)
    return false;
  if (!isFault(result) || !mayPrecede(cause, effect)) return false;
  const comesOfIt = COMES_OF[result.category]?.includes(state.category) === true;
  if (state.force !== 'omen')
    return firm(comesOfIt && (state.lasting || (stands(cause) && areTogether(cause, effect) && !isWait(state))));
  // A shortage that a library can often work around was fatal, if the next thing said is that it cannot go on.
  const isShortage =
    isOneOf(state, 'host-oom', 'gpu-oom', 'disk-full') &&
    result.category === 'application' &&
    distance(cause, effect) <= 1;
  const isBreakdown =
    result.force === 'symptom' &&
    isOneOf(result, 'environment', 'communication') &&
    /\b(?:error|failed)\b/i.test(state.message) &&
    distance(cause, effect) <= 2 * THRESHOLDS.adjacent;
  if (isKnown(state) && (isShortage || isBreakdown)) return 'loose';
  if (
    !comesOfIt ||
    !(isKnown(state) || state.category === 'numerical') ||
    (result.category === 'application' && result.frames.length > 0)
  )
    return false;
  // A simulation takes a few more steps as it blows up.
  const isInReach = cause.episode === effect.episode || distance(cause, effect) <= THRESHOLDS.longOutput / 2;
  return isInReach && (state.category === result.category ? 'firm' : 'loose');
}
