import { z } from 'zod';
import { formatCount } from '../../../model/format.js';
import type { TerraPlace } from '../../../platforms/cromwell/gather/terra/client.js';
import { BUDGET, budgetFor, fit, type Reply } from '../../budget.js';
import { type Limits, prune } from '../../prune.js';
import { cutField, NOTICE, type ToolCall } from '../../tool.js';

const name = z.string().min(1).max(256);

export const WORKSPACE = { workspace_namespace: name, workspace_name: name };
export const SUBMISSION = { ...WORKSPACE, submission_id: name };
export const WORKFLOW = {
  ...z.object(SUBMISSION).partial().shape,
  workflow_id: name,
  cromwell: z.string().max(2048).optional().describe("A server's URL, in place of the workspace and submission"),
};

export const TASK = {
  task_name: z.string().max(1024).nullish().describe('Short or qualified'),
  shard_index: z.int().min(-1).nullish(),
};

export const ATTEMPT = z.int().positive().nullish().describe('From 1. Default: the last');
export const OFFSET = z.int().nonnegative().default(0).describe('Entries to skip');

/** For a tool that has a limit of its own: raising that limit raises the budget too. */
export const MAX_TOKENS = z
  .int()
  .min(BUDGET.least)
  .max(BUDGET.most)
  .optional()
  .describe(`The most tokens in the reply. Default: ${BUDGET.reply}, or ${BUDGET.raised} once another limit is raised`);

export function budgetOf(maxTokens: number | undefined, isLimitRaised: boolean): number {
  return maxTokens ?? (isLimitRaised ? BUDGET.raised : BUDGET.reply);
}

export function placeOf(input: {
  workspace_namespace: string;
  workspace_name: string;
  submission_id?: string;
  workflow_id?: string;
}): TerraPlace {
  const { workspace_namespace: namespace, workspace_name: workspace } = input;
  return { namespace, workspace, submissionId: input.submission_id, workflowId: input.workflow_id };
}

/** Sizes for `fit`, ever fuller: the most entries of a list, and characters of a text. The last cuts nothing. */
const SIZES: [number, number][] = [
  [1, 100],
  [1, 400],
  [2, 400],
  [3, 400],
  [4, 600],
  [5, 600],
  [7, 600],
  [10, 1000],
  [20, 2000],
  [40, 4000],
  [80, 8000],
  [160, 16_000],
  [500, 50_000],
  [2000, 200_000],
  [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY],
];

/** Objects with more keys than this are maps, such as a workflow's inputs. */
const MOST_FIELDS = 16;

function limitsAt(size: number): Limits {
  const [items, chars] = SIZES[size] as [number, number];
  return { items: () => items, keys: () => Math.max(items, MOST_FIELDS), chars };
}

/** A result whole, or with its lists and texts shortened alike. */
export function fitWhole(whole: object, maxTokens: number, call: ToolCall): Promise<Reply> {
  const data = { notice: NOTICE, ...JSON.parse(JSON.stringify(whole)) };
  return fit(maxTokens, SIZES.length - 1, (size) => {
    const { value, lost } = prune(data, limitsAt(size));
    return { data: { ...value, ...cutField(lost && call.again(lost, { max_tokens: budgetFor({ data }) })) } };
  });
}

interface Paging {
  noun: string;
  offset: number;
  /** Null, or below 1, for all. */
  limit: number | null;
  maxTokens: number;
}

export function isAbove(limit: number | null, usual: number): boolean {
  return limit === null || limit <= 0 || limit > usual;
}

/** As many rows as fit. Rows are shortened only if the first does not fit whole. */
export function fitRows<Row>(
  all: readonly Row[],
  { noun, offset, limit, maxTokens }: Paging,
  call: ToolCall,
  wrap: (rows: Row[]) => object,
): Promise<Reply> {
  const rows = all.slice(offset, limit !== null && limit > 0 ? offset + limit : undefined);
  const whole = SIZES.length - 1;
  return fit(maxTokens, whole + rows.length, (size) => {
    const shown = rows.slice(0, Math.max(1, size - whole));
    const { value, lost } = prune({ [noun]: shown }, limitsAt(Math.min(size, whole)));
    const left = all.length - offset - shown.length;
    const cuts = cutField(
      lost && call.again(lost, { max_tokens: budgetFor({ data: wrap(shown) }) + BUDGET.least }),
      left > 0 && call.again(`${formatCount(left)} more ${noun}`, { offset: offset + shown.length }),
    );
    return { data: { notice: NOTICE, ...wrap(value[noun] ?? []), ...cuts } };
  });
}
