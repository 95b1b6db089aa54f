import type { LogDigest, Observation } from '../../model/event.js';
import type { Fact } from '../../model/report.js';
import type { Notes } from './notes.js';

/** The path that a value takes through a training step, upstream first. */
const PATH: [place: string, metric: RegExp, look: string][] = [
  ['the rollout', /rollout|logit/i, 'the logits that the sampler sees'],
  ['the rewards', /reward|advantage/i, "the rewards and each group's standard deviation"],
  ['the log-probabilities', /logprob|log_prob/i, 'the log-probabilities of the fixed tokens, and their masks'],
  ['the ratio', /logp_diff|ratio|kl/i, 'the difference of the log-probabilities before it is exponentiated'],
  ['the loss', /loss|perplex|ppl/i, "that batch's inputs, its mask's sum and each term of the loss"],
  ['the gradients', /grad/i, 'the unclipped gradients, layer by layer'],
  ['the weights', /param|weight/i, 'the optimizer state and the new weights'],
];

/** For a measurement that turned NaN: its place on the path from rollout to weights, and the last good checkpoint. */
export function nonFiniteNotes(
  { captures: { metrics, step }, citation }: Observation,
  log: LogDigest | undefined,
  cost: string,
): Notes {
  if (metrics === undefined) return {};
  const [place, , look = 'the inputs and the state of that step'] =
    PATH.find(([, metric]) => metric.test(metrics)) ?? [];
  const checkpoints = log?.checkpoints ?? [];
  const good = checkpoints.findLast((each) => (each.citation.line ?? 0) < (citation.line ?? 0));
  const facts: Fact[] = place ? [{ label: 'First seen', value: `in ${place} (${metrics.replaceAll(' ', ', ')})` }] : [];
  if (good) {
    const tainted = checkpoints.at(-1) === good ? '' : '; later ones hold the bad values';
    facts.push({
      label: 'Checkpoint',
      value: `the last good one is announced at line ${good.citation.line}${tainted}`,
    });
  }
  const action = `Rerun from ${good ? 'the last good checkpoint' : 'the start'} to ${step ? `step ${step}` : 'that point'}, and check ${look} for the first value that is not finite. Do not mask or clamp it.`;
  return {
    facts,
    next: {
      kind: 'check',
      action,
      expect: 'One operation turns finite inputs into a NaN, or one input is already bad.',
      cost,
    },
  };
}
