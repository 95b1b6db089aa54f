import { stripVTControlCharacters } from 'node:util';
import type { Context } from '../../../gather/context.js';
import { lineBlocks } from '../../../io/line-blocks.js';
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
export async function readThrough<Result>(
  source: EvidenceFile,
  reader: Pick<RunReader, 'read'> & { finish(): Result },
  { options: { signal } }: Context,
): Promise<Result> {
  const file = source.name;
  try {
    for await (const { firstLine, bytes } of lineBlocks(source, signal)) {
      let line = firstLine;
      for (const raw of bytes.toString().split('\n')) {
        const text = (raw.includes('\x1b') ? stripVTControlCharacters(raw) : raw).trimEnd();
        if (text.includes('\r'))
          for (const part of text.split('\r')) reader.read({ file, line, text: shortened(part) });
        else reader.read({ file, line, text: shortened(text) });
        line++;
      }
    }
  } catch {
    signal?.throwIfAborted();
  }
  return reader.finish();
}

function shortened(text: string): string {
  return maskedSlice(text, 0, LONGEST_LINE);
}
