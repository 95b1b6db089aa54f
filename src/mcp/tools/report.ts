import { z } from 'zod';
import type { Group, Report } from '../../model/report.js';
import { renderScreen, renderText } from '../../render/text/report.js';
import { BUDGET, budgetFor, fit, type Reply, tokensOf } from '../budget.js';
import { prune } from '../prune.js';
import { LARGEST_STEP, limitsAt, STEPS } from '../sizes.js';
import { type Cut, cutField, NOTICE, quotingText, resultOf, type ToolCall } from '../tool.js';

const citation = z.looseObject({ file: z.string(), line: z.number().nullable(), text: z.string() });
const records = z.array(z.looseObject({})).optional();

export const causeSchema = z.looseObject({
  category: z.string(),
  confidence: z.string().describe('confirmed, likely or possible'),
  summary: z.string(),
  rank: z.number().nullable(),
  ranks: z.array(z.number()),
  stage: z.string().nullable(),
  evidence: z.array(citation).describe("The fault's own line first"),
  rule: z.string().nullable().describe('For explain_rule'),
});

export const nextSchema = z.looseObject({
  action: z.string(),
  command: z.string().optional(),
  expect: z.string(),
  cost: z.string(),
});

export const reportSchema = resultOf({
  schemaVersion: z.number(),
  subject: z.looseObject({ kind: z.string(), label: z.string() }),
  outcome: z.string().describe('failed, succeeded, hung, pending, running or unknown'),
  cause: causeSchema.nullable().optional().describe('The first fault; null when nothing went wrong; absent with group'),
  groups: z
    .array(z.looseObject({ category: z.string(), count: z.number(), summary: z.string(), members: records }))
    .describe('Failed array tasks, shards or workflows by cause, largest first'),
  otherFaults: records,
  fallout: records,
  ruledOut: records,
  facts: records,
  hypotheses: records,
  missing: records,
  lastWords: records.describe('The last unusual lines, when the answer is not sure'),
  why: records.describe('The runners-up, likewise'),
  otherRuns: records,
  next: nextSchema.nullable().optional(),
});

export function reportReply(report: Report, maxTokens: number, call: ToolCall): Promise<Reply> {
  const data = { notice: NOTICE, ...report };
  const fullText = quotingText(renderText(report, { verbose: true }));
  // Only a raised budget brings the full text.
  const getAll = (what: string): Cut =>
    call.again(what, { max_tokens: Math.max(BUDGET.summary + 100, budgetFor({ data, text: fullText })) });
  const { groups } = report;
  const { cut: groupCuts = [] } = cutField(groups.length > 0 && groupCut(call, groups.length));

  function screenOf(shown: Report, lost: string | undefined): string {
    const { text, isCut } = renderScreen(shown, { seeRest: '(see below)' });
    const what = lost ?? (isCut && 'what is marked "see below"');
    return quotingText(text, what ? [getAll(what), ...groupCuts] : []);
  }

  // The text is the terser form, so it often has room for what the JSON leaves out.
  const texts = [...(maxTokens > BUDGET.summary ? [fullText] : []), screenOf(report, undefined)];
  const text = texts.find((each) => tokensOf({ data: {}, text: each }, maxTokens) <= maxTokens);
  return fit(maxTokens, LARGEST_STEP, (size) => {
    const step = STEPS[size];
    if (!step) return { data, text: text ?? fullText };
    const brief = groups.map((group, index) => (index > 0 && index < step.detailed ? group : headline(group)));
    const { value, lost } = prune({ ...report, groups: brief }, limitsAt(size));
    const cuts = cutField(lost && getAll(lost), ...(step.groups > 0 ? groupCuts : []));
    return { data: { notice: NOTICE, ...value, ...cuts }, text: text ?? screenOf(value, lost) };
  });
}

/** The first group's evidence and next step are the report's own, so it never needs more. */
function headline(group: Group): Group {
  return { ...group, evidence: [], next: null };
}

function groupCut(call: ToolCall, groups: number): Cut {
  const which = groups === 1 ? 'the group' : `each group (1 to ${groups})`;
  return call.again(`the full evidence, next step and members of ${which}`, { group: 1 });
}
