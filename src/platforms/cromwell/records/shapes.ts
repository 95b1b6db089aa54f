import { FLAG, NUMBER, type Shape, TEXT } from '../../../io/pick-json.js';
import type { Call, SubmissionRow } from '../workflow.js';

/** How many characters of detail one document may keep, for the calls that failed and for the others. */
const DETAIL_BUDGET = { failed: 12 << 20, other: 4 << 20 };
const MOST_VALUES = 200;

/** The keys that a diagnosis cannot do without. Cromwell matches them by prefix. */
export const ESSENTIAL_KEYS = [
  ...['workflowName', 'workflowRoot', 'status', 'failures', 'subWorkflowId'],
  ...['executionStatus', 'returnCode', 'jobId', 'stderr', 'backendLogs'],
];

export const METADATA_KEYS = [
  ...ESSENTIAL_KEYS,
  ...['start', 'end', 'inputs', 'outputs', 'backendStatus', 'callRoot', 'stdout', 'commandLine'],
  ...[
    'runtimeAttributes',
    'preemptible',
    'vmStartTime',
    'vmEndTime',
    'vmCostPerHour',
    'monitoringLog',
    'submittedFiles:inputs',
  ],
];

const VALUE: Shape = { scalar: (value) => value, most: MOST_VALUES };
VALUE.items = VALUE;
VALUE.values = VALUE;
const VALUES: Shape = { values: VALUE, most: MOST_VALUES };

const FAILURES: Shape = { most: MOST_VALUES };
FAILURES.items = { scalar: (message) => ({ message: String(message) }), fields: { message: TEXT, causedBy: FAILURES } };

/** The inputs as they were submitted are JSON within a text. */
const INPUT_NAMES: Shape = { scalar: (text) => `{${inputNamesIn(String(text)).map((name) => `"${name}":null`)}}` };

export function inputNamesIn(json = ''): string[] {
  return [...json.matchAll(/[{,]\s*"(\w+\.[\w.]+)"\s*:/g)].slice(0, MOST_VALUES).flatMap(([, name]) => name ?? []);
}

function texts(...names: string[]): Record<string, Shape> {
  return Object.fromEntries(names.map((name) => [name, TEXT]));
}

/** A workflow's metadata. It counts what it has kept, so each document needs a new one. */
export function workflowShape(): Shape {
  const workflow: Shape = {};
  const call: Shape = {
    fields: {
      ...texts('executionStatus', 'backendStatus', 'jobId', 'callRoot', 'stderr', 'stdout', 'commandLine'),
      ...texts('start', 'end', 'vmStartTime', 'vmEndTime', 'subWorkflowId', 'monitoringLog', 'lacks'),
      shardIndex: NUMBER,
      attempt: NUMBER,
      returnCode: NUMBER,
      vmCostPerHour: NUMBER,
      preemptible: FLAG,
      abridged: FLAG,
      failures: FAILURES,
      backendLogs: { fields: { log: TEXT } },
      runtimeAttributes: { values: TEXT, most: MOST_VALUES },
      inputs: VALUES,
      outputs: VALUES,
      subWorkflowMetadata: workflow,
    },
    finish: abridger(),
  };
  workflow.fields = {
    ...texts('id', 'workflowName', 'status', 'start', 'end', 'workflowRoot', 'metadataArchiveStatus'),
    isFromLog: FLAG,
    inputs: VALUES,
    submittedFiles: { fields: { inputs: INPUT_NAMES } },
    failures: FAILURES,
    calls: { values: { items: call } },
  };
  return workflow;
}

/** Past the budget, a call keeps only what is needed to count it. */
function abridger(): (call: Call) => Call {
  const left = { ...DETAIL_BUDGET };
  return (call) => {
    const { shardIndex, attempt, executionStatus, subWorkflowId, subWorkflowMetadata: inner } = call;
    const kind = executionStatus === 'Failed' || executionStatus === 'RetryableFailure' ? 'failed' : 'other';
    if (left[kind] > 0) {
      left[kind] -= JSON.stringify({ ...call, subWorkflowMetadata: inner && { ...inner, calls: undefined } }).length;
      return call;
    }
    const counted = { shardIndex, attempt, executionStatus };
    if (inner && executionStatus !== 'Done') {
      return { ...counted, subWorkflowMetadata: { id: inner.id, status: inner.status, calls: inner.calls } };
    }
    if (subWorkflowId && executionStatus !== 'Done') return { ...counted, subWorkflowId };
    return kind === 'failed' ? { ...counted, abridged: true } : counted;
  };
}

const RESOLUTION: Shape = {
  fields: texts('inputName', 'error'),
  finish: (resolution: NonNullable<SubmissionRow['inputResolutions']>[number]) =>
    resolution.error ? resolution : undefined,
};

export const SUBMISSION: Shape = {
  fields: {
    ...texts('submissionId', 'submissionDate', 'submitter', 'status', 'methodConfigurationName', 'onlyWorkflow'),
    workflows: {
      items: {
        fields: {
          ...texts('workflowId', 'status'),
          workflowEntity: { fields: texts('entityType', 'entityName') },
          messages: { items: TEXT, most: MOST_VALUES },
          inputResolutions: { items: RESOLUTION },
        },
      },
    },
  },
};
