// From a step that failed to a later one that needed it.

import type { Observation } from '../../model/event.js';
import type { Category } from '../../model/vocabulary.js';
import { isOfChangingFolder } from '../../rules/chores.js';
import { distance, isDeath, isFault, isKnown, type Sighting, stands } from '../sighting.js';
import { THRESHOLDS } from '../thresholds.js';
import { endOf, lineIn, stepsIn } from '../work.js';
import {
  firm,
  type Hold,
  isDirect,
  isIdleBetween,
  isNear,
  isOneOf,
  isOtherProgram,
  isStatus,
  isStop,
  isWait,
  loose,
  mayPrecede,
} from './hold.js';

function sharePath(a: Observation, b: Observation): boolean {
  const names = ({ captures: { path } }: Observation, { message }: Observation): boolean => {
    const name = path?.split('/').findLast((part) => part !== '');
    return name !== undefined && name.length >= 4 && message.includes(name);
  };
  return names(a, b) || names(b, a);
}

const LEAVES_NO_OUTPUT: Category[] = [
  'missing-file',
  'disk-full',
  'permission',
  'network',
  'environment',
  'host-oom',
  'killed',
  'native-crash',
  'time-limit',
  'compilation',
  'input-data',
];

function isDeathBetween(event: Observation, cause: Sighting, effect: Sighting): boolean {
  const { log } = cause;
  if (!log || !isDirect(event) || !isDeath(event) || event.fromCommand) return false;
  return lineIn(log, event) > endOf(log, cause.event).line && lineIn(log, event) < lineIn(log, effect.event);
}

/** A step that failed, that a later and different one may have needed. */
function mayStarve({ role, chore, handled, tentative, signature }: Observation, later: Observation): boolean {
  return role === 'start' && chore !== 'aside' && !handled && !tentative && signature !== later.signature;
}

export function missingOutput(cause: Sighting, effect: Sighting): Hold | false {
  const [first, second] = [cause.event, effect.event];
  if (!mayStarve(first, second)) return false;
  if (!isFault(second) || !isOneOf(second, 'missing-file', 'input-data', 'application') || !mayPrecede(cause, effect))
    return false;
  if (sharePath(first, second) && (first.force !== 'omen' || isKnown(first)))
    return first.force === 'omen' ? 'loose' : 'firm';
  if (first.chore && isOfChangingFolder(first.message))
    return firm(
      second.category === 'missing-file' && !second.captures.path?.startsWith('/') && isIdleBetween(cause, effect),
    );
  if (!isFault(first) || first.lasting || (isWait(first) && first.category !== 'network') || isStop(first))
    return false;
  // A program that was killed had not been writing the next one's source.
  if (isOneOf(first, 'killed', 'host-oom') && /\.(?:R|py|sh|pl)$/.test(second.captures.path ?? '')) return false;
  if (second.category !== 'missing-file' && !LEAVES_NO_OUTPUT.includes(first.category)) return false;
  if (first.rank !== undefined && second.rank !== undefined && first.rank !== second.rank) return false;
  // Two logs that end alike are two ranks', not two steps'.
  if (cause.log !== effect.log && effect.episode.sightings.some(({ event }) => event.signature === first.signature))
    return false;
  if (isDeath(first) || (first.fromCommand && isKnown(first))) {
    // With no file in common, only the command just before can be what it needed.
    const isNext = cause.log !== effect.log || !cause.log?.events.some((event) => isDeathBetween(event, cause, effect));
    return firm(
      isNext &&
        (second.category !== 'application' ||
          (isIdleBetween(cause, effect) && second.slip !== 'text' && !isOtherProgram(first, second))),
    );
  }
  const isJustBefore =
    stands(cause) && distance(cause, effect) <= (isKnown(first) ? THRESHOLDS.nearby : THRESHOLDS.adjacent);
  return firm(isJustBefore && (isKnown(first) || (second.category === 'missing-file' && second.fromCommand)));
}

const isAboutGpu = ({ message }: Observation): boolean => /cuda|gpu|nccl|hip\b/i.test(message);

export function missingSetup(cause: Sighting, effect: Sighting): Hold | false {
  const [first, second] = [cause.event, effect.event];
  if (!mayStarve(first, second)) return false;
  // The script that would have defined `conda` or `module` was not there to be read.
  if (first.chore === 'set-up' && second.chore === 'set-up' && first.captures.path?.endsWith('.sh'))
    return firm(second.category === 'environment' && mayPrecede(cause, effect) && isNear(cause, effect));
  if (!isFault(second) || !isOneOf(first, 'environment', 'compilation') || !mayPrecede(cause, effect)) return false;
  if (first.chore) return firm(second.category === 'environment' && (second.force !== 'symptom' || isStatus(second)));
  // Libraries only warn that the GPU cannot be used. The program then fails in its own words, wherever it needs one.
  if (first.force === 'omen')
    return loose(
      isKnown(first) &&
        isAboutGpu(first) &&
        isAboutGpu(second) &&
        isOneOf(second, 'environment', 'application', 'config'),
    );
  // A build that failed leaves a program unmade, but takes no library away.
  if (first.category === 'compilation' && second.rule?.startsWith('loader/')) return false;
  return firm(
    isOneOf(second, 'environment', 'compilation') && (isKnown(first) || isDeath(first) || isNear(cause, effect)),
  );
}

export function brokeRestart({ event: first }: Sighting, effect: Sighting): Hold | false {
  const second = effect.event;
  if (!isFault(second) || first.signature === second.signature) return false;
  const hasWorked = effect.log !== undefined && stepsIn(effect.log.progress) >= 2;
  return firm(
    sharePath(first, second) || (!hasWorked && isOneOf(second, 'communication', 'hang', 'input-data', 'missing-file')),
  );
}
