import path from 'node:path';
import { errorCode, FirstfaultError } from '../../model/errors.js';
import type { ByteReader, ByteSource, EvidenceFile } from '../../model/evidence.js';
import { chunkReader } from '../bytes.js';
import type { FileFacts, Machine } from '../machine.js';
import { isPlain, openText } from '../text.js';
import { HEAD_BYTES, kindOf, type Recogniser } from './kinds.js';
import { describeUnreadable } from './problems.js';
import { confine } from './roots.js';
import { streamSource } from './stream-source.js';

const DEEPEST_FOLDER = 32;
const SKIPPED_FOLDER = /^(\.git|node_modules|__pycache__|site-packages|\.venv|conda-meta)$/;
const GLOB = /[*?[{]/;

export interface InventoryOptions {
  machine: Machine;
  platforms: readonly Recogniser[];
  roots?: readonly string[];
  signal?: AbortSignal;
  /** How much of a pipe is kept for a second reading. */
  keptPipeBytes: number;
}

export interface Inventory {
  files: EvidenceFile[];
  /** One sentence for each file in a folder that could not be read. */
  problems: string[];
}

/** Expands files, folders, globs and `-`, and tells each file's kind. A named target that cannot be read is an error. */
export async function takeInventory(targets: readonly string[], options: InventoryOptions): Promise<Inventory> {
  const taker = new InventoryTaker(options, targets.length > 1);
  for (const target of new Set(targets)) {
    try {
      await taker.addTarget(target);
    } catch (cause) {
      if (cause instanceof FirstfaultError || options.signal?.aborted) throw cause;
      throw new FirstfaultError('no-evidence', describeUnreadable(target, cause), { cause });
    }
  }
  return { files: taker.files, problems: taker.problems };
}

class InventoryTaker {
  readonly files: EvidenceFile[] = [];
  readonly problems: string[] = [];
  private readonly head = Buffer.allocUnsafe(HEAD_BYTES);

  constructor(
    private readonly options: InventoryOptions,
    private readonly hasSeveralTargets: boolean,
  ) {}

  async addTarget(target: string): Promise<void> {
    const { machine, roots } = this.options;
    if (target === '-') return this.addPipe('stdin', target, chunkReader(process.stdin));
    let facts: FileFacts;
    try {
      facts = await machine.stat(target);
    } catch (error) {
      if (errorCode(error) === 'ENOENT' && GLOB.test(target)) return this.addGlob(target);
      throw error;
    }
    const real = await confine(machine, target, roots);
    if (facts.type === 'folder') return this.addFolder(target, '', 0);
    if (facts.type !== 'file') return this.addPipe(target, target, await machine.open(real));
    await this.add(
      { name: target, size: facts.size, open: () => machine.open(real, { isRegular: true }) },
      target,
      facts,
    );
  }

  private addPipe(name: string, target: string, pipe: ByteReader): Promise<void> {
    return this.add(streamSource(name, pipe, this.options.keptPipeBytes), target);
  }

  private async addGlob(pattern: string): Promise<void> {
    const matches = await this.options.machine.glob(pattern);
    if (matches.length === 0) {
      throw new FirstfaultError('no-evidence', `${pattern} matches no file; check the pattern and the current folder.`);
    }
    for (const match of matches.sort()) await this.addTarget(match);
  }

  /** Links to files are read. Links to folders are not followed, so a loop cannot trap the walk. */
  private async addFolder(folder: string, relative: string, depth: number): Promise<void> {
    const entries = await this.options.machine.list(path.join(folder, relative));
    for (const { name, type } of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      this.options.signal?.throwIfAborted();
      const child = path.join(relative, name);
      try {
        if (type === 'file' || type === 'link') await this.addFound(folder, child);
        else if (type === 'folder' && depth < DEEPEST_FOLDER && !SKIPPED_FOLDER.test(name)) {
          await this.addFolder(folder, child, depth + 1);
        }
      } catch (error) {
        this.options.signal?.throwIfAborted();
        this.problems.push(error instanceof FirstfaultError ? error.message : describeUnreadable(child, error));
      }
    }
  }

  private async addFound(folder: string, relative: string): Promise<void> {
    const { machine, roots } = this.options;
    const file = path.join(folder, relative);
    const facts = await machine.stat(file);
    if (facts.type !== 'file') return;
    const real = await confine(machine, file, roots);
    await this.add(
      {
        name: this.hasSeveralTargets ? file : relative,
        size: facts.size,
        open: () => machine.open(real, { isRegular: true }),
      },
      file,
      facts,
      folder,
    );
  }

  private async add(source: ByteSource, file: string, facts?: FileFacts, folder?: string): Promise<void> {
    const raw = await this.readHead(await source.open());
    const plain = isPlain(raw);
    const head = plain ? raw : await this.readHead(await openText(source));
    const { name, size, open } = source;
    const kind = kindOf(head, file, folder !== undefined, this.options.platforms);
    this.files.push({
      name,
      size,
      open,
      isPlain: plain,
      path: file,
      folder,
      kind,
      owner: facts?.uid,
      modified: facts?.modified,
    });
  }

  /** Valid until the next call. */
  private async readHead(reader: ByteReader): Promise<Buffer> {
    let length = 0;
    try {
      while (length < HEAD_BYTES) {
        const read = await reader.read(this.head.subarray(length));
        if (read === 0) break;
        length += read;
      }
    } catch (error) {
      // A cut-off archive is still diagnosed as far as it goes.
      if (length === 0) throw error;
    } finally {
      await reader.close();
    }
    return this.head.subarray(0, length);
  }
}
