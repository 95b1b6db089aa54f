import { once } from 'node:events';
import { promisify } from 'node:util';
import yauzl from 'yauzl';
import { sum } from '../../model/collections.js';
import type { ByteReader, ByteSource } from '../../model/evidence.js';
import { formatBytes, formatCount } from '../../model/format.js';
import { chunkReader, readBytes } from '../bytes.js';
import { refuseBomb } from '../decompress.js';
import { openUnpacked } from '../text.js';
import { type Archive, type Member, MOST_HELD_BYTES, MOST_MEMBERS } from './archive.js';

/** A zip's index is at its end, so it is held whole. A member is inflated as it is read, up to its stated size. */
export async function readZip(source: ByteSource): Promise<Archive> {
  const bytes = await readBytes(await openUnpacked(source), MOST_HELD_BYTES + 1);
  if (bytes.length > MOST_HELD_BYTES) throw new Error(`it is a zip of over ${formatBytes(MOST_HELD_BYTES)}`);
  // Left to decode names, yauzl would refuse the whole zip for one that is absolute.
  const zip = await promisify<Buffer, yauzl.Options, yauzl.ZipFile>(yauzl.fromBuffer)(bytes, { decodeStrings: false });
  if (zip.entryCount > MOST_MEMBERS) throw new Error(`it holds over ${formatCount(MOST_MEMBERS)} files`);
  const entries: yauzl.Entry[] = [];
  await once(
    zip.on('entry', (entry) => entries.push(entry)),
    'end',
  );
  refuseBomb('zip', bytes.length, sum(entries.map((entry) => entry.uncompressedSize)));
  const members = new Map<string, Member>();
  for (const entry of entries) {
    const name = entry.fileName.toString().replaceAll('\\', '/');
    if (name.endsWith('/')) continue;
    const open = async (): Promise<ByteReader> => {
      if (entry.isEncrypted()) throw new Error('it is encrypted');
      return chunkReader(await promisify<yauzl.Entry, AsyncIterable<Buffer>>(zip.openReadStream.bind(zip))(entry));
    };
    members.set(name, { size: entry.uncompressedSize, modified: entry.getLastModDate().getTime(), open });
  }
  return { members };
}
