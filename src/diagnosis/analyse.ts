import { isDefined } from '../model/collections.js';
import type { LogDigest, Observation } from '../model/event.js';
import type { Cause } from '../model/report.js';
import type { Unit } from '../model/unit.js';
import type { Outcome } from '../model/vocabulary.js';
import type { Rulebook } from '../rules/rulebook.js';
import { courseOf } from '../training/course.js';
import { mainSeries } from '../training/work.js';
import { adviseOnCourse } from './advice/course.js';
import { gpuMemoryNotes } from './advice/gpu-memory.js';
import { killedNotes } from './advice/killed.js';
import { nextStepFor, smallestRerun } from './advice/next-step.js';
import { addNotes } from './advice/notes.js';
import type { Analysis } from './analysis.js';
import { blankAnalysis } from './blank.js';
import { describeCause, type Scene } from './cause/describe.js';
import type { Finding } from './cause/finding.js';
import { currentLogs, findingsOf } from './cause/findings.js';
import { findFirstFault } from './cause/first-fault.js';
import { asStall } from './cause/hang.js';
import { Ranks } from './cause/ranks.js';
import { isHousekeeping, isSignalAtFinish } from './cause/recovery.js';
import type { FirstFault } from './cause/root.js';
import { describeUnknown } from './cause/unknown.js';
import { checklistOf } from './checklist.js';
import { sortClues } from './clues.js';
import { paceOf } from './pace.js';

/** The one engine: a unit's logs and verdict to its first fault. */
export function analyse(unit: Unit, rulebook: Rulebook): Analysis {
  const recorded = unit.verdict?.outcome;
  const logs = currentLogs(unit.logs);
  const course = courseOf(logs, unit.metrics);
  const findings = findingsOf(unit, rulebook, course.faults);
  const series = mainSeries(logs);
  const scene: Scene = {
    findings,
    ranks: new Ranks(logs, findings),
    rulebook,
    recorded,
    isTraining: logs.some(isTrainingLog),
  };
  const first = findFirstFault(findings, recorded);
  const pace = paceOf(logs, series, unit.verdict, endedAt(findings));
  const found = first && asStall(first, pace, logs);

  const { report } = blankAnalysis(unit.subject, 'unknown');
  const analysis: Analysis = { report, fault: found?.fault.event, pace, logs: unit.logs };
  const { timeline, ...clues } = sortClues(found, scene);
  const tail = (found?.fault.log ?? logs.find((log) => log.events.length > 0) ?? logs[0])?.tail ?? [];
  Object.assign(report, clues);
  Object.assign(report.details, { timeline, tail, checklist: checklistOf(unit.logs) });
  report.missing.push(...(unit.missing ?? []), ...unit.logs.flatMap(describeDamage));

  if (found) explain(analysis, found, scene, logs);
  else admitUnknown(analysis, scene, logs);
  report.outcome = outcomeOf(report.cause, recorded, logs);
  adviseOnCourse(analysis, course, unit.verdict);
  return analysis;
}

function explain(analysis: Analysis, found: FirstFault, scene: Scene, logs: readonly LogDigest[]): void {
  const { report, pace } = analysis;
  const { event, log } = found.fault;
  const cause = describeCause(found, scene);
  const rerun = smallestRerun(cause, scene.ranks.all.length, pace, event.captures.step);
  report.cause = cause;
  report.next = nextStepFor(event, cause, rerun, scene.rulebook);
  if (cause.category === 'gpu-oom') addNotes(report, gpuMemoryNotes(event, cause.stage, rerun));
  if (cause.category === 'killed')
    addNotes(report, killedNotes(log ? [log] : logs, scene.recorded !== undefined, isSignalAtFinish(event, log)));
}

function admitUnknown({ report }: Analysis, scene: Scene, logs: readonly LogDigest[]): void {
  const { findings, recorded } = scene;
  const fallout = findings.filter(
    ({ event, fate, log }) => fate === 'live' && event.role === 'follow' && isBadNews(event, log),
  );
  const hasEndedWell = logs.some(
    ({ success }) =>
      success?.explicit && fallout.every(({ event }) => (event.lastLine ?? 0) < (success.citation.line ?? 0)),
  );
  const hasFailed =
    recorded === undefined || recorded === 'succeeded' || recorded === 'unknown'
      ? fallout.length > 0 && !hasEndedWell
      : recorded === 'failed' || recorded === 'hung';
  if (!hasFailed) return;
  const { cause, missing, next } = describeUnknown(fallout, logs, scene);
  report.cause = cause;
  report.missing.push(missing);
  report.next = next;
}

/** Everyday words count only as a log's last. */
function isBadNews(event: Observation, log: LogDigest | undefined): boolean {
  if (event.force === 'omen' || event.handled || isHousekeeping(event)) return false;
  return !event.tentative || (log !== undefined && !log.success && log.output - (event.outputBefore ?? 0) <= 2);
}

function outcomeOf(cause: Cause | null, recorded: Outcome | undefined, logs: readonly LogDigest[]): Outcome {
  if (recorded === 'running' || recorded === 'pending' || recorded === 'hung') return recorded;
  if (cause) return cause.category === 'hang' && recorded !== 'failed' ? 'hung' : 'failed';
  return recorded === 'succeeded' || logs.some(endsWithSuccess) ? 'succeeded' : 'unknown';
}

function endsWithSuccess({ success, progress }: LogDigest): boolean {
  return success !== undefined && (success.citation.line ?? 0) >= (progress.at(-3)?.citation.line ?? 0);
}

/** When the logs say that the job was stopped from outside. */
function endedAt(findings: readonly Finding[]): number | undefined {
  const stops = findings.filter(
    ({ event, fate, log }) => log && fate === 'live' && (event.force === 'verdict' || event.category === 'cancelled'),
  );
  return stops.map(({ event }) => event.time).find(isDefined);
}

function isTrainingLog({ progress, about, exits }: LogDigest): boolean {
  return exits.length > 0 || about.worldSize !== undefined || progress.some(({ loss }) => loss !== undefined);
}

function describeDamage({ file, damage, lines }: LogDigest): { what: string }[] {
  return damage === undefined ? [] : [{ what: `The rest of ${file}, after line ${lines}: ${damage}` }];
}
