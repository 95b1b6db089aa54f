import type { LogDigest, ProgressMark } from '../model/event.js';
import type { Line } from './lines/line.js';
import { NonFiniteTracker } from './non-finite.js';

/** What the ordinary lines of one run measure, step by step. */
export class Measurements {
  private readonly nonFinite = new NonFiniteTracker();

  read(line: Line, mark: ProgressMark | undefined): void {
    this.nonFinite.read(line, mark?.step);
  }

  finish(): Pick<LogDigest, 'nonFinite'> {
    return { nonFinite: this.nonFinite.finish() };
  }
}
