import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { errorMessage } from '../model/errors.js';
import { formatBytes } from '../model/format.js';
import type { Compression } from './text.js';

type Chunks = AsyncIterable<Uint8Array>;

/** Real logs pack up to a few hundred to one. Past both limits, an archive is taken for a bomb. */
const BOMB = { bytes: 1 << 30, ratio: 500 };
/** A 4-byte zstd block can unpack to 128 KB, so small pushes bound the memory. */
const ZSTD_PUSH_BYTES = 512;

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
    for await (const chunk of { gzip, zstd, xz }[format](counted())) {
      unpackedBytes += chunk.length;
      if (unpackedBytes > BOMB.bytes && unpackedBytes > BOMB.ratio * packedBytes) break;
      yield chunk;
    }
  } catch (cause) {
    throw new Error(`the ${format} archive is cut off or corrupt (${errorMessage(cause)})`, { cause });
  }
  if (unpackedBytes > BOMB.bytes && unpackedBytes > BOMB.ratio * packedBytes) {
    const limit = formatBytes(BOMB.bytes);
    throw new Error(
      `the ${format} archive unpacks over ${BOMB.ratio} to 1 and past ${limit}; pipe it in to read it all`,
    );
  }
}

async function* gzip(packed: Chunks): Chunks {
  // A failed stream drops what it has buffered, so output is taken as it is made.
  const made: Uint8Array[] = [];
  const gunzip = createGunzip({ chunkSize: 256 << 10 });
  const keep = gunzip.push.bind(gunzip);
  gunzip.push = (chunk: Buffer | null) => {
    if (chunk) made.push(chunk);
    return keep(chunk);
  };
  try {
    for await (const _ of pipeline(packed, gunzip, () => {})) yield* made.splice(0);
  } catch (error) {
    yield* made;
    throw error;
  }
}

async function* zstd(packed: Chunks): Chunks {
  const { Decompress } = await import('fzstd');
  const made: Uint8Array[] = [];
  const decoder = new Decompress((chunk) => made.push(chunk));
  for await (const chunk of packed) {
    for (let at = 0; at < chunk.length; at += ZSTD_PUSH_BYTES) {
      decoder.push(chunk.subarray(at, at + ZSTD_PUSH_BYTES));
      yield* made.splice(0);
    }
  }
  decoder.push(new Uint8Array(0), true);
  yield* made;
}

async function* xz(packed: Chunks): Chunks {
  const { XzReadableStream } = (await import('xz-decompress')).default;
  const unpacked = new XzReadableStream(Readable.toWeb(Readable.from(packed)) as ReadableStream<Uint8Array>);
  yield* unpacked as unknown as Chunks;
}
