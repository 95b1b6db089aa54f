import type { Observation } from '../../model/event.js';
import type { Category } from '../../model/vocabulary.js';
import { distance, type Finding, isEnding, isKnown } from './finding.js';
import { isHousekeeping } from './recovery.js';

/** Ordinary lines that may lie between two messages of one failure. */
export const ADJACENT = 3;

const LOST_OUTPUT: Category[] = [
  'missing-file',
  'disk-full',
  'permission',
  'network',
  'environment',
  'host-oom',
  'killed',
  'native-crash',
  'time-limit',
];
/** Symptoms that say more than an unknown error beside them, which is likely the same event in other words. */
const NAMES_ITS_KIND: Category[] = ['node-failure', 'network', 'compilation', 'input-data'];
/** Harmless if the job runs without it, and the fault if software is then missing. */
const SETS_UP = /: (?:module|conda): /;
const EXHAUSTION: Category[] = ['host-oom', 'gpu-oom', 'disk-full'];
const BAD_STATE: Category[] = ['numerical', 'host-oom', 'gpu-oom', 'gpu-hardware', 'gpu-memory-access'];

/**
 * For a fault of each kind, the earlier faults that it may depend on although the work went on between them.
 * A kind that is absent explains itself: running out of memory needs no earlier error.
 */
const DEPENDS_ON: Partial<Record<Category, readonly Category[]>> = {
  environment: ['environment', 'compilation'],
  compilation: ['environment', 'compilation'],
  'missing-file': [
    ...LOST_OUTPUT,
    'application',
    'config',
    'input-data',
    'compilation',
    'numerical',
    'gpu-oom',
    'resource-limit',
  ],
  'input-data': [...LOST_OUTPUT, 'input-data'],
  application: [...LOST_OUTPUT, 'numerical', 'gpu-memory-access', 'compilation'],
  numerical: ['numerical'],
  'gpu-memory-access': ['numerical', 'gpu-memory-access', 'gpu-hardware'],
  'native-crash': BAD_STATE,
  killed: ['host-oom'],
  communication: ['communication', 'gpu-hardware'],
  hang: ['communication', 'gpu-hardware'],
};

/** Its log printed next to nothing after it. */
export function isLastWord({ event, log }: Finding): boolean {
  return (log?.output ?? 0) - (event.outputBefore ?? 0) <= ADJACENT;
}

export function explainsItself(event: Observation): boolean {
  return isKnown(event) && DEPENDS_ON[event.category] === undefined;
}

/** Whether `later` is what one would expect after `earlier`, and so is not the first fault. */
export function explains(earlier: Finding, later: Finding): boolean {
  const [cause, effect] = [earlier.event, later.event];
  if (earlier.fate === 'cleared' || cause.role !== 'start') return false;
  if (isHousekeeping(cause)) return effect.category === 'environment' && SETS_UP.test(cause.message);
  if (earlier.fate === 'outlived' && cause.signature === effect.signature) return false;
  const gap = earlier.fate === 'live' ? distance(earlier, later) : Number.POSITIVE_INFINITY;
  const isNear = gap <= ADJACENT;
  const isJustBefore = gap <= 4 * ADJACENT;
  if (cause.tentative) return gap <= 1 && effect.force === 'symptom' && cause.category !== 'application';
  const mayDepend = DEPENDS_ON[effect.category]?.includes(cause.category) === true;
  if (cause.force === 'omen')
    return isMissingGpu(cause, effect) || isLastStraw(earlier, later) || (mayDepend && isOmenOf(earlier, later));
  if (cause.force === 'symptom') return symptomExplains(earlier, later, mayDepend);
  if (cause.handled) return isNear && isBare(effect);
  if (
    isBare(cause) &&
    cause.force === 'error' &&
    effect.force === 'symptom' &&
    NAMES_ITS_KIND.includes(effect.category)
  )
    return false;
  if (mayDepend && sharePath(cause, effect)) return true;
  if (earlier.fate === 'live' && (effect.force === 'symptom' || isBare(effect))) {
    if (isNear || isEnding(cause) || (isKnown(cause) && isJustBefore)) return true;
  }
  if (isNear && isKnown(cause) && (effect.category === 'application' || mayDepend)) return true;
  // A client finds nobody listening once its server has died.
  if (isNear && effect.category === 'network' && cause.frames.length > 1) return true;
  if (isNear && mayDepend && effect.category === 'missing-file' && effect.fromCommand) return true;
  if (isJustBefore && isKnown(cause) && effect.category === 'missing-file' && LOST_OUTPUT.includes(cause.category))
    return true;
  // From afar, only a failure that was never made good counts: a dead command, a failed set-up, a lasting NaN.
  const isSetUp = cause.category === 'environment' && effect.category === 'environment' && isKnown(cause);
  return (
    mayDepend &&
    (isEnding(cause) || cause.lasting === true || isSetUp || (cause.fromCommand === true && isKnown(cause)))
  );
}

