import type { ByteReader, ByteSource } from '../../model/evidence.js';
import { chunkReader } from '../bytes.js';

/** A pipe as a source. It can be opened again for as long as what was read fits in `keptBytes`. */
export function streamSource(name: string, pipe: ByteReader, keptBytes: number): ByteSource {
  let kept: Uint8Array[] | undefined = [];
  let size = 0;
  async function readOn(into: Uint8Array): Promise<number> {
    const length = await pipe.read(into);
    size += length;
    if (size > keptBytes) kept = undefined;
    if (length > 0) kept?.push(Buffer.from(into.subarray(0, length)));
    return length;
  }
  return {
    name,
    async open() {
      if (!kept) throw new Error(`${name} is a pipe and cannot be read twice`);
      const replay = chunkReader([...kept]);
      return { read: async (into) => (await replay.read(into)) || readOn(into), close: async () => {} };
    },
  };
}
