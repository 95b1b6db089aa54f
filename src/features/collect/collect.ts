import { withContext } from '../../gather/context.js';
import type { DiagnoseOptions } from '../../gather/options.js';
import { withSiteAdvice } from '../../gather/site.js';
import type { Manifest } from '../../model/manifest.js';
import type { Report } from '../../model/report.js';
import { investigate } from '../diagnose/investigate.js';

export type { Manifest, SavedFile } from '../../model/manifest.js';

/** A pipe is read once, so it is held in memory until it has been saved. */
const KEPT_PIPE_BYTES = 1 << 30;

export interface CollectOptions extends DiagnoseOptions {
  /** The folder to make, or a `.tar.gz` of it. It must not exist. */
  output: string;
}

export interface Collection {
  manifest: Manifest;
  /** The diagnosis, with the same placeholders as the folder. */
  report: Report;
}

/**
 * Diagnoses a job as `diagnose` does, and saves what that read, with secrets masked, in a new private folder.
 * `diagnose(output, { offline: true })` then gives the same cause on any machine.
 */
export async function collect(targets: string | readonly string[], options: CollectOptions): Promise<Collection> {
  const { checkDestination } = await import('./evidence-folder.js');
  const { saveEvidence } = await import('./save-evidence.js');
  checkDestination(options.output);
  return withContext(options, async (context) => {
    context.keptPipeBytes = KEPT_PIPE_BYTES;
    const named = [targets].flat();
    const analysis = await investigate(named, context);
    const provenance = await (await import('./provenance.js')).keepProvenance(analysis, context);
    return saveEvidence(options.output, named, withSiteAdvice(analysis.report, context.site), context, provenance);
  });
}
