import type { ByteReader, ByteSource } from '../model/evidence.js';
import { chunkReader, chunksOf, peek, readBytes } from './bytes.js';

const SNIFFED_BYTES = 64;
const UTF8_BOM = [0xef, 0xbb, 0xbf];

const MAGIC = {
  gzip: [0x1f, 0x8b],
  zstd: [0x28, 0xb5, 0x2f, 0xfd],
  xz: [0xfd, 0x37, 0x7a, 0x58, 0x5a, 0x00],
};

export type Compression = keyof typeof MAGIC;

const startsWith = (bytes: Uint8Array, magic: number[]): boolean => magic.every((byte, at) => bytes[at] === byte);

export function compressionOf(head: Uint8Array): Compression | undefined {
  return (Object.keys(MAGIC) as Compression[]).find((format) => startsWith(head, MAGIC[format]));
}

/** Whether `openText` would leave a source that starts so as it is. */
export function isPlain(start: Uint8Array): boolean {
  const head = start.subarray(0, SNIFFED_BYTES);
  return !compressionOf(head) && !utf16Encoding(head) && !startsWith(head, UTF8_BOM);
}

/** A source as UTF-8 without a BOM, unpacked and transcoded as its first bytes require. */
export async function openText(source: ByteSource): Promise<ByteReader> {
  if (source.isPlain) return source.open();
  let { head, reader } = await peek(await source.open(), SNIFFED_BYTES);
  const compression = compressionOf(head);
  if (compression) {
    const { decompress } = await import('./decompress.js');
    ({ head, reader } = await peek(chunkReader(decompress(compression, chunksOf(reader))), SNIFFED_BYTES));
  }
  const encoding = utf16Encoding(head);
  if (encoding) return chunkReader(transcode(reader, encoding));
  if (startsWith(head, UTF8_BOM)) await reader.read(new Uint8Array(UTF8_BOM.length));
  return reader;
}

/** At most `limit` bytes of a record or script, with CRLF made LF. */
export async function readText(source: ByteSource, limit = 64 << 20): Promise<string> {
  return (await readBytes(await openText(source), limit)).toString().replaceAll('\r\n', '\n');
}

function utf16Encoding(head: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  if (startsWith(head, [0xff, 0xfe])) return 'utf-16le';
  if (startsWith(head, [0xfe, 0xff])) return 'utf-16be';
  if (head.length < 8 || !head.includes(0)) return undefined;
  // With no BOM, ASCII text shows as a NUL in every other byte.
  if (head.every((byte, at) => (byte === 0) === (at % 2 === 1))) return 'utf-16le';
  return head.every((byte, at) => (byte === 0) === (at % 2 === 0)) ? 'utf-16be' : undefined;
}

async function* transcode(reader: ByteReader, encoding: string): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunksOf(reader)) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}
