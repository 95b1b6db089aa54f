import type { Observation } from '../../../model/event.js';
import { clip, formatRanges } from '../../../model/format.js';
import { recordEvent } from '../../../model/record-event.js';
import type { Report } from '../../../model/report.js';
import type { Confidence, Outcome } from '../../../model/vocabulary.js';

const LONGEST_RANGES = 60;

/** What stacks, Flight Recorder dumps or a core show by themselves, before any log is heard. */
export interface Reading extends Pick<Report, 'fallout' | 'facts' | 'hypotheses' | 'missing' | 'next'> {
  outcome: Outcome;
  fault?: Fault;
}

export interface Fault {
  event: Observation & { summary: string };
  /** Every suspect; none when all ranks fare alike. */
  ranks: number[];
  confidence: Confidence;
  /** The place to open, where it is not the one that the event's frames give. */
  frame?: string;
}

export function reading(fields: Pick<Reading, 'outcome'> & Partial<Reading>): Reading {
  return { fallout: [], facts: [], hypotheses: [], missing: [], next: null, ...fields };
}

/** What the processes show: a sign from inside the application, where a record would give a ruling. */
export function symptom(
  fields: Pick<Fault['event'], 'category' | 'citation' | 'summary'> & Partial<Observation>,
): Fault['event'] {
  return { ...recordEvent({ force: 'symptom', witness: 'application', ...fields }), summary: fields.summary };
}

/** `rank 2`, `ranks 0-1,3`. */
export function nameRanks(ranks: readonly number[]): string {
  return `${ranks.length === 1 ? 'rank' : 'ranks'} ${clip(formatRanges(ranks), LONGEST_RANGES)}`;
}

/** The verb that fits so many subjects. */
export function verb(subjects: readonly unknown[], one: string, many: string): string {
  return subjects.length === 1 ? one : many;
}
