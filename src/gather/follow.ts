import path from 'node:path';
import { readBytes } from '../io/bytes.js';
import { HEAD_BYTES, kindOf } from '../io/files/kinds.js';
import { isLogFolder, isNamedLikeLog } from '../io/files/log-names.js';
import { isInside } from '../io/files/roots.js';
import type { Machine } from '../io/machine.js';
import { openText } from '../io/text.js';
import { errorCode } from '../model/errors.js';
import type { EvidenceFile } from '../model/evidence.js';
import type { Context } from './context.js';

/** Where the paths that a run's logs and records give may point. */
export interface Bounds {
  /** The folder given, the job's working folder, the workflow's root. A relative path starts from the first. */
  folders: readonly string[];
  /** The folder that citations are relative to, if they are. */
  base?: string;
  /** Files that the job's own script writes to. They may lie anywhere, under any name. */
  named?: readonly string[];
  /** The uid of the job's owner, or else of the file that gave the path. */
  owner: number | undefined;
}

/** A refusal is a sentence for the report. */
export type Followed =
  { file: EvidenceFile; refusal?: undefined } | { file?: undefined; refusal: string; isAbsent: boolean };

const FORBIDDEN = 'it is outside the folders that may be read';

/**
 * The one way to open a path that a log, a script or a record gives, which is a stranger's text. It must lead to a
 * regular file of the job's owner that looks like a log, within the bounds once its links are resolved.
 */
export async function followPath(given: string, bounds: Bounds, context: Context): Promise<Followed> {
  const { machine, options, walls } = context;
  const file = placeOf(given, bounds);
  const refuse = (why: string) => ({ refusal: `${file} was not read: ${why}.`, isAbsent: false });
  try {
    const real = await machine.realPath(file);
    for (const folders of [options.roots, walls]) {
      if (folders && !(await homeOf(real, folders, machine))) return refuse(FORBIDDEN);
    }
    const isNamed = bounds.named?.some((each) => placeOf(each, bounds) === file) ?? false;
    const home = await homeOf(real, bounds.folders, machine);
    if (!home && !isNamed) return refuse("it is outside the job's folders");
    const { type, size, uid, modified } = await machine.stat(real);
    if (type !== 'file') return refuse('it is not a regular file');
    if (uid !== (bounds.owner ?? uid)) return refuse('it belongs to another user');
    // A script names what it writes to, not what a link in its place points at.
    const isItself = isNamed && (await machine.stat(file, { ofLink: true })).type === 'file';
    if (!isItself && !isNamedLikeLog(home ? path.relative(home, real) : path.basename(real)))
      return refuse('it does not look like a log');
    const source = { name: file, size, open: () => machine.open(real, { owner: uid }) };
    const kind = kindOf(await readBytes(await openText(source), HEAD_BYTES), real, true);
    if (kind !== 'log' && kind !== 'empty') return refuse('it does not look like a log');
    return { file: { ...source, path: file, kind, owner: uid, modified } };
  } catch (error) {
    options.signal?.throwIfAborted();
    const code = errorCode(error);
    const isAbsent = code === 'ENOENT' || code === 'ENOTDIR';
    // A caller who is kept within roots may not learn what exists outside them.
    if (options.roots?.every((root) => !isInside(root, file))) return { ...refuse(FORBIDDEN), isAbsent };
    if (isAbsent) return { refusal: `${file} does not exist.`, isAbsent };
    return refuse(code === 'EACCES' ? 'permission was denied' : 'it cannot be opened');
  }
}

/** For logs with no record: the folder given, or a named log's own folder and, if that is `logs/`, the one above it. */
export function boundsOf(files: readonly EvidenceFile[]): Bounds | undefined {
  const first = files.find(({ kind, owner }) => kind === 'log' && owner !== undefined);
  if (!first) return undefined;
  const own = path.dirname(first.path);
  const above = isLogFolder(path.basename(own)) && first.folder === undefined ? [path.dirname(own)] : [];
  const base = first.name === first.path && first.folder !== '.' ? undefined : first.folder;
  return { folders: [...new Set([...above, own, first.folder ?? own])], base, owner: first.owner };
}

function placeOf(given: string, { folders: [first = '.'] }: Bounds): string {
  return path.isAbsolute(given) ? path.normalize(given) : path.join(first, given);
}

/** The real path of the first folder that holds a file. */
async function homeOf(real: string, folders: readonly string[], machine: Machine): Promise<string | undefined> {
  for (const folder of folders) {
    const home = await machine.realPath(folder).catch(() => undefined);
    if (home !== undefined && isInside(home, real)) return home;
  }
  return undefined;
}
