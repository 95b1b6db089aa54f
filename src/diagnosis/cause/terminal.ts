import { SIGABRT } from '../../model/signals.js';
import { isExit, signalOf } from './exits.js';
import { earliest, type Finding, isEnding, isKnown, precedes } from './finding.js';
import { isHousekeeping } from './recovery.js';

export function isLiveEnding({ event, fate }: Finding): boolean {
  return fate === 'live' && isEnding(event) && !isHousekeeping(event);
}

/** Roles outrank position: a fault that states its reason beats a symptom, wherever each was printed. */
export function chooseTerminal(endings: readonly Finding[], findings: readonly Finding[]): Finding | undefined {
  const direct = endings.filter(({ event }) => event.force !== 'symptom');
  if (direct.length > 0) return earliestAmongLogs(direct, findings);
  const symptoms = endings.filter((each) => !isTeardown(each, findings));
  const first = earliest(symptoms);
  if (first?.event.category !== 'killed') {
    // A status says least of a crash, and a scheduler may print it above the job's own output.
    const isStatus = first?.event.captures.code !== undefined;
    return (
      (isStatus &&
        symptoms.find(
          ({ event }) =>
            event.category === first.event.category && !event.captures.code && event.rank === first.event.rank,
        )) ||
      first
    );
  }
  // A launcher kills the bystanders of a crash, and may list them first.
  return (
    symptoms.find(
      ({ event }) => event.category === 'native-crash' && signalOf(event) !== SIGABRT && event.witness === 'launcher',
    ) ?? first
  );
}

/** Where neither time nor position orders two logs, the better-founded record and the launcher's hint do. */
function earliestAmongLogs(direct: readonly Finding[], findings: readonly Finding[]): Finding | undefined {
  const blamed = findings.flatMap(({ log }) => log?.exits.find((exit) => exit.blamed) ?? [])[0];
  const weight = ({ event }: Finding): number => {
    const isBlamed = blamed !== undefined && (event.rank === blamed.rank || event.localRank === blamed.localRank);
    return Number(isKnown(event) || event.frames.length > 0) * 2 + Number(isBlamed);
  };
  return direct.reduce((best, each) => {
    const isUnordered = !precedes(each, best) && !precedes(best, each);
    return precedes(each, best) || (isUnordered && weight(each) > weight(best)) ? each : best;
  });
}

/** A signal that a launcher sent because something else had already failed. */
function isTeardown(symptom: Finding, findings: readonly Finding[]): boolean {
  const { category, witness } = symptom.event;
  if (category !== 'cancelled' && !(category === 'killed' && witness !== 'application')) return false;
  return findings.some((each) => {
    const { event, fate, log } = each;
    const isFailedExit = event.role === 'follow' && fate === 'live' && isExit(event) && signalOf(event) === undefined;
    // A launcher's summary is in the order of ranks, not of events.
    const isSummary = category === 'killed' && event.rule === undefined;
    return isFailedExit && !isSummary && log !== undefined && log === symptom.log && precedes(each, symptom);
  });
}
