/** Reads bytes in order, straight into the caller's buffer. */
export interface ByteReader {
  /** Resolves to the number of bytes read, and to 0 at the end. */
  read(into: Uint8Array): Promise<number>;
  /** Goes on from this offset. Only a regular file's reader has it. */
  seek?(offset: number): void;
  /** Of the local file whose very bytes these are. Other threads may read it by offset, until `close`. */
  descriptor?: number;
  close(): Promise<void>;
}

/** A file, an object or a command's output. Each `open` starts from the beginning. */
export interface ByteSource {
  /** The name that citations use. */
  name: string;
  size?: number;
  /** When a file was last written, in milliseconds since the epoch. */
  modified?: number;
  /** Its first bytes were seen to need no unpacking or transcoding. */
  isPlain?: boolean;
  /** Its lines seemed hard-wrapped and were joined, perhaps not as they were printed. */
  isRejoined?: boolean;
  /** What to diagnose, where the file also holds a scheduler's report or other jobs' output. It keeps the line numbers. */
  own?: ByteSource;
  open(): Promise<ByteReader>;
}

/** What a file holds, judged by its content. */
export type FileKind =
  | 'log'
  | 'empty'
  | 'script'
  | 'core'
  | 'manifest'
  | 'report'
  | 'data'
  | 'binary'
  // A platform's own, such as `stack-dump`.
  | `${string}-${string}`;

export const isRecord = (kind: FileKind): boolean => kind.includes('-');

export interface EvidenceFile extends ByteSource {
  /** Where it lies; `-` for standard input. */
  path: string;
  kind: FileKind;
  /** The folder target that it was found in; absent when the user named the file itself. */
  folder?: string;
  /** Its owner's uid. A pipe has none. */
  owner?: number;
}

/** Something that a diagnosis read, and its place in an evidence folder. */
export interface Artifact {
  /** Relative. It may come from metadata, so whoever writes it must confine it. */
  path: string;
  source: ByteSource;
  /** Binary artifacts cannot be masked. */
  binary?: boolean;
}

export type IdentityKind =
  'user' | 'host' | 'account' | 'partition' | 'job' | 'path' | 'bucket' | 'project' | 'workspace' | 'sample' | 'name';

/** A name, learnt from the records, that `--redact` replaces. */
export interface Identity {
  kind: IdentityKind;
  value: string;
}

/** What a platform knows of the names in its paths and records, for `--redact`. */
export interface Naming {
  /** Whether a part of a path is of its own layout, which a replay needs as it is. */
  isOwnFolder(parts: readonly string[], at: number): boolean;
  /** The words in a record that look like names and identify nobody. */
  ordinaryIn(text: string): string[];
  /** The workspace that a bucket's name gives away. */
  workspaceOf(bucket: string): string | undefined;
}
