import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { errorMessage } from '../model/errors.js';
import { formatBytes } from '../model/format.js';
import type { Compression } from './text.js';

type Chunks = AsyncIterable<Uint8Array>;

/** Real logs pack up to a few hundred to one. Past both limits, an archive is taken for a bomb. */
const BOMB = { bytes: 1 << 30, ratio: 500 };
/** A 4-byte zstd block can unpack to 128 KB, so small pushes bound the memory. */
const ZSTD_PUSH_BYTES = 512;
const GZIP_PUSH_BYTES = 32 << 10;

/** Yields all that can be unpacked, then throws if the archive is cut off, corrupt or a bomb. */
export async function* decompress(format: Compression, packed: Chunks): AsyncGenerator<Uint8Array> {
  let packedBytes = 0;
  let unpackedBytes = 0;
  async function* counted(): Chunks {
    for await (const chunk of packed) {
      packedBytes += chunk.length;
      yield chunk;
    }
  }
  try {
    for await (const chunk of { gzip, bzip2, zstd, xz }[format](counted())) {
      unpackedBytes += chunk.length;
      refuseBomb(format, packedBytes, unpackedBytes);
      yield chunk;
    }
  } catch (cause) {
    if (cause instanceof BombError) throw cause;
    throw new Error(`the ${format} archive is cut off or corrupt (${errorMessage(cause)})`, { cause });
  }
}

class BombError extends Error {}

export function refuseBomb(format: string, packedBytes: number, unpackedBytes: number): void {
  if (unpackedBytes <= BOMB.bytes || unpackedBytes <= BOMB.ratio * packedBytes) return;
  const limit = formatBytes(BOMB.bytes);
  throw new BombError(
    `the ${format} archive unpacks over ${BOMB.ratio} to 1 and past ${limit}; pipe its log in to read it all`,
  );
}

/** A stream that fails drops what it has buffered, so this one flows, and is fed only as fast as it is read. */
async function* gzip(packed: Chunks): Chunks {
  const made: Uint8Array[] = [];
  const gunzip = createGunzip({ chunkSize: 256 << 10 }).on('data', (chunk) => made.push(chunk));
  let onWritten: (value?: unknown) => void = () => {};
  let isOver = false;
  // Bytes after the last member end it early.
  const failure = new Promise((resolve) => gunzip.on('error', resolve).on('end', resolve)).finally(() => {
    isOver = true;
    onWritten();
  });
  try {
    for await (const slice of inSlices(packed, GZIP_PUSH_BYTES)) {
      if (isOver) break;
      // This slice is inflated while the one before it is scanned.
      const written = new Promise((resolve) => {
        onWritten = resolve;
        gunzip.write(slice, resolve);
      });
      yield* made.splice(0);
      await written;
    }
    gunzip.end();
    const error = await failure;
    yield* made;
    if (error) throw error;
  } finally {
    gunzip.destroy();
  }
}

async function* bzip2(packed: Chunks): Chunks {
  yield* (await import('./bzip2.js')).bunzip2(packed);
}

async function* inSlices(chunks: Chunks, bytes: number): Chunks {
  for await (const chunk of chunks)
    for (let at = 0; at < chunk.length; at += bytes) yield chunk.subarray(at, at + bytes);
}

async function* zstd(packed: Chunks): Chunks {
  const { Decompress } = await import('fzstd');
  const made: Uint8Array[] = [];
  const decoder = new Decompress((chunk) => made.push(chunk));
  for await (const slice of inSlices(packed, ZSTD_PUSH_BYTES)) {
    decoder.push(slice);
    yield* made.splice(0);
  }
  decoder.push(new Uint8Array(0), true);
  yield* made;
}

async function* xz(packed: Chunks): Chunks {
  const { XzReadableStream } = (await import('xz-decompress')).default;
  const unpacked = new XzReadableStream(Readable.toWeb(Readable.from(packed)) as ReadableStream<Uint8Array>);
  yield* unpacked as unknown as Chunks;
}
