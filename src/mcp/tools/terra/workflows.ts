import { z } from 'zod';
import { FirstfaultError } from '../../../model/errors.js';
import { batchJobStatus } from '../../../platforms/cromwell/tools/batch.js';
import { extractMetadata } from '../../../platforms/cromwell/tools/extract.js';
import { summariseWorkflow } from '../../../platforms/cromwell/tools/summary.js';
import { BUDGET } from '../../budget.js';
import { estimateTokens } from '../../tokens.js';
import { defineTool, maxTokens, resultOf, type Tool } from '../../tool.js';
import { askAboutWorkflow } from './ask.js';
import { ATTEMPT, fitWhole, MAX_TOKENS, TASK, WORKFLOW } from './common.js';

const record = z.looseObject({});
const missing = z.array(z.string()).optional().describe('What could not be read');

export const getJobMetadata = defineTool({
  name: 'get_job_metadata',
  title: "Get a workflow's metadata",
  description:
    "A workflow's metadata, never whole. summary: tasks counted by status, and the failed ones, subworkflows included and " +
    'like shards grouped. extract: one output or one field.',
  isOpenWorld: true,
  input: z.strictObject({
    ...WORKFLOW,
    mode: z.enum(['summary', 'extract']).default('summary'),
    ...TASK,
    output_name: z
      .string()
      .max(1024)
      .nullish()
      .describe('For extract: an output of task_name, or else of the workflow'),
    field_path: z
      .string()
      .max(1024)
      .nullish()
      .describe('For extract: dots, [n] and *, as in calls.Wf.Task[0].inputs. With task_name, it starts at that task'),
    max_tokens: MAX_TOKENS.describe(`Default: ${BUDGET.summary} for summary, ${BUDGET.reply} for extract`),
  }),
  output: resultOf({
    workflow_id: z.string().optional(),
    workflow_name: z.string().optional(),
    status: z.string().optional(),
    tasks: z.looseObject({ total: z.number(), by_status: z.record(z.string(), z.number()) }).optional(),
    execution_summary: record.optional(),
    failed_tasks: z
      .array(z.looseObject({ name: z.string(), shard: z.number(), attempt: z.number(), error: z.string() }))
      .optional()
      .describe('One example of each failure, with its count and shards'),
    workflow_failures: z.array(record).optional(),
    missing,
    mode: z.string().optional(),
    extracted_data: z.unknown().optional(),
    path_used: z.string().optional(),
    size_chars: z.number().optional(),
    estimated_tokens: z.number().optional(),
  }),
  async run(input, call) {
    if (input.mode === 'summary') {
      if (input.output_name || input.field_path) {
        throw new FirstfaultError('usage', 'output_name and field_path belong to mode "extract"; add that mode.');
      }
      const summary = await askAboutWorkflow(call, input, (access) => summariseWorkflow(access, input));
      return fitWhole(summary, input.max_tokens ?? BUDGET.summary, call);
    }
    const part = await askAboutWorkflow(call, input, (access) => extractMetadata(access, input));
    const json = JSON.stringify(part.extracted_data ?? null);
    const result = { mode: 'extract', ...part, size_chars: json.length, estimated_tokens: estimateTokens(json) };
    return fitWhole(result, input.max_tokens ?? BUDGET.reply, call);
  },
});

export const getBatchJobStatus = defineTool({
  name: 'get_batch_job_status',
  title: "Get a task's Google Batch job",
  description:
    'The Google Batch job behind a task, with the issues in its events and logs: image pulls, preemption, memory, quota. ' +
    'Use it when stderr is empty or the task stopped before its command finished. By default it takes a failed shard.',
  isOpenWorld: true,
  input: z.strictObject({
    ...WORKFLOW,
    ...TASK,
    task_name: z.string().min(1).max(1024).describe('Short or qualified'),
    attempt: ATTEMPT,
    max_tokens: maxTokens(BUDGET.reply),
  }),
  output: resultOf({
    workflow_id: z.string(),
    task_name: z.string(),
    shard_index: z.number(),
    attempt: z.number(),
    batch_job: record,
    detected_issues: z.array(
      z.looseObject({
        issue_type: z.string(),
        description: z.string(),
        severity: z.string(),
        suggestion: z.string(),
        event_description: z.string(),
      }),
    ),
    summary: z.string(),
    cloud_logging_query: z.string().optional(),
    missing,
  }),
  async run(input, call) {
    const status = await askAboutWorkflow(call, input, (access) => batchJobStatus(access, input));
    return fitWhole(status, input.max_tokens, call);
  },
});

/** A tool that passes on the service's own reply. */
function passThrough(route: 'outputs' | 'cost', description: string, fields: z.ZodRawShape): Tool {
  return defineTool({
    name: `get_workflow_${route}`,
    title: `Get a workflow's ${route}`,
    description,
    isOpenWorld: true,
    input: z.strictObject({ ...WORKFLOW, max_tokens: maxTokens(BUDGET.reply) }),
    output: resultOf({ workflowId: z.string().optional(), ...fields }),
    async run(input, call) {
      const body = await askAboutWorkflow(call, input, async ({ service, id, screen }) =>
        screen({ workflowId: id, ...(await service.get<object>(id, `/${route}`)) }),
      );
      return fitWhole(body, input.max_tokens, call);
    },
  });
}

export const getWorkflowOutputs = passThrough('outputs', "A workflow's outputs, by task.", {
  tasks: record.optional(),
});

export const getWorkflowCost = passThrough(
  'cost',
  'What a workflow cost. It comes from billing data, so it may be absent for a recent run.',
  { cost: z.number().nullish() },
);
