import fs from 'node:fs';
import { isAbsolute } from 'node:path';
import { systemError } from '../model/errors.js';
import type { ByteReader } from '../model/evidence.js';
import { chunkReader } from './bytes.js';
import type { FileFacts, Machine, OpenOptions } from './machine.js';
import { runQuery } from './programs/runner.js';
import { noteRead } from './read-watch.js';

/** Calls are synchronous inside: a hop through the thread pool costs more than scanning a small log does. */
export function localMachine({ offline, signal }: { offline?: boolean; signal?: AbortSignal } = {}): Machine {
  return {
    async stat(path, options) {
      const stats = options?.ofLink ? fs.lstatSync(path) : fs.statSync(path);
      const { size, uid, gid, mode, mtimeMs } = stats;
      return { type: typeOf(stats), size, uid, gid, mode, modified: mtimeMs };
    },
    realPath: async (path) => fs.realpathSync.native(path),
    list: async (folder) =>
      fs.readdirSync(folder, { withFileTypes: true }).map((entry) => ({ name: entry.name, type: typeOf(entry) })),
    async glob(pattern) {
      const { glob } = await import('tinyglobby');
      return glob(pattern, { absolute: isAbsolute(pattern), expandDirectories: false, followSymbolicLinks: false });
    },
    open: async (path, options) => openFile(path, options),
    async run(query) {
      if (!offline) return runQuery(query, signal);
      return { ok: false, why: 'offline', problem: `${query.program} was not run (--offline)`, stdout: '' };
    },
    close: async () => {},
  };
}

function typeOf(entry: fs.Stats | fs.Dirent): FileFacts['type'] {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'folder';
  return entry.isSymbolicLink() ? 'link' : 'other';
}

function openFile(path: string, { owner, isRegular }: OpenOptions = {}): ByteReader {
  if (owner === undefined && !isRegular && !fs.statSync(path).isFile()) return chunkReader(fs.createReadStream(path));
  // Without O_NONBLOCK, a FIFO put in the file's place would block the open for ever.
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const stats = fs.fstatSync(descriptor);
  if (!stats.isFile() || (owner !== undefined && stats.uid !== owner)) {
    fs.closeSync(descriptor);
    throw systemError('EACCES', `${path} is not a regular file${owner === undefined ? '' : " of the job's owner"}`);
  }
  noteRead(stats);
  // A growing log is read as far as it reached when opened. Files under /proc claim to be empty.
  const size = stats.size || Number.POSITIVE_INFINITY;
  let at = 0;
  return {
    async read(into) {
      const length = at < size ? fs.readSync(descriptor, into, 0, Math.min(into.length, size - at), at) : 0;
      at += length;
      return length;
    },
    seek(offset) {
      at = offset;
    },
    descriptor,
    close: async () => fs.closeSync(descriptor),
  };
}
