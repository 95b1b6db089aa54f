import type { LogDigest, Observation } from '../../model/event.js';
import { secondsBetween } from '../../model/time.js';

/**
 * - `live`: nothing healthy came between it and the ending.
 * - `outlived`: the work went on, but never made it good, so the ending may still depend on it.
 * - `cleared`: harmless, retried or redone.
 */
export type Fate = 'live' | 'outlived' | 'cleared';

/** An event, with what became of it. */
export interface Finding {
  event: Observation;
  /** Absent for a scheduler's record. */
  log?: LogDigest;
  fate: Fate;
  /** Why it is not live, as a clause: `the run went on after it`. */
  reason?: string;
}

/** Clocks on different hosts, and stamps cut to whole seconds, may disagree by this much. */
const SKEW_SECONDS = 2;

/** It shows that a process or a job ended badly. */
export function isEnding({ role, rule, witness, force, lasting, handled }: Observation): boolean {
  if (handled !== undefined || lasting || role === 'noise' || force === 'omen') return false;
  return force !== 'error' || (role === 'follow' && (rule !== undefined || witness === 'scheduler'));
}

/** A rule knows the message itself, not just its everyday words. */
export function isKnown({ rule, vague }: Observation): boolean {
  return rule !== undefined && !vague;
}

/** Between writers, time decides. Otherwise position does, and a scheduler's record comes last. */
export function precedes(a: Finding, b: Finding): boolean {
  const [first, second] = [a.event, b.event];
  const isOneWriter =
    a.log === b.log && (first.rank === undefined || second.rank === undefined || first.rank === second.rank);
  if (!isOneWriter && a.log && b.log && first.time !== undefined && second.time !== undefined) {
    const seconds = secondsBetween(first.time, second.time);
    if (Math.abs(seconds) > (a.log === b.log ? SKEW_SECONDS : 0)) return seconds > 0;
  }
  if (a.log !== b.log) return b.log === undefined;
  const gap = (second.citation.line ?? 0) - (first.citation.line ?? 0);
  return gap === 0 && a.log ? a.log.events.indexOf(first) < a.log.events.indexOf(second) : gap > 0;
}

export function earliest(findings: readonly Finding[]): Finding | undefined {
  return findings.reduce<Finding | undefined>((best, each) => (!best || precedes(each, best) ? each : best), undefined);
}

/** The ordinary lines between two findings; infinite when they are in different logs. */
export function distance(a: Finding, b: Finding): number {
  if (a.log === undefined || a.log !== b.log) return Number.POSITIVE_INFINITY;
  return Math.abs((a.event.outputBefore ?? 0) - (b.event.outputBefore ?? 0));
}
