import type { z } from 'zod';
import { driverFor } from '../../../features/diagnose/investigate.js';
import { sanitise } from '../../../features/diagnose/publish.js';
import { redactorOf } from '../../../features/diagnose/redaction.js';
import type { SessionCall } from '../../../features/session/session.js';
import type { Context } from '../../../gather/context.js';
import { FirstfaultError } from '../../../model/errors.js';
import { cloudOf } from '../../../platforms/cromwell/gather/cloud.js';
import { identifyServer, identifySubmission } from '../../../platforms/cromwell/gather/record.js';
import type { TerraPlace } from '../../../platforms/cromwell/gather/terra/client.js';
import type { TerraAccess, WorkflowAccess } from '../../../platforms/cromwell/tools/access.js';
import { isSecretField } from '../../../privacy/secrets.js';
import { MASK } from '../../../secrets/span.js';
import { placeOf, type WORKFLOW } from './common.js';

/** One question to Terra about a place. The answer is masked, and redacted if the session is. */
export function askTerra<Answer extends object>(
  call: SessionCall,
  place: TerraPlace | undefined,
  ask: (access: TerraAccess) => Promise<Answer>,
): Promise<Answer> {
  return call.session.run(call, {}, async (context) => {
    const cloud = await cloudOf(context);
    context.progress({ message: 'Asking Terra or Cromwell' });
    context.identify('workspace', place?.namespace);
    context.identify('workspace', place?.workspace);
    // Only the submission tells which words of a workflow's paths and logs are samples.
    if (context.options.redact && place?.workflowId) identifySubmission(context, await cloud.terra.submission(place));
    const driver = driverFor(context);
    return sanitise(await ask({ ...cloud, context, driver, screen: (whole) => screen(whole, context) }), context);
  });
}

/** One question about a workflow, on Terra or on a Cromwell server. */
export function askAboutWorkflow<Answer extends object>(
  call: SessionCall,
  input: z.output<z.ZodObject<typeof WORKFLOW>>,
  ask: (access: WorkflowAccess) => Promise<Answer>,
): Promise<Answer> {
  const { cromwell, workspace_namespace, workspace_name, submission_id, workflow_id: id } = input;
  if (cromwell !== undefined) {
    return askTerra(call, undefined, (access) => {
      identifyServer(access.context, cromwell);
      return ask({ ...access, id, service: access.cromwell(cromwell) });
    });
  }
  if (!workspace_namespace || !workspace_name || !submission_id) {
    throw new FirstfaultError(
      'usage',
      'Give workspace_namespace, workspace_name and submission_id for Terra, or cromwell for a server.',
    );
  }
  const place = placeOf({ workspace_namespace, workspace_name, submission_id, workflow_id: id });
  return askTerra(call, place, (access) => ask({ ...access, id, service: access.terra.workflowsOf(place) }));
}

/**
 * For inputs and outputs, whose keys are the user's own. It masks a value that only its name shows to be secret, such
 * as `Main.db_password`, and redacts the keys, since a map's may be samples.
 */
function screen<Value>(whole: Value, context: Context): Value {
  const redactor = context.options.redact ? redactorOf(context) : undefined;
  function visit(value: unknown, name: string): unknown {
    if (typeof value === 'string') return isSecretField(name, value) ? MASK : value;
    if (Array.isArray(value)) return value.map((item) => visit(item, name));
    if (typeof value !== 'object' || value === null) return value;
    const { inputName } = value as { inputName?: unknown };
    const nameOf = (key: string): string => (key === 'value' && typeof inputName === 'string' ? inputName : key);
    const entries = Object.entries(value).map(([key, item]) => [
      redactor?.replace(key) ?? key,
      visit(item, nameOf(key)),
    ]);
    return Object.fromEntries(entries);
  }
  return visit(whole, '') as Value;
}
