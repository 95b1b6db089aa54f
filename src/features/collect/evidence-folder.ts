import fs from 'node:fs';
import path from 'node:path';
import { isNamedLikeArchive } from '../../io/archives/opener.js';
import { tidyingUp, writePrivately } from '../../io/output.js';
import { errorCode, errorMessage, FirstfaultError } from '../../model/errors.js';
import { printableLine } from '../../render/printable.js';

const MANIFEST = 'manifest.json';
const PACKED = /\.(?:tar\.gz|tgz)$/i;
const PRIVATE_FOLDER = 0o700;
const PRIVATE_FILE = 0o600;
/** File systems allow 255 bytes, and a character takes up to four. */
const LONGEST_NAME_BYTES = 240;

/** Refuses a folder that could not be made, before any time is spent on what would go in it. */
export function checkDestination(folder: string): void {
  if (isNamedLikeArchive(folder) && !PACKED.test(folder)) {
    throw new FirstfaultError('usage', `collect cannot make ${folder}; name a folder, or a file that ends in .tar.gz.`);
  }
  let isTaken: boolean;
  try {
    isTaken = fs.lstatSync(path.resolve(folder), { throwIfNoEntry: false }) !== undefined;
    if (!isTaken) fs.accessSync(path.dirname(path.resolve(folder)), fs.constants.W_OK);
  } catch (error) {
    throw cannotWrite(folder, error);
  }
  if (isTaken) throw new FirstfaultError('usage', `${folder} exists, and collect replaces nothing; name a new folder.`);
}

function cannotWrite(folder: string, cause: unknown): FirstfaultError {
  const why = errorCode(cause) === 'ENOENT' ? 'the folder above it does not exist' : errorMessage(cause);
  return new FirstfaultError('usage', `Cannot write ${folder} (${why}); name a folder somewhere else.`, { cause });
}

/** Fills a hidden, private folder beside `folder`, and renames or packs it only when `fill` has succeeded. */
export async function writeFolder<Result>(
  folder: string,
  signal: AbortSignal | undefined,
  fill: (writer: FolderWriter) => Promise<Result>,
): Promise<Result> {
  const destination = path.resolve(folder);
  const draft = attempt(folder, () => fs.mkdtempSync(path.join(path.dirname(destination), '.firstfault-')));
  const discard = (): void => fs.rmSync(draft, { recursive: true, force: true });
  return tidyingUp(discard, signal, async () => {
    const result = await fill(new FolderWriter(draft, folder, signal));
    signal?.throwIfAborted();
    checkDestination(folder);
    if (PACKED.test(destination)) {
      const { packFolder } = await import('../../io/archives/pack.js');
      await writePrivately(folder, packFolder(draft, path.basename(destination).replace(PACKED, '')), signal);
    } else attempt(folder, () => fs.renameSync(draft, destination));
    return result;
  });
}

function attempt<Result>(folder: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    throw cannotWrite(folder, error);
  }
}

/** Writes new files inside one folder, whatever names it is given. */
export class FolderWriter {
  /** In lower case, since the folder may be copied to a file system that ignores case. */
  private readonly taken = new Map<string, 'file' | 'folder'>([[MANIFEST, 'file']]);

  constructor(
    private readonly root: string,
    private readonly shownName: string,
    private readonly signal?: AbortSignal,
  ) {}

  /** Saves a file as near to `wanted` as is safe and free. An error from `content` ends the file, and is handed back. */
  async save(
    wanted: string,
    content: AsyncIterable<string | Uint8Array>,
  ): Promise<{ path: string; bytes: number; damage?: unknown }> {
    this.signal?.throwIfAborted();
    const place = this.claim(wanted);
    const descriptor = this.create(place);
    const saved = { path: place, bytes: 0 };
    try {
      for await (const part of content) {
        this.signal?.throwIfAborted();
        attempt(this.shownName, () => fs.writeFileSync(descriptor, part));
        saved.bytes += Buffer.byteLength(part);
      }
      return saved;
    } catch (damage) {
      if (this.signal?.aborted || (damage instanceof FirstfaultError && damage.code === 'usage')) throw damage;
      return { ...saved, damage };
    } finally {
      attempt(this.shownName, () => fs.closeSync(descriptor));
    }
  }

  saveManifest(text: string): void {
    attempt(this.shownName, () =>
      fs.writeFileSync(path.join(this.root, MANIFEST), text, { flag: 'wx', mode: PRIVATE_FILE }),
    );
  }

  private create(place: string): number {
    const file = path.join(this.root, place);
    return attempt(this.shownName, () => {
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: PRIVATE_FOLDER });
      return fs.openSync(file, 'wx', PRIVATE_FILE);
    });
  }

  /** A second `run.log` becomes `run~2.log`. */
  private claim(wanted: string): string {
    const parts = wanted
      .split('/')
      .filter((part) => part !== '' && part !== '.')
      .map(safeName);
    let place = '';
    for (const [at, part] of (parts.length > 0 ? parts : ['unnamed']).entries()) {
      const type = at < parts.length - 1 ? 'folder' : 'file';
      const isFree = (name: string): boolean => {
        const holder = this.taken.get((place + name).toLowerCase());
        return holder === undefined || (holder === 'folder' && type === 'folder');
      };
      let name = part;
      for (let copy = 2; !isFree(name); copy++) name = part.replace(/(\.[^.]*)?$/, `~${copy}$1`);
      this.taken.set((place + name).toLowerCase(), type);
      place += type === 'folder' ? `${name}/` : name;
    }
    return place;
  }
}

function safeName(part: string): string {
  const name = printableLine(part).replaceAll('\\', '_');
  if (/^\.{0,2}$/.test(name)) return '__';
  return Buffer.from(name).subarray(-LONGEST_NAME_BYTES).toString();
}
