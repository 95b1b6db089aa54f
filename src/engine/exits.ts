import type { LogDigest, Observation, WorkerExit } from '../model/event.js';
import { recordEvent } from '../model/record-event.js';
import { SIGTERM, signalIn, signalNumbered } from '../model/signals.js';
import type { Rulebook } from '../rules/rulebook.js';

const STATUS_RULES: Record<string, string> = {
  124: 'exit/timed-out',
  126: 'exit/not-executable',
  127: 'exit/not-found',
};

/** The signal that an exit reports: by name or number, as Python's negative status, or as a shell's 128 + N. */
export function signalOf({ captures: { signal, code } }: Observation): number | undefined {
  if (signal !== undefined && signal !== '0') {
    return /^\d+$/.test(signal) ? Number(signal) : signalIn(signal)?.number;
  }
  const status = Number(code);
  if (status < 0) return -status;
  return status > 128 && status < 160 ? status - 128 : undefined;
}

export function isExit({ captures }: Observation): boolean {
  return captures.code !== undefined || captures.signal !== undefined;
}

/** An exit is fallout, unless its signal or status tells a kind of fault. Then it is a symptom of that kind. */
export function readExit(event: Observation, rulebook: Rulebook): Observation {
  if (event.role !== 'follow' || !isExit(event) || event.force === 'omen') return event;
  const { name, rule: ruleId = STATUS_RULES[event.captures.code ?? ''] } = signalNumbered(signalOf(event)) ?? {};
  const rule = rulebook.get(ruleId);
  if (rule?.role !== 'start') return event;
  const captures = name ? { ...event.captures, signal: name } : event.captures;
  return {
    ...event,
    rule: rule.id,
    role: 'start',
    force: 'symptom',
    category: rule.category,
    summary: undefined,
    captures,
  };
}

/** A launcher sends SIGTERM when a process has failed. If none has, the signal came from outside. */
export function readStops(events: readonly Observation[], rulebook: Rulebook): Observation[] {
  const exits = events.filter((event) => event.role !== 'noise' && event.force !== 'omen' && isExit(event));
  const isStop = (event: Observation): boolean => event.witness === 'launcher' && signalOf(event) === SIGTERM;
  const rule = exits.length > 0 && exits.every(isStop) ? rulebook.get('exit/terminated') : undefined;
  if (rule?.role !== 'start') return [...events];
  const stop = { rule: rule.id, role: 'start', force: 'symptom', category: rule.category, summary: undefined } as const;
  const reports = new Set(exits.filter(({ role }) => role === 'follow'));
  return events.map((event) => (reports.has(event) ? { ...event, ...stop } : event));
}

/** The entries of a launcher's summary, as events. */
export function eventsOfExits({ exits }: LogDigest): Observation[] {
  return exits.map(({ code, citation, outputBefore, ...origin }: WorkerExit) =>
    recordEvent({
      ...origin,
      role: 'follow',
      force: 'fatal',
      witness: 'launcher',
      category: 'unknown',
      summary: code === -SIGTERM ? 'The launcher stopped the other workers.' : `A worker exited with status ${code}.`,
      signature: `worker exit ${code}`,
      captures: { code: String(code) },
      citation,
      origins: [origin],
      outputBefore,
      lastLine: citation.line,
    }),
  );
}
