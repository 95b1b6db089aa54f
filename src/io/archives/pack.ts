import fs from 'node:fs';
import path from 'node:path';
import { pipeline, Writable } from 'node:stream';
import { pipeline as pipe } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { createTarPacker } from 'modern-tar';

/** A folder's files as a gzipped tar of the folder `name`. It tells nothing of their owner. */
export function packFolder(folder: string, name: string): AsyncIterable<Uint8Array> {
  const { readable, controller } = createTarPacker();
  async function addAll(): Promise<void> {
    for (const relative of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
      const file = path.join(folder, relative);
      const stats = fs.statSync(file);
      if (!stats.isFile()) continue;
      const body = controller.add({ name: `${name}/${relative}`, size: stats.size, mtime: stats.mtime, mode: 0o600 });
      await pipe(fs.createReadStream(file), Writable.fromWeb(body));
    }
  }
  addAll().then(
    () => controller.finalize(),
    (error) => controller.error(error),
  );
  return pipeline(readable as AsyncIterable<Uint8Array>, createGzip(), () => {});
}
