import { hasEnded } from '../job.js';
import { predecessorsOf } from '../records/dependencies.js';
import { type Case, type Findings, fact } from './findings.js';
import { describeEnd, hasFailed } from './steps.js';

export function lacksInput({ job, analysis }: Case): boolean {
  const category = analysis.report.cause?.category;
  return hasEnded(job) && (category === 'missing-file' || category === 'input-data');
}

/** `afterany` starts a job even when the one that was to write its input has failed. */
export function predecessorFindings(found: Case): Findings {
  const { job, script, around } = found;
  const ids = lacksInput(found) ? predecessorsOf(job, script) : [];
  const failed = around.jobs.find(
    (other) => (ids.includes(other.id) || ids.includes(other.family)) && hasFailed(other),
  );
  if (!failed) return {};
  const named = `job ${failed.id}${failed.name ? ` (${failed.name})` : ''}`;
  return {
    facts: [
      fact(
        'Dependency',
        `It started after ${named}, which is ${describeEnd(failed)}. Only afterok waits for a success.`,
      ),
    ],
    next: {
      kind: 'check',
      action: `If ${named} should have written this input, mend that job first.`,
      command: `firstfault ${failed.id}`,
      expect: `The first fault of job ${failed.id}.`,
      cost: 'No compute time.',
    },
  };
}
