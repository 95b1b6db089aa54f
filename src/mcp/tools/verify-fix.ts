import { z } from 'zod';
import { verifyIn } from '../../features/verify/verify.js';
import { renderVerification } from '../../render/verify.js';
import { BUDGET } from '../budget.js';
import { fitPruned } from '../sizes.js';
import { defineTool, maxTokens, NOTICE, quotingText, resultOf } from '../tool.js';
import { causeSchema, nextSchema } from './report.js';
import { optionsOf, TARGET_OPTIONS, targetSchema } from './targets.js';

const side = z.looseObject({ outcome: z.string(), cause: causeSchema.nullable(), step: z.number().nullable() });

export const verifyFix = defineTool({
  name: 'verify_fix',
  title: 'Verify a fix',
  description:
    'Did a change fix the fault? Compares a failed run with a later one: fixed, the same fault, a new fault, or not yet as far ' +
    'as the failing step. Warns when the later run passes only by falling back to a slower path.',
  isOpenWorld: true,
  input: z.strictObject({
    before: targetSchema.describe('The failed run: any target that diagnose takes'),
    after: targetSchema.describe('The run after the change'),
    ...TARGET_OPTIONS,
    max_tokens: maxTokens(BUDGET.summary),
  }),
  output: resultOf({
    result: z.string().describe('fixed, same-fault, new-fault, not-reached or inconclusive'),
    summary: z.string(),
    before: side,
    after: side,
    warnings: z.array(z.looseObject({ summary: z.string() })),
    next: nextSchema.nullable(),
  }),
  async run({ before, after, max_tokens, ...options }, call) {
    const whole = await call.session.run(call, optionsOf(options), (context) => verifyIn(context, before, after));
    return fitPruned(whole, max_tokens, call, (value, cut) => ({
      data: { notice: NOTICE, ...value, cut },
      text: quotingText(renderVerification(value), cut),
    }));
  },
});
