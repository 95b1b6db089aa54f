import { peek, readBytes } from '../io/bytes.js';
import { openText } from '../io/text.js';
import { remembered } from '../model/collections.js';
import type { ByteReader, ByteSource } from '../model/evidence.js';

const END_BYTES = 8192;
/** Less than a pipe keeps for its second reading. */
const MOST_READ_THROUGH = 4 << 20;

interface Ends {
  head: string;
  tail: string;
}

const known = new WeakMap<ByteSource, Promise<Ends>>();

/** The first and last few kilobytes of a log. An end that is out of reach is empty. */
export function readEnds(source: ByteSource): Promise<Ends> {
  return remembered(known, source, () => read(source));
}

async function read(source: ByteSource): Promise<Ends> {
  const { size = 0 } = source;
  let limit = MOST_READ_THROUGH;
  const bytes = await openText(source)
    .then(async (reader) => {
      if (!reader.seek && size >= limit) limit = END_BYTES;
      return readBytes(await withoutMiddle(reader, size), limit);
    })
    .catch(() => Buffer.alloc(0));
  const textOf = (part: Buffer): string => part.toString().replaceAll('\r\n', '\n');
  return {
    head: textOf(bytes.subarray(0, END_BYTES)),
    tail: bytes.length < limit ? textOf(bytes.subarray(-END_BYTES)) : '',
  };
}

async function withoutMiddle(reader: ByteReader, size: number): Promise<ByteReader> {
  if (!reader.seek || size <= 2 * END_BYTES) return reader;
  const peeked = await peek(reader, Buffer.allocUnsafe(END_BYTES));
  reader.seek(size - END_BYTES);
  return peeked.reader;
}
