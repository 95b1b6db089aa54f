import { z } from 'zod';
import { explainRule as explain } from '../../features/rules.js';
import { renderRule } from '../../render/rules.js';
import { BUDGET, budgetFor, fit } from '../budget.js';
import { prune } from '../prune.js';
import { cutField, defineTool, maxTokens, notesOf, resultOf } from '../tool.js';
import { LARGEST_STEP, limitsAt } from './report.js';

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
  async run({ id, max_tokens }, { session, again }) {
    const rule = await explain(id, session.options);
    return fit(max_tokens, LARGEST_STEP, (size) => {
      const { value, lost } = prune(rule, limitsAt(size));
      const { cut } = cutField(lost && again(lost, { max_tokens: budgetFor({ data: rule }) }));
      return { data: { ...value, cut }, text: [renderRule(value).trimEnd(), ...notesOf(cut)].join('\n') };
    });
  },
});
