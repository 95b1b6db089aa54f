import type { ByteReader } from '../../model/evidence.js';

export interface Member {
  size: number;
  /** Milliseconds since the epoch. */
  modified: number;
  open(): Promise<ByteReader>;
}

/** A tar or a zip, held in memory. */
export interface Archive {
  /** Its regular files, by the names that it gives them. */
  members: Map<string, Member>;
  /** Why the rest of it was not read. */
  damage?: string;
}

export const MOST_MEMBERS = 100_000;
/** What one archive may take in memory, where it stays compressed. */
export const MOST_HELD_BYTES = 256 << 20;
