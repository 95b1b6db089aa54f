import type { Analysis } from '../../diagnosis/analysis.js';
import { most } from '../../model/collections.js';
import type { Look } from './look.js';
import { TIMES } from './times.js';

interface Moment {
  now: number;
  /** The time of the look before this one. */
  before?: number;
  /** A scheduler or a server has answered. */
  isLive: boolean;
  /** Some logs are of work that no record calls ended. */
  isFollowed: boolean;
}

/** An ending that a record or a workflow manager tells of. In a file it may be half written, or a retry may follow. */
export class Ending {
  /** When the one that stands now will be believed. */
  dueAt?: number;
  private sizes = '';

  isCertain({ report, manager }: Analysis, look: Look, { now, before, isLive, isFollowed }: Moment): boolean {
    const { subject, outcome, cause } = report;
    if (outcome === 'pending' && cause?.category === 'job-dependency') return true;
    const sources = [...look.logSources.values()];
    const sizes = sources.map(({ size }) => size).join();
    const hasGrown = sizes !== this.sizes;
    this.sizes = sizes;
    if (subject.kind === 'log' || manager?.goesOn || (outcome !== 'failed' && outcome !== 'succeeded')) {
      this.dueAt = undefined;
      return false;
    }
    if (isLive && !isFollowed) return true;
    // A manager goes on printing of its other tasks, where a scheduler's report is soon complete.
    if (this.dueAt === undefined || (hasGrown && !isFollowed)) {
      const written = most(sources.map(({ modified }) => modified)) ?? 0;
      this.dueAt = (before ?? Math.min(written, now)) + TIMES.grace;
    }
    return now >= this.dueAt;
  }
}
