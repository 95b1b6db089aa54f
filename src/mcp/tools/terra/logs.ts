import { z } from 'zod';
import type { ByteSource } from '../../../model/evidence.js';
import { formatCount } from '../../../model/format.js';
import { type TaskLog, type TaskLogs, workflowLogs } from '../../../platforms/cromwell/tools/logs.js';
import { maskSecrets } from '../../../privacy/secrets.js';
import { fit, type Reply } from '../../budget.js';
import { type Cut, cutField, defineTool, NOTICE, resultOf, type ToolCall } from '../../tool.js';
import { askAboutWorkflow } from './ask.js';
import { ATTEMPT, budgetOf, MAX_TOKENS, OFFSET, TASK, WORKFLOW } from './common.js';
import { type Excerpt, readExcerpt, showExcerpt } from './excerpt.js';

const USUAL_CHARS = 25_000;
const FEWEST_CHARS = 100;
const MOST_ENTRIES = 20;
/** How finely a log's length is fitted to the budget. */
const LENGTHS = 50;
/** No more of a log than this many characters a token can be shown. */
const CHARS_PER_TOKEN = 8;

const input = z.strictObject({
  ...WORKFLOW,
  fetch_content: z.boolean().default(false),
  truncate: z.boolean().default(true).describe('False: as much of each log as max_tokens holds'),
  max_chars: z
    .int()
    .min(FEWEST_CHARS)
    .default(USUAL_CHARS)
    .describe('For each log: a fifth from its start, the rest from its end'),
  ...TASK,
  attempt: ATTEMPT,
  offset: OFFSET,
  max_tokens: MAX_TOKENS,
});

export const getWorkflowLogs = defineTool({
  name: 'get_workflow_logs',
  title: "Get a workflow's logs",
  description:
    "The log URLs of a workflow's tasks, failed ones first. fetch_content adds the logs of one failed task of each kind, " +
    'or of task_name: their start, their end, and the lines around a cause in between.',
  isOpenWorld: true,
  input,
  output: resultOf({
    workflow_id: z.string(),
    workflow_name: z.string().optional(),
    status: z.string().optional(),
    task_count: z.number(),
    fetch_content: z.boolean(),
    logs: z
      .record(
        z.string(),
        z.looseObject({
          stderr_url: z.string().optional(),
          stdout_url: z.string().optional(),
          status: z.string().optional(),
          attempt: z.number(),
          shard: z.number(),
          stderr: z.string().optional(),
          stdout: z.string().optional(),
          stderr_truncated: z.boolean().optional(),
          stdout_truncated: z.boolean().optional(),
        }),
      )
      .describe('By task, as Workflow.Task[shard]'),
  }),
  async run(given, call) {
    const maxTokens = budgetOf(given.max_tokens, !given.truncate || given.max_chars > USUAL_CHARS);
    const chars = Math.min(given.truncate ? given.max_chars : Number.POSITIVE_INFINITY, maxTokens * CHARS_PER_TOKEN);
    const found = await askAboutWorkflow(call, given, (access) => {
      const excerptOf = (log: ByteSource, causeLine: number | undefined): Promise<Excerpt> =>
        readExcerpt(log, { mostChars: chars, causeLine }, { ...access.context.options, scrub: maskSecrets });
      return workflowLogs(access, {
        ...given,
        limit: MOST_ENTRIES,
        excerptOf: given.fetch_content ? excerptOf : undefined,
      });
    });
    return logsReply(found, { ...given, maxTokens, chars }, call);
  },
});

type Found = Awaited<ReturnType<typeof workflowLogs<Excerpt>>>;
type Showing = z.output<typeof input> & { maxTokens: number; chars: number };

/** The budget goes first to the log that matters in each task, then to its other logs, then to more tasks' URLs. */
function logsReply({ entries, ...about }: Found, showing: Showing, call: ToolCall): Promise<Reply> {
  const { offset, fetch_content, maxTokens, chars } = showing;
  const withContent = Math.max(1, entries.findLastIndex((entry) => entry.content.length > 0) + 1);
  const lengthAt = (size: number): number => Math.max(FEWEST_CHARS, Math.floor(chars * Math.min(1, size / LENGTHS)));
  return fit(maxTokens, 2 * LENGTHS + entries.length, (size) => {
    const lengths = { main: lengthAt(size), other: Math.max(lengthAt(size / 20), lengthAt(size - LENGTHS)) };
    const count = size === 0 ? 1 : Math.max(withContent, size - 2 * LENGTHS);
    const shown = entries.slice(0, count).map((entry) => showTask(entry, lengths));
    const left = about.task_count - offset - shown.length;
    const unread = entries.slice(0, count).find((entry) => entry.isFailed && entry.content.length === 0);
    const cuts = cutField(
      ...shown.flatMap(({ cuts }) => cuts),
      fetch_content &&
        unread &&
        call.again("the other failed tasks' content, one at a time", { task_name: unread.key, offset: undefined }),
      left > 0 && call.again(`${formatCount(left)} more tasks`, { offset: offset + shown.length }),
    );
    const logs = Object.fromEntries(shown.map(({ key, fields }) => [key, fields]));
    return { data: { ...(fetch_content && { notice: NOTICE }), ...about, fetch_content, logs, ...cuts } };
  });
}

function showTask({ key, fields, content }: TaskLogs<Excerpt>, lengths: { main: number; other: number }) {
  const main = content.find(({ excerpt }) => excerpt?.causeLine) ?? content.find(({ excerpt }) => excerpt?.head);
  const logs = content.map((log) => showLog(log, log === main ? lengths.main : lengths.other));
  return {
    key,
    fields: Object.assign({}, fields, ...logs.map((log) => log.fields)),
    cuts: logs.map((log) => log.cut),
  };
}

function showLog({ stream, url, excerpt, problem }: TaskLog<Excerpt>, chars: number): { fields: object; cut?: Cut } {
  if (!excerpt) return { fields: { [`${stream}_error`]: problem } };
  const { text, gap } = showExcerpt(excerpt, chars);
  const fields = {
    [stream]: text,
    [`${stream}_truncated`]: gap !== undefined,
    [`${stream}_cause_line`]: excerpt.causeLine,
  };
  if (!gap) return { fields };
  const what = `lines ${gap.from} to ${gap.to} of ${stream}`;
  return { fields, cut: { what, tool: 'read_log', arguments: { file: url, start_line: gap.from } } };
}
