import type { Citation } from '../../../model/report.js';

/** A monitoring script is the user's own. Most print `* Memory usage: 97%`, or the amount and then the share. */
const READING =
  /\b(mem(?:ory)?|disk)(?: space)?[ _](?:usage|used|use|util\w*)\b[^:=]{0,12}[:=].{0,40}?(?<![\d.])(\d{1,3}(?:\.\d+)?) ?%/i;

export interface Reading {
  resource: 'memory' | 'disk';
  percent: number;
  citation: Citation;
}

/** The last reading of each resource. */
export function lastReadings(lines: readonly Citation[]): Reading[] {
  const last = new Map<Reading['resource'], Reading>();
  for (const citation of lines) {
    const [, name, percent] = READING.exec(citation.text) ?? [];
    const resource = name?.toLowerCase() === 'disk' ? 'disk' : 'memory';
    if (name) last.set(resource, { resource, percent: Number(percent), citation });
  }
  return [...last.values()];
}
