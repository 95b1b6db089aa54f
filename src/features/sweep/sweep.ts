import type { DiagnoseOptions } from '../../gather/options.js';
import type { AccountingFilter, SweepReport } from '../../model/sweep.js';

export type {
  AccountingFilter,
  Hours,
  Shard,
  SuspectNode,
  SweepGroup,
  SweepJob,
  SweepReport,
  SweepTotals,
} from '../../model/sweep.js';
export { renderSweep, type SweepFormat } from '../../render/sweep/formats.js';

export type MergeOptions = Pick<DiagnoseOptions, 'signal' | 'onProgress' | 'redact' | 'config'>;

export interface SweepOptions
  extends AccountingFilter,
    MergeOptions,
    Pick<DiagnoseOptions, 'offline' | 'ssh' | 'cluster'> {
  /** Diagnose only this share of the jobs: `2/8`. */
  shard?: string;
  /** The most threads that read logs. Defaults to the cores that this process may use. */
  workers?: number;
}

/**
 * Diagnoses many jobs. The target is a folder, tar or zip in which each child is one job's log or evidence folder, or a plan from
 * `firstfault sweep --save-plan`. With none, the jobs come from Slurm's accounting.
 */
export async function sweep(target?: string, options: SweepOptions = {}): Promise<SweepReport> {
  return (await import('./run.js')).runSweep(target, options);
}

/** The report of a whole sweep, from the files that hold its shards' JSON reports. */
export async function merge(parts: readonly string[], options: MergeOptions = {}): Promise<SweepReport> {
  return (await import('./merge.js')).runMerge(parts, options);
}
