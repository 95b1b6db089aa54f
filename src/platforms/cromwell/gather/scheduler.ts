import type { Analysis } from '../../../diagnosis/analysis.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { Driver } from '../../platform.js';
import { BatchJobs } from '../../workflow/gather/batch-jobs.js';
import { type Shard, shortName } from '../diagnosis/calls.js';
import { callOf } from '../records/recognise.js';

/** What `sbatch` prints, plainly or with --parsable. */
const SUBMITTED = /^(?:Submitted batch job )?(\d+)(?:$|;| on cluster)/m;

/** The batch jobs that a workflow's calls ran as. A job is believed only if it names the same workflow and call. */
export function schedulerOf(given: readonly EvidenceFile[], driver: Driver) {
  const taskOf: ConstructorParameters<typeof BatchJobs>[1]['taskOf'] = (job) => {
    const named = callOf(job);
    return named && { task: named.workflow + named.call };
  };
  const jobs = new BatchJobs(given, { taskOf }, driver);
  return ({ scope, task = '' }: Shard, submitOutput: string): Promise<Analysis | undefined> =>
    jobs.diagnose({ jobId: SUBMITTED.exec(submitOutput)?.[1], task: scope.workflow.id?.slice(0, 8) + shortName(task) });
}
