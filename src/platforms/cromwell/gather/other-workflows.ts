import type { Analysis } from '../../../diagnosis/analysis.js';
import { isDefined } from '../../../model/collections.js';
import { tolerated } from '../../../model/errors.js';
import type { Driver } from '../../platform.js';
import { lineage, type Shard, shardsOf } from '../diagnosis/calls.js';
import type { ShardFailure } from '../diagnosis/failure.js';
import { abortedRun } from '../diagnosis/halts.js';
import { isAborted, type SubmissionRow } from '../workflow.js';
import { expandSubworkflows } from './expand.js';
import { diagnoseHalt, isLongAgo } from './halt.js';
import type { OpenSubmission, OpenWorkflow } from './origin.js';
import { identifyShard, keepRecord } from './record.js';

/** How many workflows that passed, or that are still running, are opened. */
const SAMPLE = 5;

/** A submission's workflows that have not failed. A few of them tell about the rest. */
export class OtherWorkflows {
  constructor(
    private readonly listing: OpenSubmission,
    private readonly driver: Driver,
  ) {}

  /** Shards that passed, to set the failed ones against. */
  async passed(failures: readonly ShardFailure[]): Promise<Shard[]> {
    const lasting = failures.filter(({ shard, analysis }) => shard.task && analysis.report.next?.kind !== 'retry');
    if (lasting.length === 0) return [];
    const callers = new Set(lasting.flatMap(({ shard }) => lineage(shard).slice(1)).map(({ task }) => task));
    const opened = await this.sample('Succeeded', ({ task }) => callers.has(task));
    const shards = opened.flatMap(({ workflow }) => shardsOf(workflow));
    const tasks = new Set(lasting.map(({ shard }) => shard.task));
    for (const shard of shards.filter(({ task }) => tasks.has(task))) identifyShard(this.driver.context, shard);
    return shards;
  }

  /** Why rows were aborted, or wait. */
  async halts(): Promise<Map<SubmissionRow, Analysis>> {
    const { submission, file } = this.listing;
    const aborted = (submission.workflows ?? []).filter(({ status }) => isAborted(status));
    if (aborted[0]) {
      const abort = await this.driver.diagnose(abortedRun(file, aborted[0]));
      return new Map(aborted.map((row) => [row, abort]));
    }
    if (!isLongAgo(submission.submissionDate, this.driver)) return new Map();
    const halts = (await this.sample('Running', ({ status }) => status === 'Running')).map(async (opened) => {
      const halt = await diagnoseHalt(opened, shardsOf(opened.workflow), this.driver);
      return halt && ([opened.row, halt] as const);
    });
    return new Map((await Promise.all(halts)).filter(isDefined));
  }

  /** Spread over the list, with the first subworkflow that is wanted at each level. One that cannot be read is left out. */
  private async sample(status: string, isWanted: (call: Shard) => boolean) {
    const rows = (this.listing.submission.workflows ?? []).filter((row) => row.status === status && row.workflowId);
    const chosen = rows.filter((_, at) => at % Math.ceil(rows.length / SAMPLE) === 0);
    const opening = chosen.map(async (row, at): Promise<(OpenWorkflow & { row: SubmissionRow }) | undefined> => {
      try {
        const opened = await this.listing.open(row.workflowId ?? '');
        await expandSubworkflows(opened.workflow, opened.subworkflow, 1, isWanted);
        keepRecord(this.driver.context, `metadata-${status.toLowerCase()}-${at + 1}.json`, opened.workflow);
        return { ...opened, row };
      } catch (error) {
        return tolerated(error);
      }
    });
    return (await Promise.all(opening)).filter(isDefined);
  }
}
