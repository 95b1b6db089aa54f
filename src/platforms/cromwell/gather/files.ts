import path from 'node:path';
import { isInside } from '../../../io/files/roots.js';
import type { Machine } from '../../../io/machine.js';
import { FirstfaultError } from '../../../model/errors.js';
import type { ByteSource } from '../../../model/evidence.js';
import { isUuid, UUID, type Workflow } from '../workflow.js';

/** Where an evidence folder mirrors a path or a bucket's object. */
export function mirrorOf(location: string): string {
  return path.posix.join('files', path.posix.normalize(`/${location.replace(/^[a-z\d]+:\/\//, '')}`));
}

/** Metadata is not to be trusted with the whole disk: a file that it names must lie in `folder`, links and all. */
export async function fileWithin(machine: Machine, folder: string, file: string, name: string): Promise<ByteSource> {
  const real = await machine.realPath(file);
  if (!isInside(await machine.realPath(folder), real)) throw outside(name);
  const { type, size } = await machine.stat(real);
  if (type !== 'file') throw new FirstfaultError('no-evidence', `${name} is not a plain file, so it was not read.`);
  return { name, size, open: () => machine.open(real) };
}

/** A task's file on this machine. The root that bounds it comes from the metadata too, so it must be a run's folder. */
export async function fileOfWorkflow(
  machine: Machine,
  { id, workflowRoot }: Workflow,
  file: string,
): Promise<ByteSource> {
  const at = id && isUuid(id) ? file.indexOf(`/${id}/`) : -1;
  const root = workflowRoot ?? (at < 0 ? undefined : file.slice(0, at + `/${id}`.length));
  if (!root || !path.isAbsolute(file) || !isInside(root, file)) throw outside(file);
  const name = path.basename(await machine.realPath(root));
  if (!UUID.test(name)) throw outside(file);
  return fileWithin(machine, root, file, file);
}

function outside(name: string): FirstfaultError {
  return new FirstfaultError(
    'no-evidence',
    `${name} lies outside the workflow's own folder, so it was not read; give it as a target if you trust it.`,
  );
}
