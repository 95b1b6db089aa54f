import { errorCode, errorMessage, FirstfaultError } from '../../model/errors.js';
import type { FileKind } from '../../model/evidence.js';

/** One sentence that names the file, the trouble and the remedy. */
export function describeUnreadable(name: string, error: unknown): string {
  if (error instanceof FirstfaultError) return error.message;
  switch (errorCode(error)) {
    case 'ENOENT':
    case 'ENOTDIR':
      return `${name} does not exist; check the path, or give a job id or a folder of logs.`;
    case 'EACCES':
    case 'EPERM':
      return `${name} cannot be read (permission denied); ask its owner for read access or for a copy.`;
    case 'ELOOP':
      return `${name} is a loop of links; give the file that it should lead to.`;
    default:
      return `${name} cannot be read: ${errorMessage(error)}; try a fresh copy of it.`;
  }
}

export function describeUnusable(name: string, kind: FileKind): string {
  if (kind === 'empty') return `${name} is empty; give the job's other output file (often its stderr) or its job id.`;
  if (kind === 'binary')
    return `${name} is binary, not a log; give the job's text output in UTF-8 (gzip, bzip2, zstd, xz, tar and zip are fine).`;
  return `${name} is not a log; give the job's output or its job id as well.`;
}
