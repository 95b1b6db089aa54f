import type { Analysis } from '../../diagnosis/analysis.js';
import { type DiagnoseOptions, flagsToReach } from '../../gather/options.js';
import { shellQuote } from '../../model/format.js';
import type { Fact } from '../../model/report.js';

/** The command that compares some runs, on the cluster that they were read from. */
export function diffCommand(targets: readonly string[], options: DiagnoseOptions): string {
  const words = targets.map((target) => (/^-./.test(target) ? `./${target}` : target));
  return ['firstfault', 'diff', ...words, ...flagsToReach(options)].map(shellQuote).join(' ');
}

/** For a failed run, the last one of its name that succeeded. */
export async function lastGoodFacts({ report, goodRuns }: Analysis, options: DiagnoseOptions): Promise<Fact[]> {
  if (report.outcome !== 'failed' && report.outcome !== 'hung') return [];
  if (report.cause?.category === 'cancelled' || report.cause?.category === 'preempted') return [];
  const { label, toCompare } = (await goodRuns?.())?.find((run) => run.toCompare) ?? {};
  if (!toCompare) return [];
  return [{ label: 'Last good', value: `${label}. To see what changed: \`${diffCommand(toCompare, options)}\`` }];
}
