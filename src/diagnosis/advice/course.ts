import { isDefined } from '../../model/collections.js';
import type { Verdict } from '../../model/unit.js';
import type { Course } from '../../training/course.js';
import { type Mark, seriesOf } from '../../training/series.js';
import type { Analysis } from '../analysis.js';
import { describeMetrics, describeReach } from '../checklist.js';
import { divergenceNotes, learningNotes, suspicionNotes } from './learning.js';
import { nonFiniteNotes } from './non-finite.js';
import { addNotes } from './notes.js';
import { isAreno, pythonCrashNotes } from './program.js';
import { slowdownNotes, stragglerNotes } from './slowdown.js';
import { unfinishedNotes } from './unfinished.js';

const MOST_LISTED = 8;

/** Adds what the run's steps show to a report whose cause, outcome and rule's advice are settled. */
export function adviseOnCourse(analysis: Analysis, course: Course, verdict: Verdict | undefined): void {
  const { report, fault, pace } = analysis;
  const { logs, curves, speed, divergence } = course;
  const areno = isAreno(logs, fault);
  const isUnfinished = report.outcome === 'unknown' && !report.cause;
  const isState =
    fault?.lasting && fault.rule === undefined && course.faults.some(({ signature }) => signature === fault.signature);
  const hasDiverged = isState && fault.captures.metrics === undefined;
  const reach = describeReach(pace, course);
  if (reach && !verdict && (fault || isUnfinished)) report.facts.unshift({ label: 'Reached', value: reach });

  // A later next step replaces an earlier one, so the gravest comes last.
  const concerns = [
    isUnfinished && !report.next ? unfinishedNotes(course, pace, areno) : undefined,
    speed.slowdown && slowdownNotes(speed.slowdown, areno, curves.length > 0),
    speed.straggler && stragglerNotes(speed.straggler),
    learningNotes(curves),
    divergence && !isState ? suspicionNotes(divergence, course, areno) : undefined,
  ];
  for (const notes of concerns.filter(isDefined)) addNotes(report, report.cause ? { facts: notes.facts } : notes);
  if (hasDiverged && divergence) addNotes(report, divergenceNotes(divergence, course, areno));
  else if (isState) addNotes(report, nonFiniteNotes(fault, course));
  else if (report.cause?.category === 'native-crash') addNotes(report, pythonCrashNotes(analysis));

  analysis.speed = speed;
  const { details } = report;
  Object.assign(details, seriesOf(course, marksOf(course, report.cause?.category === 'hang')));
  if (speed.straggler) details.lag = { stage: speed.straggler.curve.stage ?? null, ranks: speed.straggler.ranks };
  details.checklist.push(...course.metrics.slice(0, MOST_LISTED).map(describeMetrics));
}

function marksOf({ divergence, broken, speed: { stepTimes, slowdown } }: Course, hasHung: boolean): Mark[] {
  const [departure] = divergence?.departures ?? [];
  const last = hasHung ? stepTimes?.points.at(-1) : undefined;
  const marks: (Mark | undefined)[] = [
    departure && { mark: 'divergence', curve: departure.curve, point: departure.turn },
    broken && { mark: 'first-nan', ...broken },
    slowdown && { mark: 'slowdown', curve: slowdown.curve, point: slowdown.onset },
    stepTimes && last && { mark: 'stall', curve: stepTimes, point: last },
  ];
  return marks.filter(isDefined);
}
