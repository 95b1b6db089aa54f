import { z } from 'zod';
import { diffIn } from '../../features/diff/diff.js';
import { renderComparison } from '../../render/diff.js';
import { BUDGET, budgetFor, fit } from '../budget.js';
import { prune } from '../prune.js';
import { cutField, defineTool, maxTokens, NOTICE, quotingText, resultOf } from '../tool.js';
import { optionsOf, TARGET_OPTIONS, targetSchema } from './targets.js';

const side = z.looseObject({ outcome: z.string() });
const LONGEST_TEXT = 200;

export const diffRuns = defineTool({
  name: 'diff_runs',
  title: 'Compare a good run with a bad one',
  description:
    'It worked before: what is different? Lists what changed between two runs, the most telling first: modules, versions, ' +
    'resources, script, arguments, inputs, nodes, pace, and where the logs part.',
  isOpenWorld: true,
  input: z.strictObject({
    good: targetSchema.optional().describe('The run that worked. Default: the last good run of the same name'),
    bad: targetSchema.describe('The failed run: any target that diagnose takes'),
    ...TARGET_OPTIONS,
    max_tokens: maxTokens(BUDGET.summary),
  }),
  output: resultOf({
    good: side,
    bad: side,
    changes: z.array(z.looseObject({ what: z.string(), before: z.string().nullable(), after: z.string().nullable() })),
  }),
  async run({ good, bad, max_tokens, ...options }, call) {
    const whole = await call.session.run(call, optionsOf(options), (context) => diffIn(context, good, bad));
    const needed = budgetFor({ data: { notice: NOTICE, ...whole } });
    const largest = whole.changes.length + 1;
    return fit(max_tokens, largest, (size) => {
      const limits = { items: (path: string) => (path === 'changes' ? size : 1), chars: LONGEST_TEXT };
      const { value, lost } = size === largest ? { value: whole, lost: undefined } : prune(whole, limits);
      const { cut } = cutField(lost && call.again(lost, { max_tokens: needed }));
      const text = renderComparison(whole, { most: size });
      return { data: { notice: NOTICE, ...value, cut }, text: quotingText(text, cut) };
    });
  },
});
