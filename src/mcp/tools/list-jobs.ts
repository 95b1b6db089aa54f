import { z } from 'zod';
import { listIn } from '../../features/list/run.js';
import { plural } from '../../model/format.js';
import { renderList } from '../../render/sweep/list.js';
import { BUDGET, budgetFor, fit } from '../budget.js';
import { cutField, defineTool, maxTokens, NOTICE, quotingText, resultOf } from '../tool.js';
import { TARGET_OPTIONS } from './targets.js';

export const listJobs = defineTool({
  name: 'list_jobs',
  title: 'List recent jobs',
  description:
    'Which jobs failed lately, and why? A line for each, newest first, with its true outcome and cause. Give an id or a name from it to diagnose.',
  isOpenWorld: true,
  input: z.strictObject({
    folder: z.string().min(1).max(4096).optional().describe("A folder of logs; without it, the user's Slurm jobs"),
    name: z.string().max(200).optional().describe('Only jobs whose name holds this'),
    since: z.string().optional().describe('36h, 7d (the default for Slurm) or 2025-06-01'),
    until: z.string().optional(),
    limit: z.int().positive().max(1000).default(20),
    redact: TARGET_OPTIONS.redact,
    cluster: TARGET_OPTIONS.cluster,
    max_tokens: maxTokens(BUDGET.summary),
  }),
  output: resultOf({ jobs: z.array(z.looseObject({ id: z.string(), outcome: z.string() })), hasMore: z.boolean() }),
  async run({ folder, max_tokens, redact, cluster, ...filter }, call) {
    const whole = await call.session.run(call, { redact, cluster }, (context) =>
      listIn(context, folder, { ...context.options, ...filter }),
    );
    const jobs = whole.jobs.map(({ id, name, ended, outcome, category, summary }) => ({
      id,
      name,
      ended,
      outcome,
      category,
      summary,
    }));
    const needed = budgetFor({ data: { notice: NOTICE, ...whole, jobs }, text: quotingText(await renderList(whole)) });
    return fit(max_tokens, jobs.length, async (count) => {
      const { cut } = cutField(
        count < jobs.length && call.again(plural(jobs.length - count, 'older job'), { max_tokens: needed }),
        count === jobs.length && whole.hasMore && call.again('older jobs', { limit: Math.min(1000, 2 * filter.limit) }),
      );
      const text = await renderList({ ...whole, jobs: whole.jobs.slice(0, count), hasMore: false });
      return { data: { notice: NOTICE, ...whole, jobs: jobs.slice(0, count), cut }, text: quotingText(text, cut) };
    });
  },
});
