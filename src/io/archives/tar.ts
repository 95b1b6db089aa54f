import path from 'node:path';
import { Readable } from 'node:stream';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { createTarDecoder, type TarHeader } from 'modern-tar';
import { errorMessage } from '../../model/errors.js';
import type { ByteReader, ByteSource } from '../../model/evidence.js';
import { formatBytes, formatCount } from '../../model/format.js';
import { chunkReader, chunksOf } from '../bytes.js';
import { isBinary } from '../files/kinds.js';
import { compressionOf, openUnpacked } from '../text.js';
import { type Archive, type Member, MOST_HELD_BYTES, MOST_MEMBERS } from './archive.js';

/** A larger binary is a checkpoint or a data set, so only its start is held. A core is read again. */
const LARGEST_BINARY = 32 << 20;
const START_BYTES = 256 << 10;

/** A tar can only be read from its start, so it is read once. What comes before any damage is kept. */
export async function readTar(source: ByteSource, signal?: AbortSignal): Promise<Archive> {
  const reader = await openUnpacked(source);
  const members = new Map<string, Member>();
  const links = new Map<string, string>();
  let damage: string | undefined;
  let heldBytes = 0;
  // An error would drop what the decoder has queued, so the input just ends there.
  async function* input(): AsyncGenerator<Uint8Array> {
    try {
      yield* chunksOf(reader);
    } catch (error) {
      damage = errorMessage(error);
    }
  }
  async function hold({ name, size, mtime }: TarHeader, body: AsyncIterable<Uint8Array>): Promise<void> {
    const member = new HeldMember(size, mtime?.getTime() ?? 0, (from) => readAgain(source, name, from));
    members.set(path.posix.normalize(name), member);
    for await (const chunk of body) {
      signal?.throwIfAborted();
      heldBytes += member.add(chunk);
      if (heldBytes > MOST_HELD_BYTES) throw new Error(`it takes over ${formatBytes(MOST_HELD_BYTES)} of memory`);
    }
  }
  try {
    for await (const { header, body } of entriesOf(input())) {
      const { type, name, linkname = '' } = header;
      if (members.size + links.size >= MOST_MEMBERS)
        throw new Error(`it holds over ${formatCount(MOST_MEMBERS)} files`);
      if (type === 'link') links.set(name, path.posix.normalize(linkname));
      if (type === 'symlink') links.set(name, path.posix.join(path.posix.dirname(name), linkname));
      await (type === 'file' ? hold(header, body) : body.cancel());
    }
  } catch (error) {
    signal?.throwIfAborted();
    damage ??= errorMessage(error).replace(/\.$/, '');
  }
  for (const [name, target] of links) members.set(name, members.get(target) ?? LEADS_NOWHERE);
  return { members, damage };
}

function entriesOf(chunks: AsyncIterable<Uint8Array>) {
  const bytes = Readable.toWeb(Readable.from(chunks, { highWaterMark: 1 })) as ReadableStream<Uint8Array>;
  return bytes.pipeThrough(createTarDecoder({ strict: true }));
}

/** A member's bytes from an offset on. */
async function* readAgain(source: ByteSource, name: string, from: number): AsyncGenerator<Uint8Array> {
  let passed = 0;
  for await (const { header, body } of entriesOf(chunksOf(await openUnpacked(source)))) {
    if (header.name !== name) {
      await body.cancel();
      continue;
    }
    for await (const chunk of body) {
      yield chunk.subarray(Math.max(0, from - passed));
      passed += chunk.length;
    }
    return;
  }
}

const LEADS_NOWHERE: Member = {
  size: 0,
  modified: 0,
  open: () => Promise.reject(new Error('it is a link to something that the archive does not hold')),
};

class HeldMember implements Member {
  private readonly packed: Uint8Array[] = [];
  private held = 0;
  private wanted: number | undefined;

  constructor(
    readonly size: number,
    readonly modified: number,
    private readonly rest: (from: number) => AsyncIterable<Uint8Array>,
  ) {}

  /** Returns how much more memory it takes. */
  add(chunk: Uint8Array): number {
    const isBulk = (): boolean => this.size > LARGEST_BINARY && !compressionOf(chunk) && isBinary(Buffer.from(chunk));
    this.wanted ??= isBulk() ? START_BYTES : this.size;
    if (this.held >= this.wanted) return 0;
    this.held += chunk.length;
    // A copy, since the result is a view of a larger buffer.
    const packed = new Uint8Array(deflateRawSync(chunk, { level: 1 }));
    this.packed.push(packed);
    return packed.length;
  }

  async open(): Promise<ByteReader> {
    return chunkReader(this.chunks());
  }

  private async *chunks(): AsyncGenerator<Uint8Array> {
    for (const packed of this.packed) yield inflateRawSync(packed);
    if (this.held >= this.size) return;
    if (this.wanted !== START_BYTES) throw new Error('only its start could be taken from the archive');
    yield* this.rest(this.held);
  }
}
