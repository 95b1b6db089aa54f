import path from 'node:path';
import { errorCode, FirstfaultError } from '../../model/errors.js';
import { type ByteReader, type ByteSource, type EvidenceFile, isRecord } from '../../model/evidence.js';
import { plural } from '../../model/format.js';
import type { MissingEvidence } from '../../model/report.js';
import { anyPlatforms } from '../../platforms/traits.js';
import type { ArchiveMachine } from '../archives/archive-machine.js';
import { ArchiveOpener, archiveFormatOf, isNamedLikeArchive } from '../archives/opener.js';
import { chunkReader, readHead } from '../bytes.js';
import type { FileFacts } from '../machine.js';
import { looksPasted } from '../pasted/recognise.js';
import { isPlain, openText } from '../text.js';
import { DataSeries } from './data-series.js';
import { HEAD_BYTES, kindOf, mayHoldLogs } from './kinds.js';
import { describeUnreadable, describeUnusable } from './problems.js';
import { confine, isInside } from './roots.js';
import { streamSource } from './stream-source.js';

const DEEPEST_FOLDER = 32;
const SKIPPED_FOLDER = /^(\.git|node_modules|__pycache__|site-packages|\.venv|conda-meta)$/;
const LOG_FOLDER = new RegExp(`(?:^|[._-])(?:logs?|${anyPlatforms('scheduler')})(?:$|[._-])`, 'i');
const GLOB = /[*?[{]/;
const OF_A_PIPE: FileFacts = { type: 'other', size: 0, uid: 0, gid: 0, mode: 0o400, modified: 0 };

export interface InventoryOptions {
  machine: ArchiveMachine;
  roots?: readonly string[];
  signal?: AbortSignal;
  /** How much of a pipe is kept for a second reading. */
  keptPipeBytes: number;
}

export interface Inventory {
  files: EvidenceFile[];
  /** What lies in a folder or an archive, and could not be read. */
  problems: MissingEvidence[];
}

/** A file's place in the folder target that it was found in. */
interface Place {
  folder: string;
  relative: string;
}

/**
 * Expands files, folders, archives, globs and `-`, and tells each file's kind. A named target that cannot be read is
 * an error.
 */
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
  readonly problems: MissingEvidence[] = [];
  private readonly head = Buffer.allocUnsafe(HEAD_BYTES);
  private readonly archives: ArchiveOpener;
  private readonly series = new DataSeries();

  constructor(
    private readonly options: InventoryOptions,
    private hasSeveralTargets: boolean,
  ) {
    this.archives = new ArchiveOpener(options.signal);
  }

  async addTarget(target: string): Promise<void> {
    const { machine, roots } = this.options;
    if (target === '-') return this.addPipe('stdin', target, chunkReader(process.stdin));
    let facts: FileFacts;
    try {
      facts = await machine.stat(target);
    } catch (error) {
      if (errorCode(error) === 'ENOENT' && GLOB.test(target)) return this.addGlob(target);
      if (errorCode(error) === 'ENOTDIR' && (await this.mountAbove(target))) return this.addTarget(target);
      throw error;
    }
    const real = await confine(machine, target, roots);
    if (facts.type === 'folder') return this.addFolder({ folder: target, relative: '' });
    if (facts.type !== 'file') return this.addPipe(target, target, await machine.open(real));
    const open = () => machine.open(real, { isRegular: true });
    await this.add({ name: target, size: facts.size, open }, target, facts);
  }

  /** For a member that is named, as `case.tar.gz/core` is. */
  private async mountAbove(target: string): Promise<boolean> {
    const { machine } = this.options;
    const parts = target.split(path.sep);
    for (let length = 1; length < parts.length; length++) {
      const above = parts.slice(0, length).join(path.sep);
      if (!isNamedLikeArchive(above) || (await machine.stat(above)).type !== 'file') continue;
      await takeInventory([above], this.options);
      return machine.isMember(above);
    }
    return false;
  }

  private addPipe(name: string, target: string, pipe: ByteReader): Promise<void> {
    return this.add(streamSource(name, pipe, this.options.keptPipeBytes), target);
  }

  private async addGlob(pattern: string): Promise<void> {
    const matches = await this.options.machine.glob(pattern);
    if (matches.length === 0) {
      throw new FirstfaultError('no-evidence', `${pattern} matches no file; check the pattern and the current folder.`);
    }
    this.hasSeveralTargets ||= matches.length > 1;
    for (const match of matches.sort()) await this.addTarget(match);
  }

  private async addFolder({ folder, relative }: Place): Promise<void> {
    const { machine, signal } = this.options;
    const here = path.join(folder, relative);
    if (relative.split(path.sep).length > DEEPEST_FOLDER) {
      return this.noteUnread(`${relative} was not read: it lies over ${DEEPEST_FOLDER} folders deep; name it.`);
    }
    const damage = machine.damageOf(here);
    if (damage) this.noteUnread(`The rest of ${relative || folder} was not read: ${damage}.`);
    let unopened = 0;
    for (const { name, type } of (await machine.list(here)).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      signal?.throwIfAborted();
      const skip = type === 'folder' ? undefined : this.series.judge(name);
      if (skip === 'too-many') unopened++;
      if (skip) continue;
      const place = { folder, relative: path.join(relative, name) };
      try {
        if (type === 'file' || type === 'link') await this.addFound(place, type === 'link');
        else if (type === 'folder' && !SKIPPED_FOLDER.test(name)) await this.addFolder(place);
      } catch (error) {
        signal?.throwIfAborted();
        const what = describeUnreadable(place.relative, error);
        if (type === 'folder' || mayHoldLogs(name)) this.noteUnread(what);
        else this.problems.push({ what });
      }
    }
    if (unopened > 0)
      this.problems.push({
        what: `${plural(unopened, 'text file')} in ${relative || folder} were taken for data; name any that is a log.`,
      });
  }

  /** Links to files are read. Links to folders are not followed, so a loop cannot trap the walk. */
  private async addFound(place: Place, isLink: boolean): Promise<void> {
    const { machine, roots } = this.options;
    const file = path.join(place.folder, place.relative);
    const name = this.hasSeveralTargets ? file : place.relative;
    const facts = await machine.stat(file);
    if (facts.type === 'folder') {
      // An archive that an earlier inventory mounted.
      if (!isLink || isNamedLikeArchive(file)) return this.addFolder(place);
      const isElsewhere = !isInside(await machine.realPath(place.folder), await machine.realPath(file));
      if (isElsewhere && LOG_FOLDER.test(path.basename(file)))
        this.noteUnread(`${name} was not read: it is a link to another folder; give it as a target too.`);
    }
    if (facts.type !== 'file') return;
    const real = await confine(machine, file, roots);
    await this.add({ name, size: facts.size, open: () => machine.open(real, { isRegular: true }) }, file, facts, place);
  }

  private async add(source: ByteSource, file: string, facts?: FileFacts, place?: Place): Promise<void> {
    const raw = await readHead(await source.open(), this.head);
    const plain = isPlain(raw);
    const head = plain ? raw : await readHead(await openText(source), this.head);
    const format = archiveFormatOf(head, source);
    if (format) return this.addArchive(source, format, file, facts, place);
    const { name, size, open } = source;
    const kind = kindOf(head, file, place !== undefined);
    if (place) this.series.learn(place.relative, kind);
    const isProgram = head.toString('latin1', 0, 4) === '\x7fELF';
    if (kind === 'binary' && mayHoldLogs(file) && !isProgram) this.noteUnread(describeUnusable(name, kind));
    const { uid: owner, modified } = facts ?? {};
    const entry = { name, size, open, isPlain: plain, path: file, folder: place?.folder, kind, owner, modified };
    const text = kind === 'log' || isRecord(kind) ? head.toString() : '';
    if (!looksPasted(text)) this.files.push(entry);
    else {
      const pasted = await (await import('../pasted/unwrap.js')).unwrap(entry, text);
      this.files.push(...pasted.files);
      this.problems.push(...pasted.problems);
    }
  }

  private async addArchive(
    source: ByteSource,
    format: 'tar' | 'zip',
    file: string,
    facts: FileFacts | undefined,
    place: Place | undefined,
  ): Promise<void> {
    const { machine } = this.options;
    const isOnlyTarget = !place && !this.hasSeveralTargets;
    try {
      const archive = await this.archives.open(source, format, isOnlyTarget);
      machine.mount(file, facts ? await machine.realPath(file) : path.resolve(file), facts ?? OF_A_PIPE, archive);
    } catch (error) {
      if (isOnlyTarget || !(error instanceof FirstfaultError)) throw error;
      return this.noteUnread(error.message);
    }
    await this.addFolder(place ?? { folder: file, relative: '' });
  }

  private noteUnread(what: string): void {
    this.problems.push({ what, unread: true });
  }
}
