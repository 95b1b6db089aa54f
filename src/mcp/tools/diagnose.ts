import { z } from 'zod';
import { diagnoseIn } from '../../features/diagnose/diagnose.js';
import type { Session } from '../../features/session/session.js';
import type { DiagnoseOptions } from '../../gather/options.js';
import type { Report } from '../../model/report.js';
import { BUDGET } from '../budget.js';
import { defineTool, maxTokens, type ToolCall } from '../tool.js';
import { groupReply } from './group.js';
import { reportReply, reportSchema } from './report.js';
import { optionsOf, TARGET_OPTIONS, targetSchema } from './targets.js';

/** A group is taken from the diagnosis that numbered it, so that paging neither shifts nor reads 500 logs again. */
const latest = new WeakMap<Session, { question: string; report: Report }>();

export const diagnose = defineTool({
  name: 'diagnose',
  title: 'Diagnose a job',
  description:
    'Why did a job fail, hang or not start? Reads all its logs and scheduler records, and returns the first fault with quoted ' +
    'evidence, the fallout, what was ruled out and one next step. Many failures come grouped by cause. Start here.',
  isOpenWorld: true,
  input: z.strictObject({
    target: targetSchema
      .optional()
      .describe(
        'Log files, a folder, a glob, a core, a Slurm job id, a Terra link, terra:NAMESPACE/WORKSPACE[/SUBMISSION[/WORKFLOW]] ' +
          "or a gs:// log. Default: the user's latest failed Slurm job",
      ),
    pid: z.int().positive().optional().describe('A running process to inspect as well'),
    baseline: targetSchema.optional().describe('A run that worked: weighs its lines, and adds changes'),
    ...TARGET_OPTIONS,
    group: z.int().positive().optional().describe('Return only this group (from 1), in full and with its members'),
    offset: z.int().nonnegative().default(0).describe('With group: members to skip'),
    max_tokens: maxTokens(BUDGET.summary),
  }),
  output: reportSchema,
  async run({ target = [], pid, baseline, group, offset, max_tokens, ...options }, call) {
    const question = JSON.stringify([target, pid, baseline, options]);
    const earlier = latest.get(call.session);
    const report =
      group !== undefined && earlier?.question === question
        ? earlier.report
        : await diagnoseFor(call, [target].flat(), { ...optionsOf(options), pid, baseline });
    latest.set(call.session, { question, report });
    if (group === undefined) return reportReply(report, max_tokens, call);
    return groupReply(report, { group, offset, maxTokens: max_tokens }, call);
  },
});

export const inspectProcess = defineTool({
  name: 'inspect_process',
  title: 'Inspect a running process',
  description:
    'Is a running job stuck? Samples a process and its workers for several seconds (state, CPU, Python stacks), tells working, ' +
    'compiling, waiting on I/O and deadlocked apart, and names the odd rank out. It sends no signal and changes nothing.',
  isOpenWorld: false,
  input: z.strictObject({
    pid: z.int().positive().describe("The launcher's or the main process's id"),
    log: targetSchema.optional().describe("The run's log files or folder"),
    redact: TARGET_OPTIONS.redact,
    max_tokens: maxTokens(BUDGET.summary),
  }),
  output: reportSchema,
  async run({ pid, log = [], redact, max_tokens }, call) {
    return reportReply(await diagnoseFor(call, [log].flat(), { pid, redact }), max_tokens, call);
  },
});

const RUNNERS_UP = 2;

/** An answer that is not sure comes with the other candidates, so that the caller can weigh them. */
async function diagnoseFor(call: ToolCall, targets: string[], options: DiagnoseOptions): Promise<Report> {
  const { why, ...report } = await call.session.run(call, { ...options, why: true }, (context) =>
    diagnoseIn(context, targets),
  );
  const isSure = report.cause ? report.cause.confidence !== 'possible' : report.outcome !== 'unknown';
  const others = why?.slice(1).filter(({ citation, score }) => citation && score > 0) ?? [];
  const runnersUp = others.slice(0, RUNNERS_UP).map((each) => ({ ...each, signals: [], links: [] }));
  return isSure || runnersUp.length === 0 ? report : { ...report, why: runnersUp };
}
