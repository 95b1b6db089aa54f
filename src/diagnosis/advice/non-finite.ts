import type { Observation } from '../../model/event.js';
import { formatCount, nameRanks } from '../../model/format.js';
import type { Fact, Hypothesis } from '../../model/report.js';
import type { Course } from '../../training/course.js';
import { wayBack } from './learning.js';
import type { Notes } from './notes.js';

/** The path that a value takes through a training step, upstream first. */
const PATH: [place: string, metric: RegExp, look: string][] = [
  ['the rollout', /rollout.logprob|logit/i, 'the logits that the sampler sees'],
  ['the rewards', /reward|advantage/i, "the rewards and each group's standard deviation"],
  ['the log-probabilities', /logprob|log_prob/i, 'the log-probabilities of the fixed tokens, and their masks'],
  ['the ratio', /logp_diff|ratio|kl/i, 'the difference of the log-probabilities before it is exponentiated'],
  ['the loss', /loss|perplex|ppl/i, "that batch's inputs, its mask's sum and each term of the loss"],
  ['the gradients', /grad/i, "each layer's unclipped gradients"],
  ['the weights', /param|weight/i, 'the optimizer state and the new weights'],
];

const ANOTHER_RANK: Hypothesis = {
  claim: "It began in the loss of a rank that does not log it, and the all-reduce spread it: log each rank's loss.",
  for: ["The gradients are shared, and not every rank's loss was recorded."],
  against: ['A backward pass can also overflow by itself.'],
};

function hasUnheardRanks({ logs, curves }: Course): boolean {
  const heard = new Set(curves.filter(({ quantity }) => quantity === 'loss').map(({ rank }) => rank)).size;
  return logs.some(({ about, ranks }) => Math.max(Number(about.worldSize ?? 1), ranks.length) > Math.max(1, heard));
}

/** For a measurement that turned NaN: its place on the path from rollout to weights, and the last good checkpoint. */
export function nonFiniteNotes({ captures: { metrics = '', step }, citation }: Observation, course: Course): Notes {
  const { broken, source } = course;
  const [place, , look = 'the inputs and the state of that step'] =
    PATH.find(([, metric]) => metric.test(metrics)) ?? [];
  const spread = source ? `; it was still finite on ${nameRanks(source.sound)} in that step` : '';
  const facts: Fact[] = place
    ? [
        {
          label: 'First seen',
          value: `in ${place}${metrics === 'loss' ? '' : ` (${metrics.replaceAll(' ', ', ')})`}${spread}`,
        },
      ]
    : [];
  // The weights are sound until the update that follows the first NaN.
  const point = { value: Number.NaN, step: step === undefined ? undefined : Number(step), citation };
  const back = wayBack(course, { file: citation.file, counter: broken?.curve.counter ?? 'step' }, point);
  const until = step ? `${broken?.curve.counter ?? 'step'} ${formatCount(Number(step))}` : 'that point';
  return {
    facts: [...facts, ...back.facts],
    hypotheses: place === 'the gradients' && hasUnheardRanks(course) ? [ANOTHER_RANK] : [],
    next: {
      kind: 'check',
      action: `Rerun from ${back.from} to ${until}, and check ${look}${source ? ` on ${nameRanks(source.ranks)}` : ''} for the first value that is not finite. Do not mask or clamp it.`,
      expect: 'One operation turns finite inputs into a NaN, or one input is already bad.',
      cost: `One rerun through ${until}.`,
    },
  };
}
