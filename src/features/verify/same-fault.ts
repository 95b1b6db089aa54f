import { groupKey } from '../../diagnosis/groups.js';
import type { Cause } from '../../model/report.js';
import type { Category } from '../../model/vocabulary.js';

/** These are met at whatever line comes next, so the frame does not tell one from another. */
const WANDERING: readonly Category[] = [
  'host-oom',
  'gpu-oom',
  'gpu-memory-access',
  'gpu-hardware',
  'disk-full',
  'killed',
  'communication',
  'numerical',
];

/** A message may quote other data each time, and one message may come from two places, so both message and place count. */
export function isSameFault(old: Cause, cause: Cause): boolean {
  if (old.category !== cause.category) return false;
  const lines = [old, cause].map(({ owner }) => owner?.raisedIn ?? owner?.frame);
  const [oldPlace, place] = lines.map((line) => line?.replace(/:\d+ /, ' '));
  const isSameMessage = groupKey(old) === groupKey(cause);
  if (WANDERING.includes(old.category)) return isSameMessage || old.category === 'numerical' || isSameRule(old, cause);
  if (old.category === 'hang') return isSameMessage || !old.stage || !cause.stage || old.stage === cause.stage;
  if (!oldPlace || !place) return isSameMessage;
  const isSameLine = lines[0] === lines[1] && kindOf(old) === kindOf(cause);
  return (isSameMessage && oldPlace === place) || (isSameLine && old.category !== 'environment');
}

function isSameRule(old: Cause, cause: Cause): boolean {
  return old.rule !== null && old.rule === cause.rule;
}

/** The exception's name, where the message begins with one. */
function kindOf({ signature }: Cause): string {
  return signature.split(':', 1)[0] ?? '';
}
