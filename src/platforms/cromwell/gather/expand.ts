import { FirstfaultError } from '../../../model/errors.js';
import type { MissingEvidence } from '../../../model/report.js';
import { lastAttempt, type Shard, shardsOf } from '../diagnosis/calls.js';
import type { Call, Workflow } from '../workflow.js';
import type { OpenWorkflow } from './origin.js';

/** A running or aborted subworkflow may hold a failed call too. */
const WORTH_OPENING = ['Failed', 'Running', 'Aborting', 'Aborted'];
const DEEPEST = 32;

/**
 * Fills in the subworkflows that are wanted, by default those that may hold a failure, a level at a time and at most
 * `limit` to a level. Gives the shards that the workflow then has, and why any subworkflow could not be read.
 */
export async function expandSubworkflows(
  workflow: Workflow,
  fetchById: OpenWorkflow['subworkflow'],
  limit: number,
  isWanted = ({ status }: Shard): boolean => WORTH_OPENING.includes(status),
): Promise<{ shards: Shard[]; problems: Map<Call, MissingEvidence> }> {
  const problems = new Map<Call, MissingEvidence>();
  const asked = new Set([workflow.id]);
  const open = async (call: Call): Promise<void> => {
    const id = call.subWorkflowId as string;
    if (asked.has(id)) return;
    asked.add(id);
    try {
      call.subWorkflowMetadata = (await fetchById?.(id)) ?? {};
    } catch (error) {
      if (!(error instanceof FirstfaultError)) throw error;
      problems.set(call, { what: error.message });
    }
  };
  let shards = shardsOf(workflow);
  for (let depth = 0; depth < DEEPEST; depth++) {
    const fresh = shards
      .filter((shard) => lastAttempt(shard).subWorkflowId !== undefined && isWanted(shard))
      .sort((a, b) => WORTH_OPENING.indexOf(a.status) - WORTH_OPENING.indexOf(b.status))
      .map(lastAttempt)
      .filter((call) => !asked.has(call.subWorkflowId));
    if (fresh.length === 0) break;
    await Promise.all(fresh.slice(0, limit).map(open));
    for (const call of fresh) asked.add(call.subWorkflowId);
    shards = shardsOf(workflow);
  }
  return { shards, problems };
}
