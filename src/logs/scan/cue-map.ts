import { readFully } from '../../io/bytes.js';
import type { ByteReader } from '../../model/evidence.js';
import { BUFFER_BYTES, OVERREAD_BYTES, type Prefilter, type Search } from './prefilter.js';
import { NEWLINE } from './segments.js';

/** Where the cues are in a log that fits one buffer. It holds for as long as the log has this many bytes. */
export interface CueMap {
  bytes: number;
  offsets: number[];
}

/** With more, decoding the lines outweighs the search. */
const MOST_OFFSETS = 256;

/** Undefined for a log that has outgrown the buffer, or has too many cues. Closes the reader. */
export async function mapCues(reader: ByteReader, { buffer, search }: Prefilter): Promise<CueMap | undefined> {
  const bytes = await readFully(reader, buffer.subarray(0, BUFFER_BYTES)).finally(() => reader.close());
  if (bytes === BUFFER_BYTES) return undefined;
  buffer.fill(NEWLINE, bytes, bytes + OVERREAD_BYTES);
  const offsets: number[] = [];
  for (let at = search.findCue(0, bytes); at < bytes; at = search.findCue(at + 1, bytes)) {
    if (offsets.push(at) > MOST_OFFSETS) return undefined;
  }
  return { bytes, offsets };
}

/** Answers as `search` would, and has only to count lines. */
export function mappedSearch({ offsets }: CueMap, search: Search): Search {
  return { ...search, findCue: (from, to) => Math.min(to, offsets.find((offset) => offset >= from) ?? to) };
}
