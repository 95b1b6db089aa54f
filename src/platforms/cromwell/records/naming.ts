import type { Naming } from '../../../model/evidence.js';

const ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;
const OWN_FOLDER = /^(?:call-.+|glob-[\da-f]+|-?\d+)$/;
/** A workflow's name starts those of its calls and inputs, such as `Align.bam`, which are not files. */
const WORKFLOW_NAME = /"workflowName": ?"(\w{1,128})"/g;

const isId = (part = ''): boolean => ID.exec(part)?.[0] === part;

export const naming: Naming = {
  /** Cromwell lays out `WORKFLOW/ID/call-NAME`. */
  isOwnFolder(parts, at) {
    const [above = '', part = '', below] = [parts[at - 1], parts[at], parts[at + 1]];
    const isWorkflow = isId(below) && (isId(above) || /^(?:cromwell-executions|call-.+|shard-\d+)$/.test(above));
    return isWorkflow || isId(part) || OWN_FOLDER.test(part);
  },
  ordinaryIn: (text) => Array.from(text.matchAll(WORKFLOW_NAME), ([, name = '']) => name),
  /** Terra names a workspace's bucket after its id. */
  workspaceOf: (bucket) => ID.exec(bucket)?.[0],
};
