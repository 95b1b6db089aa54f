import { FirstfaultError } from '../../../model/errors.js';
import type { Workflow } from '../workflow.js';

/** Archived metadata comes with status 200 and no calls. */
export function refuseArchived(workflow: Workflow): Workflow {
  if (!workflow.metadataArchiveStatus?.startsWith('Archived') || workflow.calls || workflow.failures) return workflow;
  throw new FirstfaultError(
    'no-evidence',
    "Cromwell has archived the workflow's metadata; give a failed task's stderr instead, as gs://BUCKET/PATH/stderr, or ask the service's support for the archive.",
  );
}
