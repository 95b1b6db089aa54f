import type { LogDigest, Observation } from '../../model/event.js';
import type { Unit } from '../../model/unit.js';
import type { Rulebook } from '../../rules/rulebook.js';
import { eventsOfExits, readExit } from './exits.js';
import type { Finding } from './finding.js';
import { judge } from './recovery.js';

/** With more logs than this, they are ranks' own, and each speaks for itself. */
const FEW_LOGS = 8;

const attemptOf = ({ file }: LogDigest): number => Number(/(?:^|\/)attempt_(\d+)\//.exec(file)?.[1] ?? Number.NaN);

/** Of several attempts, the last decides. */
export function currentLogs(logs: readonly LogDigest[]): LogDigest[] {
  const last = logs.reduce((most, log) => Math.max(most, attemptOf(log) || 0), 0);
  return logs.filter((log) => !(attemptOf(log) < last));
}

/** Every event of a unit, with its fate. */
export function findingsOf({ logs, verdict }: Unit, rulebook: Rulebook, states: readonly Observation[]): Finding[] {
  const current = new Set(currentLogs(logs));
  const inLogs = logs.flatMap((log) => {
    const own = [...log.events];
    for (const state of states.filter(({ citation }) => citation.file === log.file)) {
      const later = own.findIndex(({ citation }) => (citation.line ?? 0) >= (state.citation.line ?? 0));
      own.splice(later < 0 ? own.length : later, 0, state);
    }
    const events = [...own, ...eventsOfExits(log)].map((event) => readExit(event, rulebook));
    if (current.has(log)) return judge(events, log, logs.length <= FEW_LOGS ? logs : []);
    return events.map((event): Finding => ({ event, log, fate: 'cleared', reason: 'it ended an earlier attempt' }));
  });
  const inRecords = (verdict?.events ?? []).map((event): Finding => {
    const isHarmless = event.role === 'noise' || event.handled !== undefined;
    return { event: readExit(event, rulebook), fate: isHarmless ? 'cleared' : 'live' };
  });
  const inMetrics = states.filter(({ citation }) => logs.every(({ file }) => file !== citation.file));
  return [...inLogs, ...inMetrics.map((event): Finding => ({ event, fate: 'live' })), ...inRecords];
}
