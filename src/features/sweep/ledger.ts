import { remembered } from '../../model/collections.js';
import type { Identity } from '../../model/evidence.js';
import type { Examined, SweepJob } from '../../model/sweep.js';

/** The fields whose values recur from job to job. */
const RECURRING = [
  'name',
  'user',
  'account',
  'partition',
  'state',
  'nodes',
  'outcome',
  'category',
  'confidence',
  'summary',
  'signature',
  'next',
] as const;

/** All that a sweep has found, with one copy of each recurring text. */
export class Ledger {
  readonly jobs: SweepJob[] = [];
  private readonly names = new Map<string, Identity>();
  private readonly texts = new Map<string | null, string | null>();

  add({ jobs, identities }: Examined): void {
    for (const job of jobs) {
      const fields: Record<(typeof RECURRING)[number], string | null> = job;
      for (const field of RECURRING) fields[field] = remembered(this.texts, fields[field], () => fields[field]);
      this.jobs.push(job);
    }
    for (const identity of identities) this.names.set(`${identity.kind} ${identity.value}`, identity);
  }

  /** In an order that does not depend on which thread finished first. */
  identities(): Identity[] {
    return [...this.names.keys()].sort().map((key) => this.names.get(key) as Identity);
  }
}
