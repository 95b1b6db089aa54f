import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ByteSource } from '../model/evidence.js';
import { chunksOf } from './bytes.js';
import { openText } from './text.js';

const BLOCK_BYTES = 1 << 20;
/** A line longer than this is split, between two JSON values if it has any. */
const LONGEST_BLOCK = 8 << 20;
const BREAKS = ['\n', '\r', '",', ' '];

/** A source's text in blocks of whole lines. If reading fails, the text up to there comes first and then the error. */
export async function* textBlocks(source: ByteSource, signal?: AbortSignal): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  let pending = '';
  let nextTry = BLOCK_BYTES;
  try {
    for await (const chunk of chunksOf(await openText(source))) {
      pending += decoder.write(chunk);
      if (pending.length < nextTry) continue;
      const end = blockEnd(pending);
      if (end > 0) yield pending.slice(0, end);
      pending = pending.slice(end);
      nextTry = pending.length + BLOCK_BYTES;
      // Local reads never wait, so nothing else would let Ctrl-C in.
      await nextTurn(undefined, { signal });
    }
  } catch (error) {
    if (pending && !signal?.aborted) yield pending;
    throw error;
  }
  yield pending + decoder.end();
}

function blockEnd(text: string): number {
  if (text.length < LONGEST_BLOCK) return text.lastIndexOf('\n') + 1;
  const found = BREAKS.find((each) => text.includes(each));
  return found ? text.lastIndexOf(found) + found.length : text.length;
}
