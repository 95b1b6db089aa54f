import { type EvidenceFile, type FileKind, isRecord } from '../../model/evidence.js';
import { chunkReader, memorySource, readBytes } from '../bytes.js';
import type { Inventory } from '../files/inventory.js';
import { HEAD_BYTES, kindOf } from '../files/kinds.js';
import { textBlocks } from '../line-blocks.js';
import { openText } from '../text.js';
import { partsOf } from './markdown.js';
import { outputsOf } from './notebook.js';
import { FENCE, isNotebook, marginOf } from './recognise.js';
import { rejoined } from './wrapping.js';

/** Nobody pastes more. A notebook also holds its pictures. */
const MOST_BYTES = { pasted: 2 << 20, notebook: 256 << 20 };
const DEEPEST_QUOTE = 4;

/** A pasted file as its programs wrote it, under its own name and line numbers. A post may hold several. */
export async function unwrap(file: EvidenceFile, head: string): Promise<Inventory> {
  const kindOfText = (text: string): FileKind =>
    kindOf(Buffer.from(text.slice(0, HEAD_BYTES)).subarray(0, HEAD_BYTES), file.name, false);
  const holdsRecord = (text: string): boolean => isRecord(kindOfText(text));
  const fileOf = (text: string, isRejoined = false): EvidenceFile => ({
    ...file,
    ...memorySource(file.name, text),
    isPlain: false,
    isRejoined,
    kind: kindOfText(text),
  });
  const limit = isNotebook(head) ? MOST_BYTES.notebook : MOST_BYTES.pasted;
  // A damaged file is left to its reader, which says so.
  const bytes = await readBytes(await openText(file), limit).catch(() => undefined);
  if (!bytes || bytes.length === limit) return { files: [withoutMargin(file, marginOf(head))], problems: [] };
  const original = bytes.toString();
  if (isNotebook(head)) return { files: [fileOf(outputsOf(original))], problems: [] };
  const bare = unquoted(original);
  const parts = FENCE.test(bare) ? partsOf(bare, holdsRecord).map(unquoted) : [bare];
  const rest = parts.pop() as string;
  const joined = holdsRecord(rest) ? undefined : rejoined(rest);
  parts.push(joined?.text ?? rest);
  const what = `The unwrapped text of ${file.name}: its lines seem broken at column ${joined?.width}, and were joined again.`;
  return {
    files: parts[0] === original ? [file] : parts.map((text) => fileOf(text, text === joined?.text)),
    problems: joined ? [{ what }] : [],
  };
}

function unquoted(quoted: string): string {
  let text = quoted;
  for (let depth = 0; depth < DEEPEST_QUOTE; depth++) {
    const margin = marginOf(text);
    if (!margin) break;
    text = text.replace(new RegExp(margin, 'gm'), '');
  }
  return text;
}

function withoutMargin(file: EvidenceFile, margin: RegExp | undefined): EvidenceFile {
  if (!margin) return file;
  const every = new RegExp(margin, 'gm');
  async function* blocks(): AsyncGenerator<Uint8Array> {
    for await (const text of textBlocks(file)) yield Buffer.from(text.replace(every, ''));
  }
  return { ...file, isPlain: false, open: async () => chunkReader(blocks()) };
}
