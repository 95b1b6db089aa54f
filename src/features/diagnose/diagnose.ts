import type { Analysis } from '../../diagnosis/analysis.js';
import { type Context, withContext } from '../../gather/context.js';
import type { DiagnoseOptions } from '../../gather/options.js';
import { withSiteAdvice } from '../../gather/site.js';
import type { Report } from '../../model/report.js';
import { lastGoodFacts } from '../diff/mention.js';
import { investigate } from './investigate.js';
import { publish } from './publish.js';

/**
 * Names the first fault of one job. A target is a file, a folder, a glob, `-`, a Slurm job id, a Terra link or a
 * `gs://` log; with none, it is the user's latest failed Slurm job. Rejects with a `FirstfaultError` for a wrong
 * call, or when no evidence can be read.
 */
export function diagnose(targets: string | readonly string[] = [], options: DiagnoseOptions = {}): Promise<Report> {
  return withContext(options, (context) => diagnoseIn(context, [targets].flat()));
}

export async function diagnoseIn(context: Context, targets: readonly string[]): Promise<Report> {
  const { options, site } = context;
  const baseline = [options.baseline ?? []].flat();
  if (baseline.length > 0) {
    const { report, background } = await (await import('../diff/baseline.js')).reportWithBaseline(
      targets,
      baseline,
      context,
    );
    return publish(withSiteAdvice(report, site), context, background);
  }
  return reportOf(await investigate(targets, context), context);
}

/** An analysis as the user gets it. */
export async function reportOf(analysis: Analysis, context: Context): Promise<Report> {
  analysis.report.facts.push(...(await lastGoodFacts(analysis, context.options)));
  return publish(withSiteAdvice(analysis.report, context.site), context);
}
