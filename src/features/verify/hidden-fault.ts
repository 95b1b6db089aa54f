import type { Analysis } from '../../diagnosis/analysis.js';
import type { Context } from '../../gather/context.js';
import { lineBlocks } from '../../io/line-blocks.js';
import type { ByteSource } from '../../model/evidence.js';
import type { Citation } from '../../model/report.js';
import type { Category } from '../../model/vocabulary.js';

const OUT_OF_MEMORY = /\b(?:OOM|out[ -]?of[ -]?memory|OutOfMemoryError|MemoryError)\b/i;

/** How a program's own words name each kind of fault that it can step over. */
const TROUBLE: Partial<Record<Category, RegExp>> = {
  numerical: /(?<![a-z_])(?:nans?|infs?|non-?finite|not finite)(?![a-z_])/i,
  'gpu-oom': OUT_OF_MEMORY,
  'host-oom': OUT_OF_MEMORY,
  'missing-file': /not found|no such file|does not exist|missing (?:file|input)/i,
  'input-data': /corrupt|malformed|truncated|unreadable|(?:invalid|bad) (?:record|sample|row|line|image|input|batch)/i,
  permission: /permission denied/i,
};
const STEPS_OVER = /\b(?:skip|ignor|dropp|discard|zeroing|replac)[a-z]*\b(?! ?[=:] ?(?:0|false|true)\b)/i;
/** An fp16 loss scaler skips steps as a matter of course, and a count of none is good news. */
const ROUTINE = /loss[ _]?scal|(?:\bno|\b0|:\s+0) (?:nan|inf|non|skip|corrupt|\|)/i;
const LONGEST_LINE = 400;

/** The first line in which the later run says that it met the old kind of fault and stepped over it. */
export async function findHiddenFault(before: Analysis, after: Analysis, context: Context): Promise<Citation | null> {
  const trouble = TROUBLE[before.report.cause?.category ?? 'unknown'];
  if (!trouble || after.report.cause) return null;
  for (const { file } of after.logs) {
    const source = context.logSources.get(file);
    // A long pipe cannot be read twice.
    const found = source && (await search(source, trouble, context.options.signal).catch(() => null));
    context.options.signal?.throwIfAborted();
    if (found) return found;
  }
  return null;
}

async function search(source: ByteSource, trouble: RegExp, signal?: AbortSignal): Promise<Citation | null> {
  const isHidden = (text: string): boolean =>
    text.length <= LONGEST_LINE && STEPS_OVER.test(text) && trouble.test(text) && !ROUTINE.test(text);
  for await (const { firstLine, bytes } of lineBlocks(source, signal)) {
    for (const [at, line] of bytes.toString().split('\n').entries()) {
      const text = line.split('\r').find(isHidden);
      if (text) return { file: source.name, line: firstLine + at, text };
    }
  }
  return null;
}
