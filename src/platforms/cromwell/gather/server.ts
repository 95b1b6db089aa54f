import { TEXT } from '../../../io/pick-json.js';
import { FirstfaultError } from '../../../model/errors.js';
import { fetchMetadata } from '../records/metadata.js';
import type { Workflow } from '../workflow.js';
import { type Service, ServiceError } from './google/service.js';

const WORKFLOWS = '/api/workflows/v1';

/** A Cromwell server of the user's own. */
export class CromwellServer {
  constructor(private readonly service: Service) {}

  async metadata(id: string): Promise<Workflow> {
    try {
      return { id, ...(await fetchMetadata(this.service, `${WORKFLOWS}/${encodeURIComponent(id)}/metadata`)) };
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error;
      if (error.status === 401 || error.status === 403) {
        throw error.reworded(
          `Cromwell refused access (${error.status}); put USER:PASSWORD@ in its URL, or save the workflow's metadata and give that file.`,
        );
      }
      if (error.status !== 400 && error.status !== 404) throw error;
      throw error.reworded(`Cromwell knows no workflow ${id}; check the id, and that this server ran it.`);
    }
  }

  /** Cromwell lists the newest first. */
  async latestFailed(): Promise<string> {
    const { results } = await this.service.pick<{ results?: { id?: string }[] }>(
      `${WORKFLOWS}/query`,
      { fields: { results: { items: { fields: { id: TEXT } }, most: 1 } } },
      { query: { status: 'Failed', includeSubworkflows: 'false', page: '1', pageSize: '1' } },
    );
    if (results?.[0]?.id) return results[0].id;
    throw new FirstfaultError('no-evidence', "This Cromwell server lists no failed workflow; give a workflow's id.");
  }
}
