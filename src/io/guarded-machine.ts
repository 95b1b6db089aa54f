import path from 'node:path';
import { FirstfaultError } from '../model/errors.js';
import type { ByteReader } from '../model/evidence.js';
import { describeUnreadable } from './files/problems.js';
import { confine } from './files/roots.js';
import type { Machine } from './machine.js';

/**
 * A machine for a long-lived server. A glob must start under the roots. Only regular files open: a pipe could block
 * for ever, or be the server's own input. Once closed, it opens each file over a new connection, so that a log can be
 * read after the call that found it. `machine` stays the caller's to close.
 */
export function guardForServer(machine: Machine, roots: readonly string[], connect: () => Promise<Machine>): Machine {
  let isClosed = false;
  return {
    ...machine,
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

/**
 * A machine for reading what other people put in a folder. It runs nothing, opens only regular files, and follows a
 * link only to something of the link's own owner, so that a link cannot borrow the rights of whoever sweeps.
 */
export function guardForSweep(machine: Machine, onRefusal: (why: string) => void): Machine {
  return {
    ...machine,
    async open(file) {
      try {
        const { uid } = await machine.stat(file, { ofLink: true });
        return await machine.open(file, { owner: uid });
      } catch (error) {
        onRefusal(describeUnreadable(file, error));
        throw error;
      }
    },
    async run({ program }) {
      return { ok: false, why: 'offline', problem: `${program} is not run for each job of a sweep`, stdout: '' };
    },
    close: async () => {},
  };
}

/** Refuses a child of a swept folder that is a pipe, a device or a link to another's file or folder. */
export async function checkSwept(machine: Machine, child: string): Promise<void> {
  let problem: string | undefined;
  try {
    const own = await machine.stat(child, { ofLink: true });
    const { type, uid } = own.type === 'link' ? await machine.stat(child) : own;
    if (type === 'other') problem = `${child} is not a regular file, so it was not read.`;
    else if (uid !== own.uid) problem = `${child} links to something of another owner, so it was not read.`;
  } catch (error) {
    problem = describeUnreadable(child, error);
  }
  if (problem) throw new FirstfaultError('no-evidence', problem);
}

async function openRegular(machine: Machine, ...[file, options]: Parameters<Machine['open']>): Promise<ByteReader> {
  // Given an owner, the machine makes this check itself.
  if (options?.owner === undefined && (await machine.stat(file)).type !== 'file') {
    throw new FirstfaultError('usage', `${file} is not a regular file; save its output to one and give that.`);
  }
  return machine.open(file, options);
}
