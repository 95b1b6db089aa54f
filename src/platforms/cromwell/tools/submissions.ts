import { countBy } from '../../../model/collections.js';
import { identifySubmission } from '../gather/record.js';
import type { TerraPlace } from '../gather/terra/client.js';
import type { Submission, SubmissionRow } from '../workflow.js';
import type { TerraAccess } from './access.js';

const WORKSPACE_FIELDS = ['namespace', 'name', 'createdBy', 'createdDate'] as const;
/** What a debugger wants to see first. Any other status comes between these and `Succeeded`. */
const URGENCY = ['Failed', 'Aborted', 'Aborting', 'Running'];

export interface SubmissionFilter {
  status?: string | null;
  submitter?: string | null;
  workflow_name?: string | null;
}

export async function listWorkspaces({ terra, context }: TerraAccess) {
  type Row = { workspace?: Partial<Record<(typeof WORKSPACE_FIELDS)[number], string>> };
  const fields = WORKSPACE_FIELDS.map((field) => `workspace.${field}`).join(',');
  const rows = await terra.get<Row[]>(undefined, '', { fields });
  return rows
    .map(({ workspace: { namespace = '', name = '', createdBy, createdDate } = {} }) => {
      context.identify('workspace', namespace);
      context.identify('workspace', name);
      return { namespace, name, created_by: createdBy, created_date: createdDate };
    })
    .sort((a, b) => newestFirst(a.created_date, b.created_date));
}

export async function listSubmissions({ terra, context }: TerraAccess, place: TerraPlace, filter: SubmissionFilter) {
  type Row = Submission & { workflowStatuses?: Record<string, number>; submissionEntity?: { entityName?: string } };
  const { status, submitter, workflow_name } = filter;
  const rows = await terra.get<Row[]>(place, '/submissions');
  for (const row of rows) context.identify('sample', row.submissionEntity?.entityName);
  // A submission is never Failed itself, so that word can only mean its workflows.
  const hasStatus = (row: Row): boolean =>
    status === 'Failed' ? !!row.workflowStatuses?.Failed : row.status === status;
  return rows
    .filter((row) => !status || hasStatus(row))
    .filter((row) => !submitter || row.submitter === submitter)
    .filter((row) => !workflow_name || row.methodConfigurationName === workflow_name)
    .sort((a, b) => newestFirst(a.submissionDate, b.submissionDate));
}

export async function submissionStatus(
  { terra, context, screen }: TerraAccess,
  place: TerraPlace,
  includeInputs: boolean,
) {
  const submission = await terra.get<Submission>(place);
  identifySubmission(context, submission);
  const rows = submission.workflows ?? [];
  return {
    submission_id: submission.submissionId ?? place.submissionId,
    status: submission.status,
    submission_date: submission.submissionDate,
    workflow_count: rows.length,
    status_summary: countBy(rows, (row) => row.status ?? 'Unknown'),
    workflows: rows
      .toSorted((a, b) => urgencyOf(a) - urgencyOf(b))
      .map((row) => (includeInputs ? screen(row) : withoutInputs(row))),
  };
}

/** An input that could not be resolved stays: it is the only record of why its workflow never started. */
function withoutInputs({ inputResolutions = [], ...row }: SubmissionRow): SubmissionRow {
  const failed = inputResolutions.filter(({ error }) => error).map(({ inputName, error }) => ({ inputName, error }));
  return failed.length > 0 ? { ...row, inputResolutions: failed } : row;
}

function urgencyOf({ status = '' }: SubmissionRow): number {
  if (URGENCY.includes(status)) return URGENCY.indexOf(status);
  return URGENCY.length + (status === 'Succeeded' ? 1 : 0);
}

function newestFirst(a = '', b = ''): number {
  return (Date.parse(b) || 0) - (Date.parse(a) || 0);
}
