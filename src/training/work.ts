import { groupBy, maxBy } from '../model/collections.js';
import type { Curve, Point } from '../model/curve.js';
import type { LogDigest, ProgressMark } from '../model/event.js';
import { secondsBetween } from '../model/time.js';

/** Bars that count bytes, files or a data set's rows before the work begins, and a script's own text. */
const PREPARATION =
  /\d ?[kMG]?i?B\/s|\d[kMG]i?B?\/\d|examples\/s|files\/s|\b(?:(?:down|up)?load(?:ing)?|fetching|map|filter|tokeniz\w+|extracting|resolving|pars(?:e|ing)|captur\w+|generating \w+ split|receiving objects|updating files|pulling|compiling)\b[^|:=]{0,60}(?::|\.\.\.) *\d+%|(?:^|\+ )echo /i;
const EVALUATION =
  /\b(?:val|valid|validat(?:ion|ing)|eval|evaluat(?:ion|ing)|test|testing|sanity)\b(?![_/ ]?(?:loss|acc))/i;

/** A bar that jumps to where a run resumed claims a huge rate, and takes this many steps to forget it. */
const RESUMED = { after: 100, steps: 40 };
/** What three steps of training weigh. */
const FEW_STEPS_WEIGHT = 36;

/** The marks of the main work: one writer's lines of one shape, the latest that count for most. */
export function mainSeries(logs: readonly LogDigest[]): ProgressMark[] {
  const candidates = logs.flatMap(({ progress, curves }) => {
    const measured = new Set(curves.filter(isTrained).map(({ points }) => points.at(-1)?.citation?.line));
    return [...groupBy(progress, kindOf).values()].filter(isWork).map((marks) => {
      const isTraining = marks
        .slice(-3)
        .some(({ loss, citation }) => loss !== undefined || measured.has(citation.line));
      return { marks, isTraining, weight: weigh(marks, isTraining) };
    });
  });
  const best = maxBy(candidates, ({ weight }) => weight);
  const end = best?.marks.at(-1)?.citation;
  // Training that begins after the longest stretch has ended is a later phase, and so further on.
  const later = candidates.filter(({ marks, isTraining, weight }) => {
    const { file, line } = (marks[0] as ProgressMark).citation;
    return isTraining && weight >= FEW_STEPS_WEIGHT && file === end?.file && (line ?? 0) > (end.line ?? 0);
  });
  return (maxBy(later, ({ marks }) => marks.at(-1)?.citation.line ?? 0) ?? best)?.marks ?? [];
}

/** The latest counter of an evaluation that began after the main work's last step. */
export function evaluationAfter(last: ProgressMark | undefined, log: LogDigest | undefined): ProgressMark | undefined {
  const latest = log?.progress.findLast(({ step, total }) => step !== undefined && total !== undefined);
  const isLater = (latest?.citation.line ?? 0) > (last?.citation.line ?? Number.POSITIVE_INFINITY);
  return isLater && last && latest && isEvaluation(latest) && !isEvaluation(last) ? latest : undefined;
}

const isEvaluation = ({ citation }: ProgressMark): boolean => EVALUATION.test(citation.text.split(/loss/i, 1)[0] ?? '');

const isTrained = ({ quantity }: Curve): boolean => quantity === 'loss' || quantity === 'reward';

/** A bar changes its shape as it fills, and a bar within a bar may differ only in its total. */
function kindOf({ shape, rank, task, total, counter }: ProgressMark): string {
  const label = total === undefined ? shape : shape.split('#', 1)[0]?.trim();
  return `${rank ?? task} ${counter} ${total} ${label}`;
}

const advancesIn = (marks: readonly ProgressMark[]): number =>
  marks.filter(({ step }, index) => index > 0 && step !== marks[index - 1]?.step).length;

const restartsIn = (marks: readonly ProgressMark[]): number =>
  marks.filter(({ step = 0 }, index) => step < (marks[index - 1]?.step ?? 0)).length;

/** Neither one stray counter nor a solver's inner one, which starts again and again, is the work. */
function isWork(marks: readonly ProgressMark[]): boolean {
  const { step, total, loss, citation } = marks.at(-1) as ProgressMark;
  if (loss !== undefined) return true;
  if (PREPARATION.test(citation.text)) return false;
  if (step !== undefined && step === total) return total > 1 && !/load/i.test(citation.text);
  return total !== undefined || (marks.length > 1 && restartsIn(marks) <= 2);
}

function weigh(marks: readonly ProgressMark[], isTraining: boolean): number {
  const last = marks.at(-1) as ProgressMark;
  const { step, total } = last;
  const isDone = total !== undefined && step === total && !isTraining;
  return (
    (step === undefined ? marks.length / 20 : 1 + (4 * advancesIn(marks)) / (isTraining ? 1 : 1 + restartsIn(marks))) *
    (isTraining ? 4 : 1) *
    (total === undefined ? 1 : 2) *
    (isDone ? 0.1 : 1) *
    (isEvaluation(last) ? 0.05 : 1)
  );
}

/** Where no line names its step's time: a bar's rate, or else the time from one step's last stamp to the next one's. */
export function stepTimesOf(logs: readonly LogDigest[], fullest: Curve | undefined): Curve | undefined {
  const marks = mainSeries(logs);
  const { citation, counter, rank } = marks.at(-1) ?? {};
  const curve = { name: 'step time', quantity: 'step-time' } as const;
  if (citation && counter) {
    const stamps = marks.map(({ step, time, citation: own, stepSeconds }) => ({
      step,
      time,
      citation: own,
      stepSeconds,
    }));
    const points = timeSteps(stamps);
    if (points.length > 0) return { ...curve, file: citation.file, counter, rank, points };
  }
  const points = timeSteps(fullest?.points ?? []);
  return fullest && points.length > 0 ? { ...fullest, ...curve, stage: undefined, points } : undefined;
}

function timeSteps(stamps: readonly (Omit<Point, 'value'> & { stepSeconds?: number })[]): Point[] {
  const ends = stamps.filter(({ step }, index) => step !== undefined && step !== stamps[index + 1]?.step);
  const start = ends.find(({ step }) => step)?.step ?? 0;
  const settled = start > RESUMED.after ? start + RESUMED.steps : 0;
  return ends.flatMap(({ step = 0, time, citation, stepSeconds }, index) => {
    const { step: earlier = step, time: since } = ends[index - 1] ?? {};
    const isTimed = time !== undefined && since !== undefined && step > earlier;
    const value =
      (step >= settled ? stepSeconds : undefined) ??
      (isTimed ? secondsBetween(since, time) / (step - earlier) : undefined);
    return value === undefined || value < 0 ? [] : [{ step, time, citation, value }];
  });
}
