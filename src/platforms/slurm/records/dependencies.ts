import type { BatchScript, Job } from '../job.js';
import { optionOf } from './script.js';

/** One job that another waits for. */
export interface Condition {
  /** `afterok`, `afterany`, `afternotok`, `aftercorr` or `after`. */
  type: string;
  id: string;
  /** The controller has given up on it. */
  hasFailed: boolean;
}

/** As the controller holds it; once that has forgotten the job, as it was submitted. */
export function dependencyOf(job: Job, script?: BatchScript): string | undefined {
  if (job.dependency !== undefined || job.sources.includes('scontrol')) return job.dependency;
  return /^(?:Dependency|$)/.test(job.reason ?? '') ? optionOf(job, script, '-d', '--dependency') : undefined;
}

/** The jobs that this one was to follow however they ended. The controller forgets a dependency once it is met. */
export function predecessorsOf(job: Job, script: BatchScript | undefined): string[] {
  const conditions = conditionsOf(optionOf(job, script, '-d', '--dependency'));
  return conditions.filter(({ type }) => type === 'afterany').map(({ id }) => id);
}

/** The conditions in `afterok:7:8,afterany:9_*(unfulfilled)`. A bare id means `afterany`. */
export function conditionsOf(dependency = ''): Condition[] {
  return dependency.split(/[,?]/).flatMap((part) => {
    const type = /^[a-z]+/.exec(part)?.[0] ?? 'afterany';
    const ids = [...part.matchAll(/(?:^|:)(\d+(?:_\d+)?)/g)];
    return ids.map(([, id = '']) => ({ type, id, hasFailed: part.includes('(failed)') }));
  });
}
