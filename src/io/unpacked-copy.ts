import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { errorCode, FirstfaultError } from '../model/errors.js';
import type { ByteSource } from '../model/evidence.js';
import { chunksOf } from './bytes.js';
import { tidyingUp } from './output.js';
import { openUnpacked } from './text.js';

/** For a program that needs a file: a private, unpacked copy of a source, which lasts only as long as `use` runs. */
export async function withUnpackedCopy<Result>(
  source: ByteSource,
  signal: AbortSignal | undefined,
  use: (file: string) => Promise<Result>,
): Promise<Result> {
  try {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'firstfault-'));
    const remove = (): void => fs.rmSync(folder, { recursive: true, force: true });
    return await tidyingUp(remove, signal, async () => {
      const file = path.join(folder, 'copy');
      await fs.promises.writeFile(file, chunksOf(await openUnpacked(source)), { mode: 0o600, signal });
      return use(file);
    });
  } catch (cause) {
    if (!/^E(?:NOSPC|DQUOT|FBIG|ROFS|ACCES|NOENT)$/.test(errorCode(cause) ?? '')) throw cause;
    const message = `${source.name} cannot be unpacked in ${os.tmpdir()} (${errorCode(cause)}); set TMPDIR to a folder with room for it.`;
    throw new FirstfaultError('no-evidence', message, { cause });
  }
}
