import path from 'node:path';
import { systemError } from '../../model/errors.js';
import type { ByteReader } from '../../model/evidence.js';
import type { FileFacts, FolderEntry, Machine, OpenOptions } from '../machine.js';
import type { Archive, Member } from './archive.js';

type Folder = Map<string, Folder | Member>;

interface Mount {
  real: string;
  root: Folder;
  /** The name of `root`, in an archive of one folder. */
  top?: string;
  /** Of the archive, whose owner is its members' too. */
  facts: FileFacts;
  damage?: string;
  /** The archive's own bytes, from which a large member is read again. */
  open(options?: OpenOptions): Promise<ByteReader>;
}

/** A machine on which each archive that has been mounted is the folder that it holds. Nothing is unpacked to disk. */
export class ArchiveMachine implements Machine {
  private readonly mounts = new Map<string, Mount>();

  constructor(private readonly machine: Machine) {}

  mount(file: string, real: string, facts: FileFacts, { members, damage }: Archive): void {
    const member = this.find(file)?.node;
    const open: Mount['open'] = (options) =>
      member && !(member instanceof Map) ? member.open() : this.machine.open(real, options);
    const mount = { open, real, ...treeOf(members), facts, damage };
    this.mounts.set(path.resolve(file), mount).set(path.resolve(real), mount);
  }

  /** Why the archive mounted there was not read to its end. */
  damageOf(folder: string): string | undefined {
    return this.mounts.get(path.resolve(folder))?.damage;
  }

  isMember(file: string): boolean {
    return this.find(file) !== undefined;
  }

  // These are fields, so that a guard can spread them.
  stat = async (file: string, options?: { ofLink?: boolean }): Promise<FileFacts> => {
    const found = this.find(file);
    if (!found) return this.machine.stat(file, options);
    const { mount, node } = found;
    if (node instanceof Map) return { ...mount.facts, type: 'folder' };
    return { ...mount.facts, type: 'file', size: node.size, modified: node.modified };
  };

  realPath = async (file: string): Promise<string> => {
    const found = this.find(file);
    return found ? path.join(found.mount.real, ...found.parts) : this.machine.realPath(file);
  };

  list = async (folder: string): Promise<FolderEntry[]> => {
    const node = this.find(folder)?.node;
    if (!node) return this.machine.list(folder);
    if (!(node instanceof Map)) throw systemError('ENOTDIR', `ENOTDIR: ${folder}`);
    return [...node].map(([name, child]) => ({ name, type: child instanceof Map ? 'folder' : 'file' }));
  };

  open = async (file: string, options?: OpenOptions): Promise<ByteReader> => {
    const found = this.find(file);
    if (!found) return this.machine.open(file, options);
    const { mount, node } = found;
    if (node === mount.root) return mount.open(options);
    if (node instanceof Map) throw systemError('EISDIR', `EISDIR: ${file}`);
    if ((options?.owner ?? mount.facts.uid) !== mount.facts.uid) throw systemError('EACCES', `EACCES: ${file}`);
    return node.open();
  };

  glob: Machine['glob'] = (pattern) => this.machine.glob(pattern);
  run: Machine['run'] = (query) => this.machine.run(query);
  close: Machine['close'] = () => this.machine.close();

  /** Undefined for a path that lies in no archive. */
  private find(file: string): { mount: Mount; parts: string[]; node: Folder | Member } | undefined {
    if (this.mounts.size === 0) return undefined;
    const parts: string[] = [];
    let above = path.resolve(file);
    for (; !this.mounts.has(above); above = path.dirname(above)) {
      if (above === path.dirname(above)) return undefined;
      parts.unshift(path.basename(above));
    }
    const mount = this.mounts.get(above) as Mount;
    // A person may name a member as the archive lists it.
    if (parts[0] === mount.top && !mount.root.has(parts[0] ?? '')) parts.shift();
    let node: Folder | Member | undefined = mount.root;
    for (const part of parts) node = node instanceof Map ? node.get(part) : undefined;
    if (!node) throw systemError('ENOENT', `ENOENT: ${file}`);
    return { mount, parts, node };
  }
}

/** No name leads out of the tree. An archive of one folder is that folder. */
function treeOf(members: Archive['members']): Pick<Mount, 'root' | 'top'> {
  const root: Folder = new Map();
  for (const [name, member] of members) {
    const parts = name.split('/').filter((part) => !/^\.{0,2}$/.test(part));
    const last = parts.pop();
    // macOS adds these for its own attributes.
    if (last === undefined || last.startsWith('._')) continue;
    let folder = root;
    for (const part of parts) {
      const known = folder.get(part);
      const child: Folder = known instanceof Map ? known : new Map();
      folder.set(part, child);
      folder = child;
    }
    folder.set(last, member);
  }
  const [[top, only] = []] = root;
  return root.size === 1 && only instanceof Map ? { root: only, top } : { root };
}
