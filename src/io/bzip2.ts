import bitIterator, { type Bits } from 'unbzip2-stream/lib/bit_iterator.js';
import decoder from 'unbzip2-stream/lib/bzip2.js';

const LARGEST_BLOCK = 900_000;
/** The decoder cannot wait for input, so more than a packed block is held ready. */
const READ_AHEAD = 2 * LARGEST_BLOCK;
/** Five bytes of a block can stand for 259. */
const MOST_FROM_BLOCK = 52 * LARGEST_BLOCK;

/**
 * Yields each block, whose bytes are valid until the next. The package's own stream would decode all that it has at
 * once, which for 10 KB can be gigabytes.
 */
export async function* bunzip2(packed: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const [work, block] = [new Int32Array(LARGEST_BLOCK), Buffer.allocUnsafe(MOST_FROM_BLOCK)];
  const waiting: Uint8Array[] = [];
  let received = 0;
  let bits: Bits | undefined;
  let checksum: number | null = null;
  function nextChunk(): Uint8Array {
    const chunk = waiting.shift();
    if (!chunk) throw new Error('unexpected end of file');
    return chunk;
  }
  function* decodeWhileOver(spare: number): Generator<Uint8Array> {
    bits ??= bitIterator(nextChunk);
    while (received - bits.bytesRead > spare) {
      if (checksum === null) decoder.header(bits);
      let length = 0;
      const put = (byte: number): void => {
        block[length++] = byte;
      };
      checksum = decoder.decompress(bits, put, work, LARGEST_BLOCK, checksum ?? 0);
      yield block.subarray(0, length);
    }
  }
  for await (const chunk of packed) {
    waiting.push(chunk);
    received += chunk.length;
    yield* decodeWhileOver(READ_AHEAD);
  }
  yield* decodeWhileOver(0);
  if (checksum !== null) throw new Error('unexpected end of file');
}
