import type { Naming } from '../../../model/evidence.js';
import { isUuid, UUID } from '../workflow.js';

const OWN_FOLDER = /^(?:call-.+|glob-[\da-f]+)$/;
/** A workflow's name starts those of its calls and inputs, such as `Align.bam`, which are not files. */
const WORKFLOW_NAME = /"workflowName": ?"(\w{1,128})"/g;

export const naming: Naming = {
  /** Cromwell lays out `WORKFLOW/ID/call-NAME`. */
  isOwnFolder(parts, at) {
    const [above = '', part = '', below = ''] = [parts[at - 1], parts[at], parts[at + 1]];
    const isWorkflow = isUuid(below) && (isUuid(above) || /^(?:cromwell-executions|call-.+|shard-\d+)$/.test(above));
    const isInputs = above === 'inputs' && /^-?\d+$/.test(part);
    return isWorkflow || isInputs || isUuid(part) || OWN_FOLDER.test(part);
  },
  ordinaryIn: (text) => Array.from(text.matchAll(WORKFLOW_NAME), ([, name = '']) => name),
  /** Terra names a workspace's bucket after its id. */
  workspaceOf: (bucket) => UUID.exec(bucket)?.[0],
};
