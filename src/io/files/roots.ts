import path from 'node:path';
import { FirstfaultError } from '../../model/errors.js';
import type { Machine } from '../machine.js';

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** Resolves a path's links, and refuses it if it then lies outside the roots. Without roots, any path will do. */
export async function confine(machine: Machine, file: string, roots: readonly string[] | undefined): Promise<string> {
  if (!roots) return file;
  const real = await machine.realPath(file);
  for (const root of roots) {
    if (isInside(await machine.realPath(root), real)) return real;
  }
  throw new FirstfaultError(
    'usage',
    `${file} is outside the folders that may be read (${roots.join(', ')}); copy it into one, or add its folder with --root.`,
  );
}
