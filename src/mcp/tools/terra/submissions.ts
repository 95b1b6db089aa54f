import { z } from 'zod';
import { formatCount } from '../../../model/format.js';
import * as api from '../../../platforms/cromwell/tools/submissions.js';
import { BUDGET } from '../../budget.js';
import { defineTool, maxTokens, resultOf } from '../../tool.js';
import { askTerra } from './ask.js';
import { budgetOf, fitRows, isAbove, MAX_TOKENS, OFFSET, placeOf, SUBMISSION, WORKSPACE } from './common.js';

const USUAL = { submissions: 20, workflows: 10 };

export const listWorkspaces = defineTool({
  name: 'list_workspaces',
  title: 'List Terra workspaces',
  description: 'The Terra workspaces that the user can see, newest first.',
  isOpenWorld: true,
  input: z.strictObject({ offset: OFFSET, max_tokens: maxTokens(BUDGET.reply) }),
  output: resultOf({
    result: z.array(
      z.looseObject({
        namespace: z.string(),
        name: z.string(),
        created_by: z.string().optional(),
        created_date: z.string().optional(),
      }),
    ),
    total: z.number(),
  }),
  async run({ offset, max_tokens }, call) {
    const { rows } = await askTerra(call, undefined, async (access) => ({ rows: await api.listWorkspaces(access) }));
    const paging = { noun: 'workspaces', offset, limit: null, maxTokens: max_tokens };
    return fitRows(rows, paging, call, (result) => ({ result, total: rows.length }));
  },
});

export const listSubmissions = defineTool({
  name: 'list_submissions',
  title: 'List submissions',
  description: "A Terra workspace's submissions, newest first. Done says nothing of success: see workflowStatuses.",
  isOpenWorld: true,
  input: z.strictObject({
    ...WORKSPACE,
    limit: z.int().nullable().default(USUAL.submissions).describe('Null or 0 for all'),
    status: z.string().nullish().describe('Submitted, Done, Aborted…, or Failed for those with a failed workflow'),
    submitter: z.string().nullish().describe('An exact e-mail address'),
    workflow_name: z.string().nullish().describe('An exact method configuration name'),
    offset: OFFSET,
    max_tokens: MAX_TOKENS,
  }),
  output: resultOf({ result: z.array(z.looseObject({})).describe("Terra's own rows"), total: z.number() }),
  async run(input, call) {
    const { limit, offset } = input;
    const place = placeOf(input);
    const { rows } = await askTerra(call, place, async (access) => ({
      rows: await api.listSubmissions(access, place, input),
    }));
    const maxTokens = budgetOf(input.max_tokens, isAbove(limit, USUAL.submissions));
    const paging = { noun: 'submissions', offset, limit, maxTokens };
    return fitRows(rows, paging, call, (result) => ({ result, total: rows.length }));
  },
});

export const getSubmissionStatus = defineTool({
  name: 'get_submission_status',
  title: 'Get a submission',
  description:
    "A Terra submission's workflows counted by status, then listed with the failed ones first. For why they failed, use diagnose.",
  isOpenWorld: true,
  input: z.strictObject({
    ...SUBMISSION,
    max_workflows: z.int().nullable().default(USUAL.workflows).describe('Null or 0 for all'),
    include_inputs: z.boolean().default(false),
    offset: OFFSET,
    max_tokens: MAX_TOKENS,
  }),
  output: resultOf({
    submission_id: z.string(),
    status: z.string().optional(),
    submission_date: z.string().optional(),
    workflow_count: z.number(),
    status_summary: z.record(z.string(), z.number()),
    workflows: z.array(z.looseObject({})).describe("Terra's own rows. One that never started has no workflowId"),
    note: z.string(),
  }),
  async run(input, call) {
    const { max_workflows: limit, offset } = input;
    const place = placeOf(input);
    const status = await askTerra(call, place, (access) => api.submissionStatus(access, place, input.include_inputs));
    const maxTokens = budgetOf(input.max_tokens, isAbove(limit, USUAL.workflows));
    return fitRows(status.workflows, { noun: 'workflows', offset, limit, maxTokens }, call, (workflows) => ({
      ...status,
      workflows,
      note: `Showing ${formatCount(workflows.length)} of ${formatCount(status.workflow_count)} workflows, failed ones first.`,
    }));
  },
});
