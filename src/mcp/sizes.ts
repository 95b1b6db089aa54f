import { budgetFor, fit, type Reply } from './budget.js';
import { type Limits, prune } from './prune.js';
import { type Cut, cutField, type ToolCall } from './tool.js';

/** Ever fuller. Every group's headline and the cause outlast a group's details, its members and the lesser clues. */
export const STEPS = [
  { groups: 0, detailed: 0, members: 0, evidence: 1, clues: 0, chars: 80 },
  { groups: 1, detailed: 0, members: 0, evidence: 1, clues: 0, chars: 160 },
  { groups: 3, detailed: 0, members: 0, evidence: 1, clues: 0, chars: 240 },
  { groups: 5, detailed: 0, members: 1, evidence: 1, clues: 1, chars: 320 },
  { groups: 8, detailed: 0, members: 1, evidence: 2, clues: 1, chars: 400 },
  { groups: 12, detailed: 0, members: 1, evidence: 2, clues: 2, chars: 400 },
  { groups: 12, detailed: 2, members: 1, evidence: 2, clues: 2, chars: 400 },
  { groups: 12, detailed: 3, members: 2, evidence: 2, clues: 3, chars: 500 },
  { groups: 20, detailed: 5, members: 3, evidence: 3, clues: 4, chars: 600 },
  { groups: 40, detailed: 10, members: 5, evidence: 6, clues: 8, chars: 1000 },
  { groups: 200, detailed: 200, members: 10, evidence: 20, clues: 50, chars: 4000 },
] as const;

type Step = (typeof STEPS)[number];

/** The largest of `fit`'s sizes, which cuts nothing. */
export const LARGEST_STEP = STEPS.length;

export function limitsAt(size: number): Limits {
  const step = STEPS[size];
  if (!step) return { items: () => Number.POSITIVE_INFINITY, chars: Number.POSITIVE_INFINITY };
  return { items: (path) => mostItems(path, step), chars: step.chars };
}

function mostItems(path: string, step: Step): number {
  if (path === 'groups') return step.groups;
  if (path === 'groups[].members') return step.members;
  if (path === 'groups[].evidence') return step.evidence >> 1;
  if (path.endsWith('evidence')) return step.evidence;
  if (path.endsWith('ranks')) return 8 * step.evidence;
  // One hypothesis with its case against is worth more than two without.
  return path === 'facts' || path.includes('[]') ? 2 * step.clues : step.clues;
}

/** The reply for as much of a result as fits, with the call that gets the rest. */
export function fitPruned<Whole>(
  whole: Whole,
  maxTokens: number,
  call: ToolCall,
  replyOf: (value: Whole, cut?: Cut[]) => Reply,
): Promise<Reply> {
  const needed = budgetFor(replyOf(whole));
  return fit(maxTokens, LARGEST_STEP, (size) => {
    const { value, lost } = prune(whole, limitsAt(size));
    return replyOf(value, cutField(lost && call.again(lost, { max_tokens: needed })).cut);
  });
}
