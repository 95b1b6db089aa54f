import type { Analysis } from '../../diagnosis/analysis.js';
import type { Context } from '../../gather/context.js';
import { isDefined } from '../../model/collections.js';
import { FirstfaultError } from '../../model/errors.js';
import type { Observation } from '../../model/event.js';
import type { Report } from '../../model/report.js';
import type { WatchStatus } from '../../model/watch-status.js';
import { reportOf } from '../diagnose/diagnose.js';
import { investigate } from '../diagnose/investigate.js';
import { sanitise } from '../diagnose/publish.js';
import { Answers } from './answers.js';
import { Ending } from './ending.js';
import { GrowingLogs } from './growing-logs.js';
import { Look } from './look.js';
import { expectsRestart } from './restart.js';
import { statusOf } from './status.js';
import { targetsNow } from './targets.js';
import { TIMES } from './times.js';
import { type Finding, Vigil } from './vigil.js';

/** The end of a watch, or how the job stands, with any limits on the time of the next look. */
export type Sight = { report: Report } | { status: WatchStatus; notBefore?: number; dueAt?: number };

/** Diagnoses the same targets again and again, and says when there is no more to wait for. It keeps no clock. */
export class Watcher {
  private readonly memory = { logs: new GrowingLogs(), answers: new Answers() };
  private vigils = new Map<string, Vigil>();
  private lookedAt?: number;
  private lastStatus?: WatchStatus;
  private blindSince?: number;
  private readonly ending = new Ending();

  constructor(
    private readonly targets: readonly string[],
    private readonly leastSilence = TIMES.silence,
  ) {}

  async look(base: Context, now: number): Promise<Sight> {
    const { answers, logs } = this.memory;
    answers.advance(now);
    const look = new Look(base, this.memory);
    const { present, mayFill } = await targetsNow(this.targets, look);
    let analysis: Analysis;
    try {
      analysis = await investigate(present, look);
    } catch (error) {
      return this.rideOut(error, look, now, mayFill || answers.outage() !== undefined);
    }
    const findings = await this.keepVigils(look, now);
    const isLive = answers.hasAny || look.commands.length > 0;
    if (this.ending.isCertain(analysis, look, { now, before: this.lookedAt, isLive, isFollowed: this.vigils.size > 0 }))
      return { report: await reportOf(analysis, look) };
    const finding = decisive(analysis, [...findings.values()]);
    if (finding && answers.age > 0) {
      // The job may have ended since the scheduler was asked, and the report must not say that it runs.
      answers.renew();
      return this.look(base, now);
    }
    if (finding === 'stalled') return { report: await this.reportStalls(findings, look, present) };
    if (finding) return { report: await reportOf(analysis, look) };
    logs.prune();
    this.blindSince = undefined;
    this.lookedAt = now;
    const vigils = [...this.vigils.values()];
    const status = statusOf(
      analysis,
      analysis.report.subject.members || vigils[1] ? undefined : vigils[0],
      now,
      answers.age,
    );
    this.lastStatus = await sanitise({ ...status, problem: answers.outage({ wasAnswered: true }) }, look);
    const dues = [this.ending.dueAt, ...vigils.map(({ dueAt }) => dueAt)].filter(isDefined);
    const dueAt = Math.min(...dues.filter((due) => due > now));
    return { status: this.lastStatus, notBefore: nextRequestAt(look, now), dueAt };
  }

  /** Goes on through a look that found nothing to read, unless nothing is likely to come. */
  async rideOut(error: unknown, context: Context, now: number, isHopeful = true): Promise<Sight> {
    this.blindSince ??= now;
    const isPassing = error instanceof FirstfaultError && error.code === 'no-evidence';
    if (!isPassing || !(isHopeful || this.lastStatus) || now - this.blindSince >= TIMES.patience) throw error;
    const waiting = { label: this.targets.join(' '), state: 'waiting' as const };
    const fresh = await sanitise({ ...waiting, problem: error.message }, context);
    const status = { ...fresh, label: this.lastStatus?.label ?? fresh.label };
    return { status, notBefore: nextRequestAt(context, now) };
  }

  private async keepVigils(look: Look, now: number): Promise<Map<string, Finding>> {
    const vigils = new Map<string, Vigil>();
    const findings = new Map<string, Finding>();
    for (const [label, judged] of look.judged) {
      const { subject, verdict, logs, metrics = [] } = judged.unit;
      const isUnderWay = !verdict || verdict.outcome === 'running' || verdict.outcome === 'hung';
      if (!isUnderWay || logs.length + metrics.length === 0) continue;
      const written = Math.min(look.lastWritten(judged.unit) ?? this.lookedAt ?? now, now);
      // What an earlier attempt left in a log says nothing of this one.
      const started = now - this.memory.answers.age - 1000 * (subject.elapsedSeconds ?? Number.POSITIVE_INFINITY);
      if (verdict && !this.vigils.has(label) && written < started - TIMES.skew) continue;
      const vigil = this.vigils.get(label) ?? new Vigil(written, this.leastSilence);
      vigils.set(label, vigil);
      const finding = vigil.note(judged, now);
      if (finding?.is === 'fatal' && vigil.canWaitForRestart(now) && (await expectsRestart(judged, look))) continue;
      if (finding) findings.set(label, finding);
    }
    this.vigils = vigils;
    return findings;
  }

  /** Diagnoses once more, with the silences among the evidence. */
  private async reportStalls(findings: Map<string, Finding>, look: Look, targets: readonly string[]): Promise<Report> {
    const stalls = new Map<string, Observation>();
    for (const [label, finding] of findings) if ('stall' in finding && finding.stall) stalls.set(label, finding.stall);
    const again = new Look(look, this.memory, stalls);
    return reportOf(await investigate(targets, again), again);
  }
}

/** Which of the findings on its parts, if any, ends the watch of the whole. */
function decisive({ report, manager }: Analysis, findings: readonly Finding[]): Finding['is'] | undefined {
  const { subject, cause, groups } = report;
  const has = (kind: Finding['is']): boolean => findings.some(({ is }) => is === kind);
  if (has('fatal') && cause && !manager?.goesOn) return 'fatal';
  // A manager is silent for as long as its tasks run, so only a fault of its own makes a silence its end.
  const isManaged = manager !== undefined || subject.kind === 'workflow' || subject.kind === 'submission';
  if (has('quiet') && (!isManaged || (cause && groups.length === 0))) return 'quiet';
  return has('stalled') && !isManaged ? 'stalled' : undefined;
}

/** A server is asked no more often than a scheduler. */
function nextRequestAt({ commands }: Context, now: number): number | undefined {
  return commands.length > 0 ? now + TIMES.betweenQuestions : undefined;
}
