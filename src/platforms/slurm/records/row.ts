import type { Citation } from '../../../model/report.js';
import type { RecordSource } from '../job.js';

/** One record, whatever printed it, under sacct's field names in lower case. */
export interface Row {
  source: RecordSource | 'other';
  /** Undefined for a field that is absent, blank or one of Slurm's words for nothing. */
  get(field: string): string | undefined;
  /** Whether the field was printed at all, even if blank. A newer field shows the release. */
  has(field: string): boolean;
  citation: Citation;
}

/** The rows in a text, and how many of its lines are part of no record. */
export interface ParsedRows {
  rows: Row[];
  strayLines: number;
}

const NOTHING = ['', '(null)', 'None', 'None assigned', 'None assi+', 'N/A', 'n/a', 'Unknown'];

export function meaningful(value: string | undefined): string | undefined {
  return value === undefined || NOTHING.includes(value) ? undefined : value;
}

export function rowOf(source: Row['source'], fields: Record<string, string | undefined>, citation: Citation): Row {
  return { source, get: (field) => meaningful(fields[field]), has: (field) => fields[field] !== undefined, citation };
}