/** An error with no rule and no stack to tell its kind. */
function isBare({ category, frames, rule }: Observation): boolean {
  return category === 'application' && frames.length === 0 && rule === undefined;
}

/** Libraries only warn that the GPU cannot be used. The program then fails in its own words, wherever it needs one. */
function isMissingGpu(cause: Observation, effect: Observation): boolean {
  const isAboutGpu = ({ message }: Observation): boolean => /cuda|gpu|nccl|hip\b/i.test(message);
  const mayFollow = ['environment', 'application', 'config'].includes(effect.category) && effect.force !== 'omen';
  return cause.category === 'environment' && isKnown(cause) && mayFollow && isAboutGpu(cause) && isAboutGpu(effect);
}

/** A failure that a library can often work around was fatal, if the next thing said is that it cannot go on. */
function isLastStraw(earlier: Finding, later: Finding): boolean {
  const [cause, effect] = [earlier.event, later.event];
  if (effect.category === 'application')
    return EXHAUSTION.includes(cause.category) && isKnown(cause) && distance(earlier, later) <= 1;
  const isBreakdown =
    effect.force === 'symptom' && (effect.category === 'environment' || effect.category === 'communication');
  return (
    isBreakdown &&
    isKnown(cause) &&
    /\b(?:error|failed)\b/i.test(cause.message) &&
    distance(earlier, later) <= 2 * ADJACENT
  );
}

function isOmenOf(earlier: Finding, later: Finding): boolean {
  const [cause, effect] = [earlier.event, later.event];
  if (!isKnown(cause) && cause.category !== 'numerical') return false;
  if (effect.category === 'application' && effect.frames.length > 0) return sharePath(cause, effect);
  if (effect.category === 'missing-file' || effect.category === 'environment') return sharePath(cause, effect);
  // A simulation takes a few more steps as it blows up.
  return (earlier.fate === 'live' && earlier.log === later.log) || distance(earlier, later) <= 10 * ADJACENT;
}

/** A death or a signal explains what follows from it. A wait explains only more waiting. */
function symptomExplains(earlier: Finding, later: Finding, mayDepend: boolean): boolean {
  const [cause, effect] = [earlier.event, later.event];
  if (earlier.log !== later.log) return false;
  if (cause.category === 'cancelled') return earlier.fate === 'live';
  if (effect.force === 'symptom') return false;
  return (
    isBare(effect) ||
    (mayDepend && cause.category !== 'communication' && (cause.rank === undefined || cause.rank !== effect.rank))
  );
}

function sharePath(a: Observation, b: Observation): boolean {
  return namesFileOf(a, b) || namesFileOf(b, a);
}

function namesFileOf({ captures: { path } }: Observation, { message }: Observation): boolean {
  const name = path?.split('/').findLast((part) => part !== '');
  return name !== undefined && name.length >= 4 && message.includes(name);
}
