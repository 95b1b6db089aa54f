import { sum } from '../../model/collections.js';
import { errorMessage, FirstfaultError } from '../../model/errors.js';
import type { ByteSource } from '../../model/evidence.js';
import { formatBytes } from '../../model/format.js';
import type { Archive } from './archive.js';

type Format = 'tar' | 'zip';

const TAR_NAME = /\.(?:tar(?:\.\w+)?|t[gx]z|tbz2?|tzst)$/i;
/** A larger one among other files is more often a data set than logs. */
const LARGEST_UNASKED = 64 << 20;
/** For all those together, nested ones too. */
const MOST_UNASKED_BYTES = 2 * 2 ** 30;
const LEAST_COST = 1 << 20;

export function isNamedLikeArchive(name: string): boolean {
  return TAR_NAME.test(name) || /\.zip$/i.test(name);
}

/** Checkpoints, wheels and spreadsheets are zips too, so a zip must also be called one, unless it comes by a pipe. */
export function archiveFormatOf(head: Buffer, { name, size }: ByteSource): Format | undefined {
  if (head.toString('latin1', 257, 262) === 'ustar' && head.includes(0)) return 'tar';
  return head.toString('latin1', 0, 4) === 'PK\x03\x04' && (size === undefined || /\.zip$/i.test(name))
    ? 'zip'
    : undefined;
}

/** Reads the archives of one inventory. Those that are not its only target share a budget. */
export class ArchiveOpener {
  private spent = 0;

  constructor(private readonly signal?: AbortSignal) {}

  async open(source: ByteSource, format: Format, isOnlyTarget: boolean): Promise<Archive> {
    const refuse = (why: string, remedy: string): Error =>
      new FirstfaultError('no-evidence', `${source.name} was not read: ${why}; ${remedy}.`);
    const alone = 'give it as the only target to read it';
    if (!isOnlyTarget && (source.size ?? 0) > LARGEST_UNASKED)
      throw refuse(`it is an archive of over ${formatBytes(LARGEST_UNASKED)}`, alone);
    if (this.spent > MOST_UNASKED_BYTES) throw refuse('too many archives came before it', alone);
    try {
      const read = format === 'tar' ? (await import('./tar.js')).readTar : (await import('./zip.js')).readZip;
      const archive = await read(source, this.signal);
      if (archive.damage && archive.members.size === 0) throw new Error(archive.damage);
      if (!isOnlyTarget) this.spent += LEAST_COST + sum([...archive.members.values()].map(({ size }) => size));
      return archive;
    } catch (error) {
      this.signal?.throwIfAborted();
      throw refuse(errorMessage(error).replace(/\.? *$/, ''), 'unpack it, or get a fresh copy');
    }
  }
}
