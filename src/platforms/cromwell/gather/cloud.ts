import type { Context } from '../../../gather/context.js';
import { remembered } from '../../../model/collections.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { Cloud } from './terra/cloud.js';

const clouds = new WeakMap<Context, Promise<Cloud>>();

/** The clients of Terra, Cromwell and Google for one diagnosis, which records their requests. */
export async function cloudOf(context: Context): Promise<Cloud> {
  const { offline, billingProject, signal } = context.options;
  if (offline) {
    throw new FirstfaultError(
      'usage',
      'Terra, Cromwell and gs:// need a connection, which --offline forbids; drop it, or give a saved metadata.json or evidence folder.',
    );
  }
  context.identify('project', billingProject);
  const onRequest = (request: string): unknown => context.commands.push(request);
  return remembered(clouds, context, () =>
    import('./terra/cloud.js').then(({ connectCloud }) => connectCloud({ billingProject, signal, onRequest })),
  );
}
