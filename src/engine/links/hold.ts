// What the links share.
import type { Observation } from '../../model/event.js';
import type { Category } from '../../model/vocabulary.js';
import { isExit } from '../exits.js';
import { distance, isFault, precedes, type Sighting, stands } from '../sighting.js';
import { THRESHOLDS } from '../thresholds.js';
import { between, endOf, lineIn, stepsIn } from '../work.js';

/** A loose link is plausible, but the same lines also meet by chance. */
export type Hold = 'firm' | 'loose';

export const firm = (holds: boolean | undefined): Hold | false => holds === true && 'firm';
export const loose = (holds: boolean | undefined): Hold | false => holds === true && 'loose';
export const isOneOf = ({ category }: Observation, ...kinds: Category[]): boolean => kinds.includes(category);

/** A fault that states its own reason. */
export const isDirect = (event: Observation): boolean =>
  isFault(event) && (event.force === 'fatal' || event.force === 'error');
export const isStatus = (event: Observation): boolean =>
  event.force === 'symptom' && event.witness !== 'application' && isExit(event);
export const isStop = (event: Observation): boolean => event.role === 'start' && event.category === 'cancelled';
export const isWait = (event: Observation): boolean =>
  event.force === 'symptom' && isOneOf(event, 'hang', 'communication', 'network');
/** A stack that follows a command's one-line error is the next program's. */
export const isOtherProgram = (first: Observation, second: Observation): boolean =>
  first.fromCommand === true && second.frames.length > 0;
export const isNear = (a: Sighting, b: Sighting): boolean => distance(a, b) <= THRESHOLDS.adjacent;

/** Two logs cannot be put in order without timestamps, so either may hold the earlier event. */
export const mayPrecede = (a: Sighting, b: Sighting): boolean => (a.log === b.log ? precedes(a, b) : !precedes(b, a));

/** They belong to one breakdown: one episode, or the last of two logs. */
export function areTogether(a: Sighting, b: Sighting): boolean {
  if (a.log === b.log) return a.episode === b.episode && stands(a);
  return stands(a) && a.episode.isLast && b.episode.isLast && (b.log === undefined || a.fate === 'final');
}

/** No counter advanced from one to the other. */
export function isIdleBetween(a: Sighting, b: Sighting): boolean {
  if (!a.log || a.log !== b.log) return a.fate === 'final';
  return stepsIn(between(a.log, a.log.progress, endOf(a.log, a.event).line, lineIn(a.log, b.event))) < 2;
}

export const isRuling = (event: Observation): boolean =>
  event.force === 'verdict' || (isStop(event) && event.witness === 'scheduler');
