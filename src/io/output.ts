import fs from 'node:fs';
import path from 'node:path';
import { errorCode, errorMessage, FirstfaultError } from '../model/errors.js';
import { refuseIfRead } from './protect-evidence.js';

/** These name a descriptor that the shell has opened, perhaps to append. */
const DESCRIPTOR = /^\/(?:dev\/(?:stdout|stderr|fd\/\d+)|proc\/self\/fd\/\d+)$/;

/** An output file that appears whole or not at all. A link is written through, and a replaced file keeps its mode. */
export class OutputFile {
  private readonly descriptor: number;
  /** Absent for a device or a pipe, which is written as it is. */
  private draft?: { file: string; destination: string };
  private isOpen = true;

  constructor(
    private readonly name: string,
    mode?: number,
  ) {
    refuseIfRead(name);
    this.descriptor = this.attempt(() => this.open(mode));
  }

  write(part: string | Uint8Array): void {
    this.attempt(() => fs.writeFileSync(this.descriptor, part));
  }

  finish(): void {
    this.attempt(() => {
      this.close();
      if (this.draft) fs.renameSync(this.draft.file, this.draft.destination);
    });
  }

  /** It leaves a finished file alone. */
  discard(): void {
    if (this.draft) fs.rmSync(this.draft.file, { force: true });
    this.close();
  }

  private open(mode: number | undefined): number {
    const existing = fs.statSync(this.name, { throwIfNoEntry: false });
    if (existing && (!existing.isFile() || DESCRIPTOR.test(this.name))) return fs.openSync(this.name, 'a');
    // Renaming would take no notice of a file that is read-only.
    if (existing) fs.accessSync(this.name, fs.constants.W_OK);
    const destination = destinationOf(this.name);
    const file = `${path.dirname(destination)}/.firstfault-${process.pid}-${Math.random().toString(36).slice(2)}`;
    const descriptor = fs.openSync(file, 'wx', mode ?? existing?.mode);
    this.draft = { file, destination };
    return descriptor;
  }

  private close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    fs.closeSync(this.descriptor);
  }

  private attempt<Result>(step: () => Result): Result {
    try {
      return step();
    } catch (cause) {
      if (this.descriptor !== undefined) this.discard();
      const why = errorCode(cause) === 'ENOENT' ? 'its folder does not exist' : errorMessage(cause);
      throw new FirstfaultError('usage', `Cannot write ${this.name} (${why}); name another file.`, { cause });
    }
  }
}

/** Writes a private file as its parts come. */
export async function writePrivately(
  name: string,
  parts: AsyncIterable<string | Uint8Array>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const file = new OutputFile(name, 0o600);
  const discard = (): void => file.discard();
  return tidyingUp(discard, signal, async () => {
    for await (const part of parts) {
      signal?.throwIfAborted();
      file.write(part);
    }
    signal?.throwIfAborted();
    file.finish();
  });
}

/** Tidies up after some work, or at once on an abort, since the process may end before the work unwinds. */
export async function tidyingUp<Result>(
  tidy: () => void,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  signal?.addEventListener('abort', tidy);
  try {
    return await work();
  } finally {
    signal?.removeEventListener('abort', tidy);
    tidy();
  }
}

/** Follows links, also to a file that is not there yet. */
function destinationOf(file: string): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return destinationOf(path.resolve(fs.realpathSync(path.dirname(file)), fs.readlinkSync(file)));
}
