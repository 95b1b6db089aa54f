import { stripVTControlCharacters } from 'node:util';
import type { Context } from '../../../gather/context.js';
import { lineBlocks } from '../../../io/line-blocks.js';
import type { LogDigest } from '../../../model/event.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { maskedSlice } from '../../../secrets/find.js';
import type { Manager } from '../manager.js';
import type { RunReader, WorkflowRun } from '../run.js';

const LONGEST_LINE = 4000;

/** A log's last run, and those that it was appended to. */
export interface RunLog {
  file: EvidenceFile;
  run: WorkflowRun;
  earlier: WorkflowRun[];
}

/** The files that some digests were made of. */
export function filesOf(logs: readonly LogDigest[], given: readonly EvidenceFile[], context: Context): EvidenceFile[] {
  return logs.flatMap(({ file: name }) => {
    const source = given.find((file) => file.name === name) ?? context.logSources.get(name);
    return source ? [{ path: name, kind: 'log', ...source }] : [];
  });
}

export async function readRunLog(
  source: EvidenceFile,
  manager: Manager,
  context: Context,
): Promise<RunLog | undefined> {
  const earlier = await readThrough(source, manager.reader(), context);
  const run = earlier.pop();
  return run && { file: source, run, earlier };
}

/** Streams a log through a manager's reader, with each redrawn state of a line. One that breaks off is read as far as it goes. */
export async function readThrough<Run>(
  source: EvidenceFile,
  reader: RunReader<Run>,
  { options: { signal } }: Context,
): Promise<Run[]> {
  const file = source.name;
  try {
    for await (const { firstLine, bytes } of lineBlocks(source, signal)) {
      let line = firstLine;
      for (const raw of bytes.toString().split('\n')) {
        const text = (raw.includes('\x1b') ? stripVTControlCharacters(raw) : raw).trimEnd();
        for (const part of text.includes('\r') ? text.split('\r') : [text])
          reader.read({ file, line, text: maskedSlice(part, 0, LONGEST_LINE) });
        line++;
      }
    }
  } catch {
    signal?.throwIfAborted();
  }
  return reader.finish();
}
