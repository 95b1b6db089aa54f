import querystring from 'node:querystring';
import { FirstfaultError } from '../../../../model/errors.js';
import { clip } from '../../../../model/format.js';
import { isUuid, UUID } from '../../workflow.js';
import type { TerraPlace } from './client.js';

const FORMS = 'paste the link of a submission, or give terra:NAMESPACE/WORKSPACE[/SUBMISSION[/WORKFLOW]]';

/** Reads `terra:…` or a link from the browser. A link gives only names: its host is never contacted. */
export function parseTerraTarget(target: string): TerraPlace {
  const text = target.trim();
  const [namespace, workspace, ...ids] = text.startsWith('terra:') ? stepsOf(text.slice(6)) : stepsOfLink(text);
  if (!namespace || !workspace || ids.length > 2)
    throw refusal(`${clip(text, 120)} names no Terra workspace; ${FORMS}.`);
  const wrong = ids.find((id) => !isUuid(id));
  if (wrong !== undefined) {
    throw refusal(
      `${clip(wrong, 60)} is not the id of a submission or workflow; copy all 36 characters of it from Terra.`,
    );
  }
  const [submissionId, workflowId] = ids.map((id) => id.toLowerCase());
  return { namespace, workspace, submissionId, workflowId };
}

function stepsOfLink(link: string): string[] {
  const route = /(?:#|%23)\/?workspaces\/([^?]*)/.exec(link)?.[1];
  if (route === undefined) throw refusal(describeOtherLink(link));
  const [namespace = '', workspace = '', page = '', ...rest] = stepsOf(route);
  const ids = /^(job_history|submission_history|monitor)$/.test(page) ? rest : [];
  return [namespace, workspace, ...ids.filter((step) => !/^(submissions?|workflows?)$/.test(step))];
}

function describeOtherLink(link: string): string {
  if (/job-manager/.test(link)) return `A Job Manager link names no workspace, which Terra needs; ${FORMS}.`;
  if (link.includes('/api/workflows/') && UUID.test(link)) {
    return 'That is a link to a Cromwell server; give it as --cromwell URL WORKFLOW_ID.';
  }
  if (/^https:\/\/(storage|console)\.(cloud\.google|googleapis)\.com\//.test(link)) {
    return 'That is a link to Cloud Storage; give the log as gs://BUCKET/PATH.';
  }
  return `Only Terra's links are read; ${FORMS}, or download the log and give its path.`;
}

function stepsOf(route: string): string[] {
  return route
    .split('/')
    .filter(Boolean)
    .map((step) => querystring.unescape(step));
}

function refusal(message: string): FirstfaultError {
  return new FirstfaultError('usage', message);
}
