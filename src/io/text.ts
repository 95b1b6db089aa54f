import type { ByteReader, ByteSource } from '../model/evidence.js';
import { chunkReader, chunksOf, peek, readBytes } from './bytes.js';

const SNIFFED_BYTES = 8;
const UTF8_BOM = [0xef, 0xbb, 0xbf];

const MAGIC = {
  gzip: [0x1f, 0x8b],
  zstd: [0x28, 0xb5, 0x2f, 0xfd],
  bzip2: [0x42, 0x5a, 0x68],
  xz: [0xfd, 0x37, 0x7a, 0x58, 0x5a, 0x00],
};

/** The suffixes of files that are read as what they unpack to. */
export const PACKED_SUFFIX = /\.(?:gz|bz2|zst|xz)$/;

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

/** A source's bytes, unpacked if its first ones show that it is compressed. */
export async function openUnpacked(source: ByteSource): Promise<ByteReader> {
  const { head, reader } = await peek(await source.open(), Buffer.allocUnsafe(SNIFFED_BYTES));
  const compression = compressionOf(head);
  if (!compression) return reader;
  return chunkReader((await import('./decompress.js')).decompress(compression, chunksOf(reader)));
}

/** A source as UTF-8 without a BOM, unpacked and transcoded as its first bytes require. */
export async function openText(source: ByteSource): Promise<ByteReader> {
  if (source.isPlain) return source.open();
  const { head, reader } = await peek(await openUnpacked(source), Buffer.allocUnsafe(SNIFFED_BYTES));
  const encoding = utf16Encoding(head);
  if (encoding) return chunkReader(transcode(reader, encoding));
  if (!startsWith(head, UTF8_BOM)) return reader;
  await reader.read(new Uint8Array(UTF8_BOM.length));
  return { ...reader, descriptor: undefined };
}

/** At most `limit` bytes of a record or script, with CRLF made LF. */
export async function readText(source: ByteSource, limit = 64 << 20): Promise<string> {
  return (await readBytes(await openText(source), limit)).toString().replaceAll('\r\n', '\n');
}

function utf16Encoding(head: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  if (startsWith(head, [0xff, 0xfe])) return 'utf-16le';
  if (startsWith(head, [0xfe, 0xff])) return 'utf-16be';
  return undefined;
}

async function* transcode(reader: ByteReader, encoding: string): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunksOf(reader)) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}
