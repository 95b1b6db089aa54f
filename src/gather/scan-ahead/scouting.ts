// Decides where other threads pay. They are loaded only then.
import { type DigestOptions, digestLog } from '../../logs/digest.js';
import { sum } from '../../model/collections.js';
import type { LogDigest } from '../../model/event.js';
import type { ByteReader, ByteSource, EvidenceFile } from '../../model/evidence.js';
import type { Context } from '../context.js';
import type { Scouts } from './scouts.js';

/** Less is scanned before a thread has started. */
const LEAST_BYTES = 64 << 20;

/** For the logs that are too small to have scouts of their own, where this process may open them by their paths. */
export async function scoutSmallLogs(files: readonly EvidenceFile[], context: Context): Promise<Scouts | undefined> {
  const { ssh, roots } = context.options;
  if ((ssh ?? roots) !== undefined || context.isRereading || context.isBrief) return undefined;
  const plots = files.flatMap(({ kind, isPlain, own, path, size = LEAST_BYTES }) =>
    kind === 'log' && isPlain && !own && size < LEAST_BYTES ? { file: path, size } : [],
  );
  if (sum(plots.map(({ size }) => size)) < LEAST_BYTES) return undefined;
  return (await import('./scouts.js')).sendScouts(plots, context.rulebook);
}

/** As `digestLog`, with scouts if the log is a large local file. */
export async function digestScouted(
  { name, size = 0 }: ByteSource,
  reader: ByteReader,
  options: DigestOptions,
): Promise<LogDigest> {
  const file = reader.descriptor;
  if (file === undefined || size < LEAST_BYTES) return digestLog(name, reader, options);
  const scouts = await (await import('./scouts.js')).sendScouts([{ file, size }], options.rulebook);
  const close = async (): Promise<void> => {
    await scouts?.stop();
    await reader.close();
  };
  return digestLog(name, { ...reader, close }, { ...options, cueMap: scouts?.maps.get(file) });
}
