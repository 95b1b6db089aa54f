import type { ByteReader } from '../model/evidence.js';
import type { Query, QueryResult } from './programs/query.js';

export interface FileFacts {
  type: 'file' | 'folder' | 'link' | 'other';
  size: number;
  uid: number;
  gid: number;
  mode: number;
  /** Milliseconds since the epoch. */
  modified: number;
}

export interface FolderEntry {
  name: string;
  type: FileFacts['type'];
}

export interface OpenOptions {
  /** Anything but a regular file of this uid is refused with `EACCES`, judged on the open file. */
  owner?: number;
  /** The caller saw a regular file there, which spares a second look. */
  isRegular?: boolean;
}

/** A read-only view of a machine: this one, or a cluster over ssh. Failures carry a system error `code`. */
export interface Machine {
  /** Follows links, unless `ofLink` asks about the link itself. */
  stat(path: string, options?: { ofLink?: boolean }): Promise<FileFacts>;
  realPath(path: string): Promise<string>;
  list(folder: string): Promise<FolderEntry[]>;
  /** The files that a shell pattern matches, in no order. */
  glob(pattern: string): Promise<string[]>;
  open(path: string, options?: OpenOptions): Promise<ByteReader>;
  /** Never rejects for a program that is absent, refused or slow: the result says so. */
  run(query: Query): Promise<QueryResult>;
  close(): Promise<void>;
}
