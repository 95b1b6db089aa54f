import pLimit from 'p-limit';
import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { MissingEvidence } from '../../../model/report.js';
import type { Driver } from '../../platform.js';
import { chooseFailures, isFailed, lastAttempt, lineage, type Shard } from '../diagnosis/calls.js';
import { submissionReport, terraMessages, type WorkflowResult, workflowReport } from '../diagnosis/report.js';
import { setupOf } from '../diagnosis/setup.js';
import { refuseArchived } from '../records/archived.js';
import { type Submission, type SubmissionRow, UNFINISHED } from '../workflow.js';
import { expandSubworkflows } from './expand.js';
import { diagnoseHalt } from './halt.js';
import { liveOrigin, type OpenSubmission, type OpenWorkflow } from './origin.js';
import { OtherWorkflows } from './other-workflows.js';
import { identifyBucket, identifyShard, identifySubmission, keepRecord } from './record.js';
import { ShardRuns } from './shard-runs.js';

const MOST_FAILURES = 1000;
const MANY_FAILURES = 64;
/** Within a submission, a few shards tell a workflow's causes well enough. */
const SHARDS_PER_WORKFLOW = 12;
/** How many workflows, and how many shards, are being read at once. */
const AT_ONCE = 32;

/** Reads the failures of a workflow or a submission, a bounded number at a time. */
export class Survey {
  private readonly inTurn = pLimit(AT_ONCE);
  private readonly limit: number;
  private failedWorkflows = 0;

  private readonly context: Context;

  constructor(private readonly driver: Driver) {
    this.context = driver.context;
    this.limit = driver.context.options.maxFailures ?? MOST_FAILURES;
  }

  /** `terra` is the submission that lists it, which knows its sample and may have failed it afterwards. */
  async ofWorkflow(opened: OpenWorkflow, terra?: Omit<OpenSubmission, 'open'>): Promise<Analysis> {
    const { context } = this;
    const { id } = refuseArchived(opened.workflow);
    const row = terra?.submission.workflows?.find((each) => each.workflowId === id);
    keepRecord(context, 'metadata.json', opened.workflow);
    if (terra && row) this.keepSubmission({ ...terra.submission, onlyWorkflow: id, workflows: [row] });
    let result = await this.read(opened, true);
    if (terra && row?.status === 'Failed' && !result.shards.some(isFailed)) {
      const { shards, failures } = await this.readRow(row, terra.file);
      result = { ...result, shards: [...result.shards, ...shards], failures };
    }
    const halt = result.shards.some(isFailed) ? undefined : await diagnoseHalt(opened, result.shards, this.driver);
    return { ...workflowReport({ ...result, row }, halt), setup: () => setupOf(opened.workflow, result.shards) };
  }

  async ofSubmission(listing: OpenSubmission): Promise<Analysis> {
    const { submission } = listing;
    const { context } = this;
    this.keepSubmission(submission);
    const failed = (submission.workflows ?? []).filter((row) => row.status === 'Failed');
    const launched = new Set(failed.filter((row) => row.workflowId).slice(0, this.limit));
    const rows = failed.filter((row) => launched.has(row) || !row.workflowId);
    this.failedWorkflows = rows.length;
    let done = 0;
    const results = await pLimit(AT_ONCE).map(rows, async (row, index) => {
      const result = await this.readListed(row, `metadata-${index + 1}.json`, listing);
      context.progress({ message: 'Reading failed workflows', done: ++done, total: rows.length });
      return [row, result] as const;
    });
    const others = new OtherWorkflows(listing, this.driver);
    const passed = await others.passed(results.flatMap(([, result]) => result.failures));
    const halts = rows.length > 0 ? new Map() : await others.halts();
    return submissionReport({ submission, results: new Map(results), passed, halts });
  }

  private keepSubmission(submission: Submission): void {
    keepRecord(this.context, 'submission.json', { methodConfigurationName: '', ...submission });
    identifySubmission(this.context, submission);
  }

  private async readListed(
    row: SubmissionRow,
    keepAs: string,
    { file, open }: OpenSubmission,
  ): Promise<WorkflowResult> {
    if (!row.workflowId) return this.readRow(row, file);
    try {
      const opened = await open(row.workflowId);
      keepRecord(this.context, keepAs, opened.workflow);
      refuseArchived(opened.workflow);
      const result = await this.read(opened, false);
      return result.failures.length > 0 ? result : this.readRow(row, file);
    } catch (error) {
      if (!(error instanceof FirstfaultError)) throw error;
      return this.readRow(row, file, [{ what: error.message }]);
    }
  }

  /** Diagnoses Terra's messages as it would those of a workflow that failed before its first call. */
  private readRow(row: SubmissionRow, file: string, missing: MissingEvidence[] = []): Promise<WorkflowResult> {
    const workflow = {
      id: row.workflowId,
      status: 'Failed',
      failures: terraMessages(row).map((message) => ({ message })),
    };
    return this.read({ workflow, file, origin: liveOrigin(this.context) }, false, missing);
  }

  private async read(opened: OpenWorkflow, isAlone: boolean, missing: MissingEvidence[] = []): Promise<WorkflowResult> {
    const { context } = this;
    const { workflow, file, subworkflow } = opened;
    const limit = isAlone ? this.limit : SHARDS_PER_WORKFLOW;
    const { shards, problems } = await expandSubworkflows(
      workflow,
      subworkflow && ((id) => this.inTurn(subworkflow, id)),
      limit,
    );
    const chosen = chooseFailures(
      shards.filter((shard) => isFailed(shard) || shard.status === UNFINISHED),
      limit,
    );
    const runs = new ShardRuns(this.driver, {
      ...opened,
      shards,
      isAlone,
      brief: Math.max(chosen.length, this.failedWorkflows) > MANY_FAILURES,
      givenLogs: chosen.length === 1 ? opened.givenLogs : undefined,
    });
    identifyBucket(context, workflow.workflowRoot ?? '');
    let done = 0;
    const failures = await this.inTurn.map(chosen, async (shard) => {
      context.options.signal?.throwIfAborted();
      identifyShard(context, shard);
      const failure = await runs.diagnose(shard, [...missing, ...[problems.get(lastAttempt(shard)) ?? []].flat()]);
      if (isAlone) context.progress({ message: 'Reading failed shards', done: ++done, total: chosen.length });
      return failure;
    });
    for (const { shard, analysis } of failures) if (analysis.report.outcome === 'failed') shard.status = 'Failed';
    if (!isAlone) forgetOtherTasks(shards, [...chosen, ...runs.consulted]);
    return { workflow, file, shards, failures: failures.filter(({ shard }) => isFailed(shard)) };
  }
}

/** A submission holds all its failed workflows until the end, so each keeps only the tasks that bear on its failure. */
function forgetOtherTasks(shards: readonly Shard[], used: readonly Shard[]): void {
  const tasks = new Set(used.flatMap(lineage).map((shard) => shard.task));
  const unused = shards.filter((shard) => shard.status === 'Done' && !tasks.has(shard.task));
  for (const call of unused.flatMap((shard) => shard.attempts)) {
    for (const key of ['inputs', 'outputs', 'commandLine', 'runtimeAttributes', 'stdout', 'backendLogs'] as const)
      delete call[key];
  }
}
