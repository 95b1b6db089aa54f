import type { Curve, Point } from '../../model/curve.js';
import { formatMeasure, plural } from '../../model/format.js';
import type { Fact } from '../../model/report.js';
import { lastGoodCheckpoint } from '../../training/checkpoints.js';
import type { Course } from '../../training/course.js';
import { describePoint, leadingCurve } from '../../training/curves.js';
import type { Divergence } from '../../training/divergence.js';
import { describeDeparture } from '../../training/states.js';
import type { Notes } from './notes.js';

const MOST_NAMED = 4;
/** A hard task may give no reward for its first few steps. */
const FEWEST_IDLE_STEPS = 5;

/** The checkpoint to go back to, as a fact and as the words for a rerun's start. */
export function wayBack(
  { logs }: Course,
  curve: Pick<Curve, 'file' | 'counter'>,
  sound: Point,
): { facts: Fact[]; from: string } {
  const { good, hasLater } = lastGoodCheckpoint(logs, curve, sound);
  if (!good) {
    const value = 'none that the log announces is known to be from before the fault';
    return { facts: hasLater ? [{ label: 'Checkpoint', value }] : [], from: 'the start' };
  }
  const { line, file } = good.citation;
  const announced = logs.length > 1 || file !== curve.file ? `${file}:${line}` : `line ${line}`;
  const which = good.path ? `${good.path} (${announced})` : `announced at ${announced}`;
  return {
    facts: [
      { label: 'Checkpoint', value: `the last good one is ${which}${hasLater ? '; do not trust later ones' : ''}` },
    ],
    from: good.path ?? 'the last good checkpoint',
  };
}

export function divergenceNotes({ departures }: Divergence, course: Course, isAreno: boolean): Notes {
  const [first, ...others] = departures;
  const { curve, turn, before } = first;
  const when = describePoint(curve, turn);
  const { facts, from } = wayBack(course, curve, before);
  const growth = others
    .slice(0, MOST_NAMED)
    .map((each) => `\`${each.curve.name}\` from ${formatMeasure(each.usual)} to ${formatMeasure(each.peak.value)}`);
  const also = growth.length > 0 ? [{ label: 'Also grew', value: growth.join(', ') }] : [];
  const isAtOnce = curve.points.indexOf(turn) <= 2;
  const options = isAreno ? ` (\`--lr\`${from === 'the start' ? '' : ', with that folder as `--ckpt`'})` : '';
  const action = isAtOnce
    ? `Rerun from the start with a tenth of the learning rate${isAreno ? ' (`--lr`)' : ', or with a warm-up'}: the first updates already overshoot.`
    : `Rerun from ${from} with a third of the learning rate${options} and the same order of data.`;
  return {
    facts: [...also, ...facts],
    next: {
      kind: 'check',
      action,
      expect: `\`${curve.name}\` stays in its range. If it leaves at the same step again, look at the batches just before it.`,
      cost: `One rerun, to a little past ${when}.`,
    },
  };
}

/** For a divergence that is not the report's cause: one that a healthy run might show, or that another fault outranks. */
export function suspicionNotes(divergence: Divergence, course: Course, isAreno: boolean): Notes {
  const [first] = divergence.departures;
  const { facts = [], next } = divergenceNotes(divergence, course, isAreno);
  const hypothesis = {
    claim: 'The run diverged.',
    for: [`\`${first.curve.name}\` had not come back by the end.`],
    against: ['A planned change of data or of objective has the same effect.'],
  };
  return {
    concern: `it may have diverged at ${describePoint(first.curve, first.turn)}`,
    facts: [{ label: 'Growth', value: describeDeparture(first) }, ...facts],
    hypotheses: [hypothesis],
    next,
  };
}

/** Rewards that never differ give no advantage, and so no gradient. */
export function learningNotes(curves: readonly Curve[]): Notes | undefined {
  const [reward, gradient] = [leadingCurve(curves, 'reward'), leadingCurve(curves, 'gradient')];
  const level = reward?.points[0]?.value ?? 0;
  const stays = (curve: Curve, at: number): boolean =>
    curve.points.length >= FEWEST_IDLE_STEPS && curve.points.every(({ value }) => value === at);
  if (!reward || !gradient || !stays(reward, level) || !stays(gradient, 0)) return undefined;
  const steps = plural(gradient.points.length, 'step');
  return {
    concern: 'it learnt nothing',
    facts: [
      {
        label: 'Learning',
        value: `none: \`${reward.name}\` was ${formatMeasure(level)} and \`${gradient.name}\` 0 at each of the ${steps} read`,
      },
    ],
    next: {
      kind: 'check',
      action: 'Call the reward function on a right answer, a wrong one and a few of the sampled completions.',
      expect: 'It scores them all alike, or no completion reaches an answer before the limit on new tokens.',
      cost: 'A few minutes, and no rerun.',
    },
  };
}
