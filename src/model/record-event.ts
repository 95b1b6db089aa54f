import type { Observation } from './event.js';
import { signatureOf } from './signature.js';

type Required = 'category' | 'citation' | 'summary';

/** An event for a verdict, made from a record rather than a log line. By default it is a scheduler's ruling. */
export function recordEvent(fields: Pick<Observation, Required> & Partial<Observation>): Observation {
  return {
    role: 'start',
    force: 'verdict',
    witness: 'scheduler',
    message: fields.citation.text,
    signature: signatureOf(fields.summary ?? fields.citation.text),
    captures: {},
    related: [],
    frames: [],
    count: 1,
    origins: [],
    lastLine: null,
    ...fields,
  };
}

type Place = Pick<Observation, 'citation'> & Partial<Observation>;

/** A measurement that went wrong. By default it never came right again. */
export function numericalState(place: Place): Observation {
  const state = { category: 'numerical', force: 'fatal', witness: 'application', lasting: true } as const;
  return recordEvent({ ...state, summary: undefined, ...place });
}

/** A record's word that something failed, without the reason. */
export function failureNotice(summary: string, place: Place): Observation {
  return recordEvent({ category: 'unknown', role: 'follow', force: 'fatal', summary, ...place });
}

/** The same with an exit status, from which the engine reads a signal. A negative one is a scheduler's own code. */
export function exitNotice(
  subject: string,
  exit: { code?: number; signal?: number } | undefined,
  place: Place,
): Observation {
  const { code, signal } = exit ?? {};
  const ending = signal ? `died of signal ${signal}` : code ? `exited with status ${code}` : 'failed';
  const captures = signal ? { signal: String(signal) } : code && code > 0 ? { code: String(code) } : {};
  return failureNotice(`${subject} ${ending}.`, { ...place, captures });
}
