import { z } from 'zod';
import { explainRule as explain } from '../../features/rules.js';
import { renderRule } from '../../render/rules.js';
import { BUDGET } from '../budget.js';
import { fitPruned } from '../sizes.js';
import { defineTool, maxTokens, notesOf, resultOf } from '../tool.js';

export const explainRule = defineTool({
  name: 'explain_rule',
  title: 'Explain a rule',
  description: "What the message behind a diagnosis's cause.rule means, what it does not prove, and the usual remedy.",
  isOpenWorld: false,
  input: z.strictObject({
    id: z.string().min(1).max(200).describe('A rule id, family/name'),
    max_tokens: maxTokens(BUDGET.reply),
  }),
  output: resultOf({
    id: z.string(),
    role: z.string().describe('start: may start a failure; follow: only follows one; noise'),
    category: z.string().nullable(),
    summary: z.string(),
    caveat: z.string().nullable().describe('What a match does not prove'),
    advice: z.string().nullable(),
    source: z.string().describe('The program that prints the message'),
    matches: z.array(z.string()),
    rejects: z.array(z.string()),
  }),
  async run({ id, max_tokens }, call) {
    return fitPruned(await explain(id, call.session.options), max_tokens, call, (rule, cut) => ({
      data: { ...rule, cut },
      text: [renderRule(rule).trimEnd(), ...notesOf(cut)].join('\n'),
    }));
  },
});
