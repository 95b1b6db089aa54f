import type { LogDigest, Observation } from '../model/event.js';
import { secondsBetween } from '../model/time.js';
import { THRESHOLDS } from './thresholds.js';
import { lineIn } from './work.js';

/**
 * What became of the process that printed something.
 * - `final`: no work came after it.
 * - `passed`: it died, and the script went on to other work.
 * - `outlived`: it went on working.
 * - `cleared`: the message is harmless, or the work was done again.
 * - `earlier`: it belongs to the attempt before this one.
 */
export type Fate = 'final' | 'passed' | 'outlived' | 'cleared' | 'earlier';

/** The observations of one log that no work lies between. */
export interface Episode {
  sightings: Sighting[];
  /** No later episode of its log died. */
  isLast: boolean;
}

/** An observation in its place. */
export interface Sighting {
  event: Observation;
  /** Absent for a scheduler's record. */
  log?: LogDigest;
  episode: Episode;
  fate: Fate;
  /** Why it is outlived or cleared, as a clause: `the run went on after it`. */
  reason?: string;
  /** Ordinary lines from it to the next death, the script's closing words or the log's end. */
  linesToEnd: number;
  /** Its log had already reported a death for which it holds no reason, so the reason is in another log and came first. */
  isAfterSilentDeath?: boolean;
}

/** It shows that a process or a job ended badly. */
export function isDeath({ role, rule, witness, force, lasting, handled, chore }: Observation): boolean {
  if (handled !== undefined || chore !== undefined || lasting || role === 'noise' || force === 'omen') return false;
  return force !== 'error' || (role === 'follow' && (rule !== undefined || witness === 'scheduler'));
}

/** It says outright that the work went wrong: no warning, hint, handled error or chore. */
export function isFault({ role, force, tentative, chore, handled }: Observation): boolean {
  return role === 'start' && force !== 'omen' && !tentative && chore === undefined && handled === undefined;
}

/** A rule knows the message itself, not just its everyday words. */
export function isKnown({ rule, vague }: Observation): boolean {
  return rule !== undefined && !vague;
}

/** A shell's own word that it cannot parse its script. */
export function isScriptSlip({ fromCommand, slip }: Observation): boolean {
  return fromCommand === true && slip === 'text';
}

/** An error with no rule and no stack to tell its kind. */
export function isBare({ category, frames, rule }: Observation): boolean {
  return category === 'application' && frames.length === 0 && rule === undefined;
}

/** Nothing made it good. */
export function stands({ fate }: Sighting): boolean {
  return fate === 'final' || fate === 'passed';
}

/** Between writers, time decides. Otherwise position does, and a scheduler's record comes last. */
export function precedes(a: Sighting, b: Sighting): boolean {
  const [first, second] = [a.event, b.event];
  const isOneWriter =
    a.log === b.log && (first.rank === undefined || second.rank === undefined || first.rank === second.rank);
  if (!isOneWriter && a.log && b.log && first.time !== undefined && second.time !== undefined) {
    const seconds = secondsBetween(first.time, second.time);
    if (Math.abs(seconds) > (a.log === b.log ? THRESHOLDS.skewSeconds : 0)) return seconds > 0;
  }
  if (a.log && b.log && a.log !== b.log)
    return b.isAfterSilentDeath === true && !a.isAfterSilentDeath && isFault(first);
  if (a.log !== b.log || !a.log) return a.log !== undefined && b.log === undefined;
  const lines = lineIn(a.log, second) - lineIn(a.log, first);
  if (lines !== 0) return lines > 0;
  // The redraws of a progress bar share a line, as do a record's messages.
  return a.episode === b.episode
    ? a.episode.sightings.indexOf(a) < a.episode.sightings.indexOf(b)
    : (first.outputBefore ?? 0) < (second.outputBefore ?? 0);
}

export function earliest(sightings: readonly Sighting[]): Sighting | undefined {
  return sightings.reduce<Sighting | undefined>(
    (best, each) => (!best || precedes(each, best) ? each : best),
    undefined,
  );
}

/** The ordinary lines between two sightings; infinite when they are in different logs. */
export function distance(a: Sighting, b: Sighting): number {
  if (a.log === undefined || a.log !== b.log) return Number.POSITIVE_INFINITY;
  return Math.abs((a.event.outputBefore ?? 0) - (b.event.outputBefore ?? 0));
}
