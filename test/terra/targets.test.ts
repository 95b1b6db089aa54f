import { expect, test } from 'vitest';
import { parseTerraTarget } from '../../src/platforms/cromwell/gather/terra/target.js';
import { isCromwellMetadata } from '../../src/platforms/cromwell/records/recognise.js';
import { uuid } from '../support/terra-stand-in.mjs';

const [submissionId, workflowId] = [uuid(10), uuid(11)];
const WORKSPACE = { namespace: 'lab', workspace: 'My Cohort' };

test.each([
  ['terra:lab/My Cohort', {}],
  [`terra:lab/My%20Cohort/${submissionId.toUpperCase()}/`, { submissionId }],
  ['https://app.terra.bio/#workspaces/lab/My%20Cohort/data', {}],
  ['https://app.terra.bio/#workspaces/lab/My%20Cohort/workflows/lab/Align', {}],
  ['https://app.terra.bio/#workspaces/lab/My%20Cohort/job_history', {}],
  [`https://anvil.terra.bio/#workspaces/lab/My%20Cohort/submission_history/${submissionId}?tab=1`, { submissionId }],
  [`app.terra.bio/#workspaces/lab/My%20Cohort/job_history/${submissionId}/${workflowId}`, { submissionId, workflowId }],
  [`https://portal.firecloud.org/#workspaces/lab/My%20Cohort/monitor/${submissionId}`, { submissionId }],
])('reads %s', (target, ids) => {
  expect(parseTerraTarget(target)).toEqual({ ...WORKSPACE, ...ids });
});

test.each([
  ['terra:lab', /names no Terra workspace/],
  ['terra:lab/ws/0a1b', /0a1b is not the id/],
  [`https://job-manager.dsde-prod.broadinstitute.org/jobs/${workflowId}`, /Job Manager link names no workspace/],
  [`http://localhost:8000/api/workflows/v1/${workflowId}/metadata`, /--cromwell URL/],
  ['https://example.org/run.log', /Only Terra's links/],
])('refuses %s', (target, message) => {
  expect(() => parseTerraTarget(target)).toThrow(message);
});

test.each([
  ['{"calls":{"W.T":[{', true],
  ['[ {"workflowName": "W"', true],
  ['{"id":"a","metadataArchiveStatus":"ArchivedAndDeleted"}', true],
  ['{"message":"done","calls":3}', false],
  ['{"msg":"start","workflowName":"W"}\n{"msg":"end"}', false],
])('tells whether %s is metadata', (head, expected) => {
  expect(isCromwellMetadata(head)).toBe(expected);
});
