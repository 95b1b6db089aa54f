import { systemError } from '../../model/errors.js';
import type { ByteReader } from '../../model/evidence.js';
import { chunkReader } from '../bytes.js';
import type { FileFacts } from '../machine.js';
import type { Answer, Connection } from './connection.js';
import { STATUS } from './remote-script.js';

/** Most logs fit the first block, and most other files are only looked at. */
const FIRST_BLOCK_BYTES = 64 << 10;
const LARGEST_BLOCK_BYTES = 8 << 20;

const ERROR_CODES: [RegExp, string][] = [
  [/No such file( or directory)?$/, 'ENOENT'],
  [/Permission denied$/, 'EACCES'],
  [/Not a directory$/, 'ENOTDIR'],
  [/(Too many levels of symbolic links|Symbolic link loop)$/, 'ELOOP'],
];
const FILE_TYPES: Record<number, FileFacts['type']> = { 8: 'file', 4: 'folder', 10: 'link' };

function errorOf({ status, errors }: Answer): Error {
  const code = ERROR_CODES.find(([pattern]) => pattern.test(errors))?.[1] ?? 'EIO';
  return systemError(code, errors || `the remote command exited with status ${status}`);
}

export function outputOf(answer: Answer): Buffer {
  if (answer.status !== 0) throw errorOf(answer);
  return answer.output;
}

export function parseFacts(line: string): { facts: FileFacts; identity: string } {
  const [size, uid, gid, hexMode = '', modified, identity = ''] = line.trim().split(' ');
  const mode = Number.parseInt(hexMode, 16);
  const type = FILE_TYPES[mode >> 12] ?? 'other';
  const owners = { uid: Number(uid), gid: Number(gid) };
  return { facts: { type, size: Number(size), ...owners, mode, modified: Number(modified) * 1000 }, identity };
}

/** Reads block by block, so that an open file holds little memory and never keeps other callers waiting. */
export async function openRemoteFile(connection: Connection, word: string, owner?: number): Promise<ByteReader> {
  async function fetchBlock(offset: number, length: number) {
    const answer = await connection.ask('block', [word, `${offset + 1}`, `${length}`, `${owner ?? 'any'}`]);
    if (answer.status === STATUS.refused) {
      throw systemError('EACCES', `${word} is not a regular file${owner === undefined ? '' : " of the job's owner"}`);
    }
    const output = outputOf(answer);
    const start = output.indexOf('\n') + 1;
    const bytes = output.subarray(start);
    const isLast = bytes.length < length;
    if (isLast && answer.errors) throw errorOf(answer);
    return { ...parseFacts(output.toString('latin1', 0, start)), bytes, isLast };
  }

  const first = await fetchBlock(0, FIRST_BLOCK_BYTES);
  // A growing log is read as far as it reached when opened. Files under /proc claim to be empty.
  const size = first.facts.size || Number.POSITIVE_INFINITY;

  async function* blocksFrom(start: number): AsyncGenerator<Uint8Array> {
    const known = first.bytes.subarray(start);
    yield known;
    let { isLast } = first;
    for (let offset = start + known.length; !isLast && offset < size; ) {
      const wanted = Math.max(FIRST_BLOCK_BYTES, 8 * (offset - start));
      const block = await fetchBlock(offset, Math.min(wanted, LARGEST_BLOCK_BYTES, size - offset));
      if (block.identity !== first.identity) throw systemError('ESTALE', 'it was replaced while it was being read');
      yield block.bytes;
      offset += block.bytes.length;
      ({ isLast } = block);
    }
  }
  let reader = chunkReader(blocksFrom(0));
  return {
    read: (into) => reader.read(into),
    seek(offset) {
      reader = chunkReader(blocksFrom(offset));
    },
    close: () => reader.close(),
  };
}
