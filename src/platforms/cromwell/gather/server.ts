import { TEXT } from '../../../io/pick-json.js';
import { FirstfaultError } from '../../../model/errors.js';
import { clip } from '../../../model/format.js';
import { isUuid, type Workflow } from '../workflow.js';
import { fetchMetadata } from './fetch-metadata.js';
import { type Request, type Service, ServiceError } from './google/service.js';

const WORKFLOWS = '/api/workflows/v1';

/** What serves workflows by their ids: a Cromwell server, or Terra for one submission. */
export interface WorkflowService {
  /** Filtered to what a diagnosis uses, with subworkflows unexpanded. */
  metadata(id: string): Promise<Workflow>;
  /** Ask only after the parent's `metadata`. */
  subworkflow(id: string): Promise<Workflow>;
  /** The service's own reply: the metadata, or a route such as `/cost`. */
  get<Body>(id: string, route: string, query?: Request['query']): Promise<Body>;
}

/** A Cromwell server of the user's own. */
export class CromwellServer implements WorkflowService {
  constructor(private readonly service: Service) {}

  async metadata(id: string): Promise<Workflow> {
    return { id, ...(await this.ask(id, (path) => fetchMetadata(this.service, `${path}/metadata`))) };
  }

  subworkflow(id: string): Promise<Workflow> {
    return this.metadata(id);
  }

  get<Body>(id: string, route: string, query?: Request['query']): Promise<Body> {
    return this.ask(id, (path) => this.service.json<Body>(path + (route || '/metadata'), { query }));
  }

  private async ask<Body>(id: string, request: (path: string) => Promise<Body>): Promise<Body> {
    if (!isUuid(id))
      throw new FirstfaultError('usage', `${clip(id, 60)} is not a workflow id; give all 36 characters of it.`);
    try {
      return await request(`${WORKFLOWS}/${id}`);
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
