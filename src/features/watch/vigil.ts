import type { Observation } from '../../model/event.js';
import type { Judged } from './look.js';
import { Silence } from './silence.js';
import { Suspicion } from './suspicion.js';
import { TIMES } from './times.js';

/** Why a piece of work need be watched no longer. `quiet` is all that logs alone can show of a run's end. */
export type Finding = { is: 'fatal' | 'quiet' } | { is: 'stalled'; stall?: Observation };

/** One piece of work that is under way, over time. */
export class Vigil {
  readonly silence: Silence;
  private readonly suspicion = new Suspicion();
  private counted?: { first: number; from: number; step: number; at: number };

  constructor(
    /** Before the first look, when its logs were last written. */
    private lookedAt: number,
    private readonly leastSilence: number,
  ) {
    this.silence = new Silence(lookedAt);
  }

  /** When a fault that stands now will have stood for long enough. */
  get dueAt(): number | undefined {
    return this.suspicion.dueAt;
  }

  /** By the watch's own clock, for a log that has none. */
  get secondsPerStep(): number | undefined {
    const { first = 0, from = 0, step = 0, at = 0 } = this.counted ?? {};
    return step > first ? (at - from) / 1000 / (step - first) : undefined;
  }

  note(judged: Judged, now: number): Finding | undefined {
    this.silence.note(judged.unit, now);
    this.suspicion.note(judged, now, this.lookedAt);
    this.count(judged.analysis.pace.last?.step, now);
    this.lookedAt = now;
    return now >= (this.dueAt ?? Number.POSITIVE_INFINITY) ? { is: 'fatal' } : this.judgeSilence(judged, now);
  }

  /** A restart is given as long as a silence is. */
  canWaitForRestart(now: number): boolean {
    return now < (this.dueAt ?? now) + this.leastSilence;
  }

  private count(step: number | undefined, at: number): void {
    const { counted } = this;
    if (step === undefined || step === counted?.step) return;
    // The first step that is seen was printed at some unknown time before.
    if (!counted) this.counted = { first: Number.POSITIVE_INFINITY, from: at, step, at };
    else if (step < counted.step || step < counted.first) this.counted = { first: step, from: at, step, at };
    else this.counted = { ...counted, step, at };
  }

  private judgeSilence({ unit, analysis: { report, pace } }: Judged, now: number): Finding | undefined {
    const { silence } = this;
    const recorded = unit.verdict?.outcome;
    if (!recorded && report.outcome === 'succeeded')
      return silence.isLongerThan(TIMES.grace, now) ? { is: 'quiet' } : undefined;
    if (!silence.isLongerThan(this.leastSilence, now)) return undefined;
    if (!recorded && (report.cause || silence.cadenceOf(pace) === undefined)) return { is: 'quiet' };
    const stall = silence.asStall(unit, pace, now);
    if (stall) return { is: 'stalled', stall };
    return recorded === 'hung' && silence.cadenceOf(pace) === undefined ? { is: 'stalled' } : undefined;
  }
}
