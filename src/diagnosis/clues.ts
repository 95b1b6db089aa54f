import type { Decision } from '../engine/decide.js';
import { isExit } from '../engine/exits.js';
import { isVictim } from '../engine/ranks.js';
import type { Scene } from '../engine/scene.js';
import { isDeath, isKnown, precedes, type Sighting, stands } from '../engine/sighting.js';
import { groupBy, sum } from '../model/collections.js';
import type { Report, TimelineEntry } from '../model/report.js';
import { comesBefore, summaryOf, twinsOf } from './describe.js';

type Part = TimelineEntry['part'];

/** A report lists this many clues of each part; its timeline has them all. */
const MOST_CLUES = 10;
const MOST_ENTRIES = 500;
const WORD = /[a-z]{3,}/g;
/** How much of the shorter of two messages the other must hold for them to be one. */
const SAME_MESSAGE = { words: 3, share: 0.75 };

/** Sorts every sighting by its part in the story, one entry for each message. */
export function sortClues(
  decision: Decision,
  scene: Scene,
): Pick<Report, 'otherFaults' | 'fallout' | 'ruledOut'> & { timeline: TimelineEntry[] } {
  const fault = decision.fault?.event.role === 'start' ? decision.fault : undefined;
  const own = new Set(fault ? [fault, ...twinsOf(fault, scene.sightings)] : []);
  const effects = new Set(decision.effects.map(({ event }) => event.signature));
  const shown = [...new Set([...scene.sightings, ...own])].filter(
    (sighting) => own.has(sighting) || isWorthShowing(sighting),
  );
  const parts = new Map(
    shown.map((sighting) => [sighting, own.has(sighting) ? 'first-fault' : partOf(sighting, fault, effects)] as const),
  );
  const groups = groupBy(shown, (sighting) => {
    const { event } = sighting;
    const part = parts.get(sighting);
    return `${part} ${isKnown(event) && (part === 'fallout' || event.role !== 'start') ? event.rule : event.signature}`;
  });
  const entries = [...groups.values()].map((same) => ({
    first: same[0] as Sighting,
    entry: entryOf(same, parts.get(same[0] as Sighting) as Part, fault, scene),
  }));
  const cluesOf = (part: Part) =>
    entries
      .filter(({ entry }) => entry.part === part)
      .sort((a, b) => interest(b.first) - interest(a.first))
      .slice(0, MOST_CLUES)
      .map(({ entry: { part: _part, time: _time, unit: _unit, ...clue } }) => clue);
  const timeline = entries
    .filter(({ entry }, index) => index < MOST_ENTRIES || entry.part === 'first-fault')
    .map(({ entry }) => entry);
  return { otherFaults: cluesOf('other-fault'), fallout: cluesOf('fallout'), ruledOut: cluesOf('ruled-out'), timeline };
}

function isWorthShowing({ event }: Sighting): boolean {
  if (event.role === 'noise')
    return (
      (event.handled === 'retried' && event.rule !== undefined) ||
      /\b(?:error(?! message)|fail(?:ed|ure)|fatal)\b/i.test(event.message)
    );
  return !event.tentative;
}

/** `effects` are the signatures of what the fault is linked to. */
function partOf(sighting: Sighting, fault: Sighting | undefined, effects: ReadonlySet<string>): Part {
  const { event, fate } = sighting;
  const isSame = isKnown(event) ? event.rule === fault?.event.rule : event.signature === fault?.event.signature;
  if (fault && isSame && fate !== 'cleared') return 'first-fault';
  if (fault && fate !== 'cleared' && restates(sighting, fault)) return 'first-fault';
  // No earlier failure makes a script unreadable.
  if (fault && stands(sighting) && isDeath(event) && event.slip === 'text') return 'other-fault';
  if (fate !== 'cleared' && effects.has(event.signature)) return 'fallout';
  if (!stands(sighting) || event.chore || event.force === 'omen') return 'ruled-out';
  if (event.role === 'follow')
    return fault && sighting.log === fault.log && sighting.episode !== fault.episode && precedes(sighting, fault)
      ? 'other-fault'
      : 'fallout';
  if (!fault) return 'ruled-out';
  const isAfter = sighting.episode === fault.episode && precedes(fault, sighting);
  // A script runs on to commands that may fail for reasons of their own.
  const isOwnCommand = event.fromCommand && isKnown(event) && event.category !== fault.event.category;
  if (!isDeath(event) && !event.lasting && !(isAfter && isOwnCommand)) return isAfter ? 'fallout' : 'ruled-out';
  if (event.category === 'killed' && fault.event.category === 'host-oom') return 'fallout';
  const isAlike = event.force === 'symptom' || event.category === fault.event.category;
  return isAlike && (isAfter || sighting.log !== fault.log) ? 'fallout' : 'other-fault';
}

/** Programs log an error and then raise it, or write it to two files, each time with another preamble. */
function restates({ event }: Sighting, { event: fault }: Sighting): boolean {
  if (event.role !== 'start' || isKnown(event)) return false;
  const [own, its] = [event, fault].map(({ message }) => new Set(message.toLowerCase().match(WORD))) as [
    Set<string>,
    Set<string>,
  ];
  const shared = [...own].filter((each) => its.has(each)).length;
  return shared >= SAME_MESSAGE.words && shared >= SAME_MESSAGE.share * Math.min(own.size, its.size);
}

/** Fallout is worth a line only if a reader could take it for a fault of its own. */
function isRoutine(sighting: Sighting, fault: Sighting | undefined): boolean {
  const { event } = sighting;
  if (event.role === 'follow') return !isVictim(sighting) || event.frames.length === 0;
  // A scheduler carries out its own ruling as it would a user's cancellation.
  if (event.category === 'cancelled' && fault?.event.force === 'verdict') return true;
  if (isExit(event) || event.rule?.startsWith('exit/')) return true;
  if (fault && comesBefore(sighting, fault)) return true;
  return !isKnown(event) && event.frames.length === 0;
}

/** What a reader would most likely take for the cause comes first. */
function interest({ event, log }: Sighting): number {
  if (event.role === 'noise') return 0;
  if (event.role === 'follow')
    return log === undefined ? 0 : event.frames.length > 0 && event.rank !== undefined ? 4 : 1;
  return 2 + Number(isKnown(event) || event.frames.length > 0);
}

function entryOf(same: Sighting[], part: Part, fault: Sighting | undefined, { rulebook, ranks }: Scene): TimelineEntry {
  const first = same[0] as Sighting;
  const { event, reason } = first;
  const isCleanUp = part === 'fallout' && event.rule === 'exit/killed' && event.witness !== 'application';
  const summary = isCleanUp ? 'What was still running was killed.' : summaryOf(event, rulebook);
  const isOpen = part === 'ruled-out' && !reason && event.role !== 'noise' && !event.chore && event.force !== 'omen';
  const why = reason ?? (event.role === 'noise' || isOpen ? undefined : 'nothing ties it to the ending');
  return {
    summary: part === 'ruled-out' && why ? `${summary.replace(/\.$/, '')}: ${why}.` : summary,
    count: sum(same.map((sighting) => sighting.event.count)),
    ranks: ranks.ofSightings(same),
    evidence: event.citation,
    ...(part === 'fallout' && isRoutine(first, fault) && { routine: true }),
    ...(isOpen && { open: true }),
    part,
    time: event.time ?? null,
    unit: event.unit ?? null,
  };
}
