import { explains, explainsItself, isLastWord } from './explains.js';
import { distance, earliest, type Finding, isEnding, isKnown, precedes } from './finding.js';

export interface FirstFault {
  fault: Finding;
  /** The faults that it led to, nearest first. */
  effects: Finding[];
  /** Nothing shows that the job's ending came of it. */
  isIndirect: boolean;
}

/** Walks back to the earliest fault that explains the anchor, then to the line beside it that says most. */
export function deepen(anchor: Finding, starts: readonly Finding[], after: Finding[]): FirstFault {
  const effects = [...after];
  let fault = anchor;
  for (;;) {
    const later = fault;
    const causes = possibleForerunners(later, starts).filter(
      (each) => !effects.includes(each) && explains(each, later),
    );
    const cause = earliest(causes);
    if (!cause) break;
    effects.unshift(fault);
    fault = cause;
  }
  const better = clearerThan(fault, starts) ?? flushedAfter(fault, starts) ?? inOwnWords(fault, starts);
  const isIndirect =
    (fault.event.force === 'omen' || fault.event.tentative === true) &&
    effects[0]?.event.category !== fault.event.category;
  if (better)
    return { fault: better, effects: [fault, ...effects.filter((each) => each !== better)], isIndirect: false };
  return { fault, effects, isIndirect };
}

/**
 * Stdout and stderr cannot be ordered without timestamps, so either may hold the earlier event. But what the fault's
 * own log shows only after it came after it in another rank's too.
 */
function possibleForerunners(fault: Finding, starts: readonly Finding[]): Finding[] {
  const own = starts.filter(({ log }) => log === fault.log);
  const sequels = new Set(own.map(({ event }) => event.signature));
  for (const each of own) if (!precedes(fault, each)) sequels.delete(each.event.signature);
  const isUnordered = (each: Finding): boolean =>
    each.log !== fault.log && each.log !== undefined && !precedes(fault, each) && !sequels.has(each.event.signature);
  return starts.filter((each) => each !== fault && (precedes(each, fault) || isUnordered(each)));
}

/** A wrapper often announces a failure before it passes on the reason. */
function clearerThan(fault: Finding, starts: readonly Finding[]): Finding | undefined {
  if (isKnown(fault.event) || fault.event.frames.length > 0 || fault.event.lasting || fault.event.force === 'omen')
    return undefined;
  return starts.find((each) => {
    const { event } = each;
    const isDirect = (event.force === 'error' || event.force === 'fatal') && !event.handled && each.fate === fault.fate;
    const isClassified = isKnown(event) || (event.vague === true && fault.event.rule === undefined);
    const saysMore = isClassified ? !(event.fromCommand && event.category === 'missing-file') : event.frames.length > 0;
    return isDirect && saysMore && distance(fault, each) <= 1 && precedes(fault, each) && !endsBetween(fault, each);
  });
}

/** A program's stdout is flushed as it exits, so its reason can follow the runtime's bare notice that it stopped. */
function flushedAfter(fault: Finding, starts: readonly Finding[]): Finding | undefined {
  if (fault.event.category !== 'application' || fault.event.frames.length > 0 || fault.event.force !== 'fatal')
    return undefined;
  return starts.findLast((each) => {
    const { event, log, fate } = each;
    return (
      log === fault.log &&
      fate === 'live' &&
      isLastWord(each) &&
      event.category !== 'application' &&
      event.force !== 'symptom' &&
      event.category !== 'missing-file' &&
      !event.fromCommand &&
      precedes(fault, each)
    );
  });
}

/** Whether the first one's process was over before the second was printed. */
function endsBetween({ event: first, log }: Finding, { event: second }: Finding): boolean {
  const isBetween = (line: number | null): boolean =>
    (line ?? 0) > (first.citation.line ?? 0) && (line ?? 0) < (second.citation.line ?? 0);
  return (
    first.force === 'fatal' &&
    log?.events.some((event) => event.role === 'follow' && isEnding(event) && isBetween(event.citation.line)) === true
  );
}

/** An exit status says least. A launcher or a scheduler often gives it before it quotes the process's own error. */
function inOwnWords(fault: Finding, starts: readonly Finding[]): Finding | undefined {
  const { force, witness, category, captures } = fault.event;
  if (force !== 'symptom' || witness === 'application' || (captures.code ?? captures.signal) === undefined)
    return undefined;
  const errors = starts.filter(
    ({ event, fate }) =>
      fate === 'live' && event.witness === 'application' && event.force === 'error' && !event.tentative,
  );
  const isReason = ({ event }: Finding): boolean =>
    category === 'killed' ? event.category === 'host-oom' : explainsItself(event);
  return (
    errors.find(({ event }) => event.category === category) ??
    errors.find((each) => isReason(each) && precedes(fault, each))
  );
}
