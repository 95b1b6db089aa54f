import { type Decision, decide } from '../engine/decide.js';
import { type Scene, sceneOf } from '../engine/scene.js';
import { isDeath, type Sighting } from '../engine/sighting.js';
import { lineIn } from '../engine/work.js';
import type { LogDigest } from '../model/event.js';
import { told } from '../model/format.js';
import type { Cause, MissingEvidence } from '../model/report.js';
import type { Unit } from '../model/unit.js';
import type { Outcome } from '../model/vocabulary.js';
import type { Rulebook } from '../rules/rulebook.js';
import { courseOf } from '../training/course.js';
import { mainSeries } from '../training/work.js';
import { smallestRerun } from './advice/cost.js';
import { adviseOnCourse } from './advice/course.js';
import { gpuMemoryNotes } from './advice/gpu-memory.js';
import { killedNotes } from './advice/killed.js';
import { nextStepFor } from './advice/next-step.js';
import { addNotes } from './advice/notes.js';
import type { Analysis } from './analysis.js';
import { blankAnalysis } from './blank.js';
import { sortClues } from './clues.js';
import { describeCause } from './describe.js';
import { remedyOf } from './message.js';
import { paceOf } from './pace.js';
import { stallIn, stoppedAt } from './stall.js';
import { describeUnknown, lastWordsOf } from './unknown.js';
import { explainDecision } from './why.js';

export interface DecidedRun {
  analysis: Analysis;
  scene: Scene;
  decision: Decision;
}

/** Decides one run, and puts the decision into words. `inherited` is the cause of the attempt that it restarts. */
export function analyseRun(unit: Unit, rulebook: Rulebook, inherited?: Sighting): DecidedRun {
  const { logs, verdict } = unit;
  const course = courseOf(logs, unit.metrics);
  const pace = paceOf(logs, mainSeries(logs), verdict, stoppedAt(logs));
  const states = [...course.faults, ...stallIn(logs, pace, verdict)];
  const scene = sceneOf({ logs, verdict, states, inherited, baseline: unit.baseline }, rulebook);
  const decision = decide(scene);
  const fault = decision.fault?.event.role === 'start' ? decision.fault : undefined;

  const { report } = blankAnalysis(unit.subject, 'unknown');
  const analysis: Analysis = { report, fault: fault?.event, pace, logs };
  const { timeline, ...clues } = sortClues(decision, scene);
  const tail = (decision.fault?.log ?? logs.find((log) => log.events.length > 0) ?? logs[0])?.tail ?? [];
  Object.assign(report, clues, { why: explainDecision(decision) });
  Object.assign(report.details, { timeline, tail });
  report.missing.push(...(unit.missing ?? []), ...logs.flatMap(describeGaps));

  const isUnderWay = scene.recorded === 'running' || scene.recorded === 'pending';
  if (fault) explain(analysis, fault, decision, scene);
  else if ((decision.fault && !isUnderWay) || scene.recorded === 'failed' || scene.recorded === 'hung') {
    const { cause, missing, next } = describeUnknown(decision, scene);
    Object.assign(report, { cause, next });
    report.missing.push(...missing);
  }
  report.outcome = outcomeOf(report.cause, scene);
  const lastWords = report.outcome === 'succeeded' || report.outcome === 'pending' ? [] : lastWordsOf(decision, scene);
  if (lastWords.length > 0 && (!fault || report.cause?.confidence === 'possible')) report.lastWords = lastWords;
  adviseOnCourse(analysis, course, verdict);
  return { analysis, scene, decision };
}

function explain({ report, pace }: Analysis, fault: Sighting, decision: Decision, scene: Scene): void {
  const { event } = fault;
  const cause = describeCause(fault, decision, scene);
  const rerun = smallestRerun(cause, scene.ranks.all.length, pace, event.captures.step);
  report.cause = cause;
  report.next = nextStepFor({ ...event, remedy: remedyOf(fault) }, cause, rerun, pace, scene);
  if (cause.category === 'gpu-oom') addNotes(report, gpuMemoryNotes(event, cause.stage, rerun));
  if (cause.category === 'killed') addNotes(report, killedNotes(fault, scene));
}

function outcomeOf(cause: Cause | null, scene: Scene): Outcome {
  const { recorded } = scene;
  if (recorded === 'running' || recorded === 'pending' || recorded === 'hung') return recorded;
  if (cause) return cause.category === 'hang' && recorded !== 'failed' ? 'hung' : 'failed';
  return recorded === 'succeeded' || hasFinished(scene) ? 'succeeded' : 'unknown';
}

/** Words that a script could have echoed are believed only while no error stands. */
function hasFinished({ finishes, sightings }: Scene): boolean {
  const isDoubted = sightings.some(
    ({ event, fate }) => fate === 'final' && !event.chore && event.role !== 'noise' && event.force !== 'omen',
  );
  return [...finishes].some(([log, finish]) => {
    // The next step may have been stopped before it printed anything.
    const isCutShort = log.events.some((event) => isDeath(event) && lineIn(log, event) > lineIn(log, finish));
    return !isCutShort && (finish.isEarned || !isDoubted);
  });
}

function describeGaps({ file, damage, lines, dropped }: LogDigest): MissingEvidence[] {
  const [from, to] = [Math.min(...dropped.map((gap) => gap.from)), Math.max(...dropped.map((gap) => gap.to))];
  return told(
    damage !== undefined && `The rest of ${file}, after line ${lines}: ${damage}`,
    dropped.length > 0 && `Some errors in lines ${from}-${to} of ${file}: it has more different ones than are kept`,
  ).map((what) => ({ what }));
}
