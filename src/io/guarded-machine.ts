import path from 'node:path';
import { FirstfaultError } from '../model/errors.js';
import type { ByteReader } from '../model/evidence.js';
import { confine } from './files/roots.js';
import type { Machine } from './machine.js';

/**
 * A machine for a long-lived server. A glob must start under the roots. Only regular files open: a pipe could block
 * for ever, or be the server's own input. Once closed, it opens each file over a new connection, so that a log can be
 * read after the call that found it. `machine` stays the caller's to close.
 */
export function guardedMachine(machine: Machine, roots: readonly string[], connect: () => Promise<Machine>): Machine {
  let isClosed = false;
  return {
    stat: (file, options) => machine.stat(file, options),
    realPath: (file) => machine.realPath(file),
    list: (folder) => machine.list(folder),
    run: (query) => machine.run(query),
    async glob(pattern) {
      const wildcard = pattern.search(/[*?[{(]/);
      if (pattern.includes('..', wildcard) || /[{,(|]\//.test(pattern)) {
        throw new FirstfaultError(
          'usage',
          `${pattern} may lead out of its folder; put that folder before the first wildcard.`,
        );
      }
      await confine(machine, path.dirname(`${pattern.slice(0, wildcard)}*`), roots);
      return machine.glob(pattern);
    },
    async open(file, options) {
      if (!isClosed) return openRegular(machine, file, options);
      const again = await connect();
      const reader = await openRegular(again, file, options).catch(async (error) => {
        await again.close();
        throw error;
      });
      return { read: (into) => reader.read(into), close: () => reader.close().finally(() => again.close()) };
    },
    async close() {
      isClosed = true;
    },
  };
}

async function openRegular(machine: Machine, ...[file, options]: Parameters<Machine['open']>): Promise<ByteReader> {
  // Given an owner, the machine makes this check itself.
  if (options?.owner === undefined && (await machine.stat(file)).type !== 'file') {
    throw new FirstfaultError('usage', `${file} is not a regular file; save its output to one and give that.`);
  }
  return machine.open(file, options);
}
