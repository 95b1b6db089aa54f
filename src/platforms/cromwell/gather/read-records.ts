import { chunksOf } from '../../../io/bytes.js';
import { JsonError, pickJson, type Shape } from '../../../io/pick-json.js';
import { openText } from '../../../io/text.js';
import { errorMessage, FirstfaultError } from '../../../model/errors.js';
import type { ByteSource } from '../../../model/evidence.js';
import { SUBMISSION, workflowShape } from '../records/shapes.js';
import type { Submission, Workflow } from '../workflow.js';

export type SavedRecord = Workflow & Submission;

/** The workflows or submissions in a file. */
export async function readRecords(source: ByteSource): Promise<SavedRecord[]> {
  const record = { fields: { ...workflowShape().fields, ...SUBMISSION.fields } };
  return [(await readJson<SavedRecord | SavedRecord[]>(source, { ...record, items: record })) ?? []].flat();
}

export async function readJson<Picked>(source: ByteSource, shape: Shape): Promise<Picked | undefined> {
  const reader = await openText(source);
  try {
    return await pickJson<Picked>(chunksOf(reader), shape);
  } catch (cause) {
    const trouble = cause instanceof JsonError ? cause.message : `cannot be read: ${errorMessage(cause)}`;
    throw new FirstfaultError('no-evidence', `${source.name} ${trouble}; save it again from the server, unedited.`, {
      cause,
    });
  }
}
