import { analyse } from '../diagnosis/analyse.js';
import { splitRuns } from '../engine/runs.js';
import { readOpening } from '../io/log-parts.js';
import { LineSplitter } from '../logs/lines/splitter.js';
import type { LogDigest } from '../model/event.js';
import { signatureOf } from '../model/signature.js';
import type { Unit } from '../model/unit.js';
import type { Context } from './context.js';

const VOCABULARY_BYTES = 2 << 20;
/** Of a run's many ranks, a few logs tell what it prints. */
const MOST_LOGS = 8;

/** A good run's logs, less the runs that they were appended to, each with the kinds of line that it printed. */
export function asBaseline(logs: readonly LogDigest[], context: Context): Promise<LogDigest[]> {
  return Promise.all(
    splitRuns(logs)
      .last.slice(0, MOST_LOGS)
      .map(async (log) => ({ ...log, vocabulary: await vocabularyOf(log, context) })),
  );
}

async function vocabularyOf(log: LogDigest, { logSources, options }: Context): Promise<LogDigest['vocabulary']> {
  const signatures = new Set<string>();
  const splitter = new LineSplitter(log.file, {}, ({ text }) => signatures.add(signatureOf(text)));
  const source = log.tail.length >= log.lines ? undefined : logSources.get(log.file);
  const opening = source && (await readOpening(source, { bytes: VOCABULARY_BYTES, signal: options.signal }));
  for (const { text } of [...(opening?.lines ?? []), ...log.tail]) splitter.split(text, null);
  const isWhole = opening?.isWhole ?? log.tail.length >= log.lines;
  return { signatures: [...signatures], lines: isWhole ? log.lines : (opening?.lines.length ?? 0) };
}

/**
 * The baseline of an array's or a scatter's failed members: the first of the others that proves to have passed.
 * Nothing is read until a member asks, and then only once.
 */
export function passedMembers(
  members: readonly (() => Promise<Unit | undefined>)[],
  context: Context,
): () => Promise<Unit['baseline']> {
  const find = async (): Promise<Unit['baseline']> => {
    for (const read of members.slice(0, 2)) {
      const unit = await read();
      if (unit?.logs.length && analyse(unit, context.rulebook).report.outcome === 'succeeded')
        return asBaseline(unit.logs, context);
    }
    return undefined;
  };
  let found: ReturnType<typeof find> | undefined;
  return () => (found ??= find());
}
