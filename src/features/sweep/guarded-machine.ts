import { describeUnreadable } from '../../io/files/problems.js';
import type { FileFacts, Machine } from '../../io/machine.js';
import type { Query, QueryResult } from '../../io/programs/query.js';
import { FirstfaultError } from '../../model/errors.js';
import type { ByteReader } from '../../model/evidence.js';

/**
 * A machine for reading what other people put in a folder. It runs nothing, opens only regular files, and follows a
 * link only to something of the link's own owner, so that a link cannot borrow the rights of whoever sweeps.
 */
export class GuardedMachine implements Machine {
  /** Why the first file that could not be opened was not. */
  refusal?: string;

  constructor(private readonly machine: Machine) {}

  /** Refuses a child of the swept folder that is a pipe, a device or a link to another's file or folder. */
  async checkChild(child: string): Promise<void> {
    let problem: string | undefined;
    try {
      const own = await this.machine.stat(child, { ofLink: true });
      const { type, uid } = own.type === 'link' ? await this.machine.stat(child) : own;
      if (type === 'other') problem = `${child} is not a regular file, so it was not read.`;
      else if (uid !== own.uid) problem = `${child} links to something of another owner, so it was not read.`;
    } catch (error) {
      problem = describeUnreadable(child, error);
    }
    if (problem) throw new FirstfaultError('no-evidence', problem);
  }

  async open(file: string): Promise<ByteReader> {
    try {
      const { uid } = await this.machine.stat(file, { ofLink: true });
      return await this.machine.open(file, { owner: uid });
    } catch (error) {
      this.refusal ??= describeUnreadable(file, error);
      throw error;
    }
  }

  async run({ program }: Query): Promise<QueryResult> {
    return { ok: false, why: 'offline', problem: `${program} is not run for each job of a sweep`, stdout: '' };
  }

  stat = (file: string, options?: { ofLink?: boolean }): Promise<FileFacts> => this.machine.stat(file, options);
  realPath: Machine['realPath'] = (file) => this.machine.realPath(file);
  list: Machine['list'] = (folder) => this.machine.list(folder);
  glob: Machine['glob'] = (pattern) => this.machine.glob(pattern);
  close = async (): Promise<void> => {};
}
