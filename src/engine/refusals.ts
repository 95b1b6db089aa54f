import type { LogDigest, Observation } from '../model/event.js';
import { isOwnCheck } from '../rules/refusals.js';
import { isBare, isFault } from './sighting.js';
import { between, lineIn, stepsIn } from './work.js';

/** A program whose own check stops it before its first step objects to what it was given, whatever its words. */
export function readRefusal(log: LogDigest, event: Observation): Observation {
  if (!isBare(event) || !isFault(event) || !isOwnCheck(event.message)) return event;
  const hasWorked = stepsIn(between(log, log.progress, -1, lineIn(log, event))) >= 2;
  return hasWorked ? event : { ...event, rule: 'wording/config', vague: true, category: 'config' };
}
