import { confine } from '../io/files/roots.js';
import type { FolderEntry, Machine } from '../io/machine.js';
import { remembered } from '../model/collections.js';
import { fits } from '../model/format.js';

const MOST_REMEMBERED = 1024;

/** Lists a folder once, and searches it once for each pattern, however many jobs worked in it. */
export class Listings {
  private readonly known = new Map<string, Promise<FolderEntry[]>>();

  /** A folder that cannot be listed, or lies outside the roots, has no entries. */
  find(
    folder: string,
    pattern: string,
    from: { machine: Machine; options: { roots?: readonly string[] } },
  ): Promise<FolderEntry[]> {
    const { machine, options } = from;
    const list = async (): Promise<FolderEntry[]> => machine.list(await confine(machine, folder, options.roots));
    return this.once(`${folder}\0${pattern}`, async () =>
      (await this.once(folder, () => list().catch(() => []))).filter(({ name }) => fits(name, pattern)),
    );
  }

  private once(key: string, make: () => Promise<FolderEntry[]>): Promise<FolderEntry[]> {
    if (this.known.size > MOST_REMEMBERED) this.known.clear();
    return remembered(this.known, key, make);
  }
}
