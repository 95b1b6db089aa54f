import type { Observation } from './event.js';
import { signatureOf } from './signature.js';

type Required = 'category' | 'citation' | 'summary';

/**
 * An event for a verdict, made from a record rather than a log line. It is a scheduler's ruling unless `fields` say
 * otherwise: give a bare exit status role `follow` and a `code` or `signal` capture, and the engine reads the signal.
 */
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
