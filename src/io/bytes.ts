import type { ByteReader, ByteSource } from '../model/evidence.js';

const CHUNK_BYTES = 128 << 10;

export function chunkReader(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): ByteReader {
  const iterator = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  let pending: Uint8Array = new Uint8Array(0);
  return {
    async read(into) {
      while (pending.length === 0) {
        const next = await iterator.next();
        if (next.done) return 0;
        pending = next.value;
      }
      const length = Math.min(into.length, pending.length);
      into.set(pending.subarray(0, length));
      pending = pending.subarray(length);
      return length;
    },
    async close() {
      await iterator.return?.();
    },
  };
}

/** Closes the reader when the caller stops, however it stops. */
export async function* chunksOf(reader: ByteReader): AsyncGenerator<Uint8Array> {
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = await reader.read(chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    await reader.close();
  }
}

/** Reads until `into` is full or the bytes end. */
export async function readFully(reader: ByteReader, into: Uint8Array): Promise<number> {
  let filled = 0;
  while (filled < into.length) {
    const length = await reader.read(into.subarray(filled));
    if (length === 0) break;
    filled += length;
  }
  return filled;
}

/** The first bytes, and a reader that still starts at the beginning. An error after some bytes comes when it is reached. */
export async function peek(reader: ByteReader, into: Buffer): Promise<{ head: Buffer; reader: ByteReader }> {
  let length = 0;
  let rest = reader;
  try {
    for (let read = 1; read > 0 && length < into.length; length += read)
      read = await reader.read(into.subarray(length));
  } catch (error) {
    if (length === 0) await reader.close().then(() => Promise.reject(error));
    rest = { ...reader, read: () => Promise.reject(error) };
  }
  const head = into.subarray(0, length);
  const replay = chunkReader([head]);
  return {
    head,
    reader: {
      read: async (buffer) => (await replay.read(buffer)) || rest.read(buffer),
      descriptor: reader.descriptor,
      close: () => reader.close(),
    },
  };
}

/** At most `limit` bytes from the start. */
export async function readBytes(reader: ByteReader, limit: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunksOf(reader)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= limit) break;
  }
  return Buffer.concat(chunks, Math.min(size, limit));
}

export function memorySource(name: string, content: string | Uint8Array): ByteSource {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return { name, size: bytes.length, open: async () => chunkReader([bytes]) };
}

/** Fills `into` as far as the bytes go before they end or fail, and closes the reader. It rejects if there are none. */
export async function readHead(reader: ByteReader, into: Buffer): Promise<Buffer> {
  const { head } = await peek(reader, into);
  await reader.close();
  return head;
}
