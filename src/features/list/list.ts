import type { DiagnoseOptions } from '../../gather/options.js';
import type { AccountingFilter, JobList } from '../../model/sweep.js';

export type { JobList } from '../../model/sweep.js';

export interface ListOptions
  extends AccountingFilter,
    Pick<DiagnoseOptions, 'signal' | 'onProgress' | 'redact' | 'config' | 'offline' | 'ssh' | 'cluster'> {
  /** Only the jobs whose name holds this. `*` stands for any text. */
  name?: string;
  /** The most jobs to list. An array counts as one, and those that have not ended are counted apart. Defaults to 200. */
  limit?: number;
}

/**
 * Recent jobs, newest first, each with its true outcome and its cause. They are the runs whose logs lie in a folder,
 * or with no folder the jobs in the scheduler's accounting and its queue.
 */
export async function list(folder?: string, options: ListOptions = {}): Promise<JobList> {
  const [{ withContext }, { listIn }] = await Promise.all([import('../../gather/context.js'), import('./run.js')]);
  return withContext(options, (context) => listIn(context, folder, options));
}
