import { readFully } from '../../io/bytes.js';
import { isPlain, openText } from '../../io/text.js';
import { type DigestOptions, digestLog } from '../../logs/digest.js';
import { GrowingDigest } from '../../logs/growing-digest.js';
import type { LogDigest } from '../../model/event.js';
import type { ByteReader, ByteSource } from '../../model/evidence.js';

/** A file is the one read before if this much is as it was, at its start and where the reading stopped. */
const MARK_BYTES = 512;

/** The logs of a watch, from one look to the next. */
export class GrowingLogs {
  private known = new Map<string, GrowingLog>();
  private current = new Map<string, GrowingLog>();

  read(source: ByteSource, options: DigestOptions): Promise<LogDigest> {
    const key = `${options.sampling} ${source.name}`;
    const log = this.current.get(key) ?? this.known.get(key) ?? new GrowingLog();
    this.current.set(key, log);
    return log.read(source, options);
  }

  /** Forgets those that were not read since the last call. */
  prune(): void {
    this.known = this.current;
    this.current = new Map();
  }
}

/** Where the reading of a file stopped. */
interface Bookmark {
  growing: GrowingDigest;
  offset: number;
  head: Buffer;
  tail: Buffer;
}

class GrowingLog {
  private last?: Pick<ByteSource, 'size' | 'modified'> & { digest: LogDigest };
  private bookmark?: Bookmark;
  private queue: Promise<unknown> = Promise.resolve();

  /** One at a time, as several tasks may share a log. */
  read(source: ByteSource, options: DigestOptions): Promise<LogDigest> {
    const digest = this.queue.then(() => this.readIfChanged(source, options));
    this.queue = digest.catch(() => {});
    return digest;
  }

  private async readIfChanged(source: ByteSource, options: DigestOptions): Promise<LogDigest> {
    const { size, modified } = source;
    if (size !== undefined && this.last?.size === size && this.last.modified === modified) return this.last.digest;
    const text = source.own ?? source;
    const reader = await text.open();
    const digest =
      (await this.readNew(source.name, reader, options).finally(() => reader.close())) ??
      (await digestLog(source.name, await openText(text), options));
    this.last = digest.damage === undefined ? { size, modified, digest } : undefined;
    return digest;
  }

  /** Undefined for what can only be read whole: packed or transcoded text, or an object in a bucket. */
  private async readNew(name: string, reader: ByteReader, options: DigestOptions): Promise<LogDigest | undefined> {
    const { seek } = reader;
    if (!seek) return undefined;
    const bytesAt = async (offset: number, length: number): Promise<Buffer> => {
      const bytes = Buffer.alloc(length);
      seek(offset);
      return bytes.subarray(0, await readFully(reader, bytes));
    };
    const head = await bytesAt(0, MARK_BYTES);
    if (!isPlain(head)) return undefined;
    const { bookmark: old } = this;
    const isSameFile =
      old?.head.equals(head.subarray(0, old.head.length)) &&
      old.tail.equals(await bytesAt(old.offset - old.tail.length, old.tail.length));
    const { growing, offset } =
      old && isSameFile ? old : { growing: new GrowingDigest(name, options.rulebook, options.sampling), offset: 0 };
    this.bookmark = undefined;
    seek(offset);
    const digest = await growing.readOn(reader, options);
    if (digest.damage !== undefined) return digest;
    const length = Math.min(MARK_BYTES, digest.bytes);
    this.bookmark = { growing, offset: digest.bytes, head, tail: await bytesAt(digest.bytes - length, length) };
    return digest;
  }
}
