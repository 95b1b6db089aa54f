import { ESSENTIAL_KEYS, METADATA_KEYS, workflowShape } from '../records/shapes.js';
import type { Workflow } from '../workflow.js';
import { OVERSIZED, type Service, ServiceError } from './google/service.js';

/** One workflow's filtered metadata, with its subworkflows unexpanded. Terra and Cromwell take the same query. */
export async function fetchMetadata(service: Service, path: string, includeKey = METADATA_KEYS): Promise<Workflow> {
  try {
    return await service.pick<Workflow>(path, workflowShape(), { query: { includeKey } });
  } catch (error) {
    if (!(error instanceof ServiceError && OVERSIZED.test(error.detail))) throw error;
    if (includeKey !== ESSENTIAL_KEYS) return fetchMetadata(service, path, ESSENTIAL_KEYS);
    throw error.reworded(
      "The workflow's metadata is too large for Cromwell to serve, even filtered; give a failed task's stderr instead, as gs://BUCKET/PATH/stderr.",
    );
  }
}
