import type { Curve, Quantity } from '../model/curve.js';

export type Meaning = Pick<Curve, 'quantity' | 'stage'> & { scale: number };

/** Measured on other data, or a setting, a spread or an extreme: none follows the training itself. */
const BESIDE =
  /(?:^|_)(?:val|valid|validation|eval|evaluation|test|dev|best|min|max|std|var|coeff?|weight|scale|scaler|target|clip|limit|eps|sum|count|per_token)(?:_|$)/;
/** Losses that are not a model's. */
const PHYSICAL = /(?:energy|packet|heat|mass|particle|power|path|pressure|signal|water)_loss/;
const STAGES =
  'rollout|train|data|reader|load|forward|backward|fwd|bwd|optimizer|optim|reward|gen|comm|sync|allreduce|save|io';
const UNIT = '(?:_(?:s|secs?|seconds|ms))?$';

const QUANTITIES: [Quantity, RegExp][] = [
  [
    'step-time',
    new RegExp(
      `(?:(?:^|_)(?:(?:step(?:_e2e)?|iter(?:ation)?|batch)_(?:time|cost)|time_per_(?:step|iter(?:ation)?))|^tim(?:e|ing_s)_(?:step|total|e2e))${UNIT}`,
    ),
  ],
  ['gradient', /(?:^|_)(?:grad(?:ient)?s?_?norm|gnorm)$/],
  ['kl', /(?:^|_)kl(?:_(?:div(?:ergence)?|loss|mean))?$/],
  ['ratio', /^(?:(?:train|policy|actor|importance|ppo)_)*ratio(?:_mean)?$/],
  ['reward', /(?:^|_)rewards?(?:_mean)?$|^critic_score_mean$/],
  ['logprob', /(?:^|_)log_?probs?_mean$/],
  ['loss', /(?:^|_)loss(?:_(?:step|epoch|train|total|mean|avg))?$/],
];
const STAGE_TIME = new RegExp(
  `(?:^|_)(${STAGES})_(?:time|cost)${UNIT}|^time_(${STAGES})${UNIT}|^timing_s_((?!agent_loop|\\w*profile)\\w+)$`,
);

/** What a program's name for a measurement means; undefined for one that says nothing of how training goes. */
export function meaningOf(name: string): Meaning | undefined {
  const words = name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_')
    .replace(/^_|_$/g, '');
  if (BESIDE.test(words) || PHYSICAL.test(words)) return undefined;
  const scale = words.endsWith('_ms') ? 0.001 : 1;
  const [quantity] = QUANTITIES.find(([, pattern]) => pattern.test(words)) ?? [];
  // verl times its reward function as `timing_s/reward`.
  const stage = quantity === 'step-time' ? undefined : STAGE_TIME.exec(words)?.slice(1).find(Boolean);
  if (stage) return { quantity: 'stage-time', stage, scale };
  return quantity && { quantity, scale };
}

/** Also reads `nan`, `-inf` and `Infinity`. */
export function numberOf(text: string): number {
  return /^[-+]?inf/i.test(text) ? (text.startsWith('-') ? -1 : 1) * Number.POSITIVE_INFINITY : Number(text);
}
