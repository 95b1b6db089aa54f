import { formatDuration, plural } from '../../model/format.js';
import type { Cause, Price } from '../../model/report.js';
import { type Category, INTERRUPTIONS } from '../../model/vocabulary.js';
import type { Pace } from '../analysis.js';

/** These need more than one rank to happen at all. */
const NEEDS_PEERS: readonly Category[] = ['hang', 'communication'];
/** Fewer ranks would change these, or tell nothing. */
const NEEDS_FULL_SIZE: readonly Category[] = [
  'host-oom',
  'gpu-oom',
  'killed',
  'gpu-hardware',
  'disk-full',
  'resource-limit',
];
/** Nobody weighs a shorter rerun. */
const COSTLY_SECONDS = 3600;

/** The same workload at the smallest size that can still fail, as the cost of a rerun. */
export function smallestRerun(
  { category, rank }: Cause,
  rankCount: number,
  { last, evaluation, secondsPerStep = 0 }: Pace,
  failedAt?: string,
): Price {
  if (INTERRUPTIONS.includes(category)) return { cost: 'One more run, or the rest of the work from a checkpoint.' };
  const steps = last?.step === undefined || last.counter === 'percent' ? undefined : Number(failedAt ?? last.step + 1);
  const seconds = (steps ?? 0) * secondsPerStep;
  const time = seconds >= 1 ? ` (${evaluation ? 'over' : 'about'} ${formatDuration(seconds)} from the start)` : '';
  const length =
    steps === undefined
      ? 'as far as the failure'
      : `through ${last?.counter} ${steps}${evaluation ? ' and its evaluation' : ''}${time}`;
  const size = NEEDS_PEERS.includes(category)
    ? plural(2, 'rank')
    : `one rank${rank === null ? '' : ` with rank ${rank}'s inputs`}`;
  const smaller = rankCount <= 1 || NEEDS_FULL_SIZE.includes(category) ? '' : ` Try ${size} first, if it fits.`;
  return { cost: `One rerun ${length}.${smaller}`, ...(seconds >= COSTLY_SECONDS && { costly: true }) };
}
