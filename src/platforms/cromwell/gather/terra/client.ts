import { setTimeout as sleep } from 'node:timers/promises';
import { NUMBER, type Shape, TEXT } from '../../../../io/pick-json.js';
import { maxBy } from '../../../../model/collections.js';
import { FirstfaultError } from '../../../../model/errors.js';
import { SUBMISSION } from '../../records/shapes.js';
import type { Submission, Workflow } from '../../workflow.js';
import { fetchMetadata } from '../fetch-metadata.js';
import { SIGN_IN } from '../google/credentials.js';
import { type Request, type Service, ServiceError } from '../google/service.js';
import type { WorkflowService } from '../server.js';

/** Terra learns of a subworkflow in the background, within 10 s of serving its parent. */
const LABELLING_WAITS_MS = [300, 700, 1500, 3000, 5000];

const SUBMISSION_LIST: Shape = {
  items: { fields: { submissionId: TEXT, submissionDate: TEXT, workflowStatuses: { values: NUMBER } } },
};

/** A workspace, a submission in it, or a workflow in that. */
export interface TerraPlace {
  namespace: string;
  workspace: string;
  submissionId?: string;
  workflowId?: string;
}

export class Terra {
  constructor(
    private readonly service: Service,
    private readonly signal?: AbortSignal,
  ) {}

  /** Terra's own reply for a place (or for all workspaces), or for a route under it such as `/submissions` or `/cost`. */
  get<Body = unknown>(place: TerraPlace | undefined, route = '', query?: Request['query']): Promise<Body> {
    return explaining(place, this.service.json<Body>(pathOf(place) + route, { query }));
  }

  async submission({ workflowId: _, ...place }: TerraPlace): Promise<Submission> {
    const submission = await explaining(place, this.service.pick<Submission>(pathOf(place), SUBMISSION));
    return { submissionId: place.submissionId, ...submission };
  }

  async latestFailedSubmission(place: TerraPlace): Promise<string> {
    type Row = Submission & { workflowStatuses?: Record<string, number> };
    const rows = await explaining(place, this.service.pick<Row[]>(`${pathOf(place)}/submissions`, SUBMISSION_LIST));
    const failed = rows.filter((row) => row.workflowStatuses?.Failed);
    const latest = maxBy(failed, (row) => Date.parse(row.submissionDate ?? '') || 0)?.submissionId;
    if (latest) return latest;
    throw new FirstfaultError(
      'no-evidence',
      `No submission in ${place.namespace}/${place.workspace} has a failed workflow; add /SUBMISSION to look at one all the same.`,
    );
  }

  workflowsOf(submission: TerraPlace): WorkflowService {
    const metadata = async (id: string): Promise<Workflow> => {
      const place = { ...submission, workflowId: id };
      return { id, ...(await explaining(place, fetchMetadata(this.service, pathOf(place)))) };
    };
    return {
      metadata,
      get: (workflowId, route, query) => this.get({ ...submission, workflowId }, route, query),
      subworkflow: async (id) => {
        for (const wait of LABELLING_WAITS_MS) {
          try {
            return await metadata(id);
          } catch (error) {
            if (!(error instanceof ServiceError && error.status === 404)) throw error;
            await sleep(wait, undefined, { signal: this.signal });
          }
        }
        return metadata(id);
      },
    };
  }
}

function pathOf(place: TerraPlace | undefined): string {
  if (!place) return '/api/workspaces';
  const { namespace, workspace, submissionId, workflowId } = place;
  const steps = [namespace, workspace];
  if (submissionId !== undefined) steps.push('submissions', submissionId);
  if (workflowId !== undefined) steps.push('workflows', workflowId);
  // A URL resolves these, even percent-encoded, to another route.
  const odd = steps.find((step) => /^\.{0,2}$/.test(step));
  if (odd !== undefined)
    throw new FirstfaultError('usage', `"${odd}" is not a name or id in Terra; copy it from the link.`);
  return `/api/workspaces/${steps.map(encodeURIComponent).join('/')}`;
}

async function explaining<Body>(place: TerraPlace | undefined, reply: Promise<Body>): Promise<Body> {
  try {
    return await reply;
  } catch (error) {
    const sentence = error instanceof ServiceError && sentenceFor(error, place);
    throw sentence ? error.reworded(sentence) : error;
  }
}

function sentenceFor({ status, detail }: ServiceError, place: TerraPlace | undefined): string | undefined {
  const workspace = place ? `the workspace ${place.namespace}/${place.workspace}` : 'its workspaces';
  if (status === 401) {
    return `Terra did not accept your sign-in: the token has expired, or its account is not registered with Terra; ${SIGN_IN}.`;
  }
  if (status === 403) {
    return `Terra refused access to ${workspace}; ask its owner to share it with you, and accept Terra's terms of service in a browser.`;
  }
  if (status !== 404) return undefined;
  if (!place?.submissionId || (/does not exist/.test(detail) && !/submission|workflow/i.test(detail))) {
    return `Terra cannot find ${workspace}; check its name, or ask its owner to share it with you.`;
  }
  return place.workflowId
    ? `Terra has no workflow ${place.workflowId} in the submission ${place.submissionId}; check both ids, or leave the workflow out.`
    : `Terra has no submission ${place.submissionId} in ${workspace}; check the id, and that the workspace is shared with you.`;
}
