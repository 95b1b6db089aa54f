import type { Observation } from '../../model/event.js';
import { formatDuration, plural } from '../../model/format.js';
import type { Cause, NextStep } from '../../model/report.js';
import { type Advice, word } from '../../model/rule.js';
import type { Category } from '../../model/vocabulary.js';
import type { Rulebook } from '../../rules/rulebook.js';
import type { Pace } from '../analysis.js';

/** These need more than one rank to happen at all. */
const NEEDS_PEERS: readonly Category[] = ['hang', 'communication'];
/** Fewer ranks would change these, or tell nothing. */
const NEEDS_FULL_SIZE: readonly Category[] = [
  'host-oom',
  'gpu-oom',
  'time-limit',
  'preempted',
  'node-failure',
  'cancelled',
  'killed',
  'gpu-hardware',
  'disk-full',
  'resource-limit',
];

const DUMP_STACKS: Advice = {
  kind: 'check',
  action:
    'Rerun, and when the output stops, look at the stacks of the stalled process. More time will not cure a stall.',
  command: 'firstfault --pid PID',
  expect: 'The stack shows the lock, read or peer that it waits for.',
};

/** The same workload at the smallest size that can still fail, as the cost of a rerun. */
export function smallestRerun(
  { category, rank }: Cause,
  rankCount: number,
  { last, secondsPerStep }: Pace,
  failedAt?: string,
): string {
  const steps = last?.step === undefined || last.counter === 'percent' ? undefined : Number(failedAt ?? last.step + 1);
  const time =
    steps !== undefined && secondsPerStep && steps * secondsPerStep >= 1
      ? ` (about ${formatDuration(steps * secondsPerStep)} from the start)`
      : '';
  const length = steps === undefined ? 'as far as the failure' : `through ${last?.counter} ${steps}${time}`;
  if (rankCount <= 1 || NEEDS_FULL_SIZE.includes(category)) return `One rerun ${length}.`;
  const size = NEEDS_PEERS.includes(category)
    ? plural(2, 'rank')
    : `one rank${rank === null ? '' : ` with rank ${rank}'s inputs`}`;
  return `One rerun ${length}. Try ${size} first, if it fits.`;
}

/** The rule's advice in this job's words; for an error that no rule knows, the way to its code. */
export function nextStepFor(event: Observation, cause: Cause, rerun: string, rulebook: Rulebook): NextStep {
  const rule = rulebook.get(event.rule);
  const advice = rule?.role === 'start' ? rule.advice : cause.category === 'hang' ? DUMP_STACKS : readTheError(cause);
  const { captures } = event;
  const command = typeof advice.command === 'function' ? advice.command(captures) : advice.command;
  const action = word(advice.action, captures);
  const needsRerun =
    advice.kind === 'fix' || advice.kind === 'retry' || /\b(?:rerun|restart|resubmit|rebuild|run)\b/i.test(action);
  return {
    kind: advice.kind,
    action,
    command,
    expect: word(advice.expect, captures),
    cost: advice.cost ?? (needsRerun ? rerun : 'A few minutes, and no rerun.'),
  };
}

function readTheError({ owner, evidence: [first] }: Cause): Advice {
  if (owner?.frame) {
    return {
      kind: 'check',
      action: `Open ${owner.frame}, and rerun with the values that reach that line printed.`,
      expect: 'One of them is not what the code assumes. Mend it where it is made.',
    };
  }
  const place = first?.line ? ` at line ${first.line}` : '';
  return {
    kind: 'check',
    action: `Act on the program's own message${place}, then rerun that command alone, on a small input.`,
    expect: 'The message is gone. If it stays, the short run is the reproduction to send to its authors.',
  };
}
