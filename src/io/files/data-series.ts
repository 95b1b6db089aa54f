import path from 'node:path';
import type { FileKind } from '../../model/evidence.js';
import { isNamedLikeLog } from './log-names.js';

/** How many files in a row must be data before the rest with their shape of name, or their extension, are taken to be. */
const ALIKE = { shape: 64, extension: 1024 };
/** Text that is neither named like a log nor plainly data, such as a corpus of documents. */
const MOST_OF_PLAIN_TEXT = 4096;
const RECORD_NAME = /meta|manifest|submission|acct|dump|stack|trace|core|metric|state/i;
const NUMBERS = /[\da-f]{8,}|\d+/g;

/** Spares a walk the opening of a data set's files, which costs a hundred times what listing them does. */
export class DataSeries {
  /** Below zero once a file of that key was evidence. */
  private readonly counts = new Map<string, number>();
  private readonly plainTexts = new Map<string, number>();

  /** Why a file need not be opened, if it need not. */
  judge(name: string): 'data' | 'too-many' | undefined {
    const { shape, extension } = keysOf(name);
    if ((this.counts.get(shape) ?? 0) >= ALIKE.shape) return 'data';
    const isData = (this.counts.get(extension) ?? 0) >= ALIKE.extension && !RECORD_NAME.test(name);
    const isTooMany = (this.plainTexts.get(extension) ?? 0) >= MOST_OF_PLAIN_TEXT;
    if ((!isData && !isTooMany) || isNamedLikeLog(name)) return undefined;
    return isData ? 'data' : 'too-many';
  }

  learn(relative: string, kind: FileKind): void {
    const name = path.basename(relative);
    const { shape, extension } = keysOf(name);
    const isData = kind === 'data' || kind === 'binary';
    if (kind === 'empty') return;
    for (const key of isData || !RECORD_NAME.test(name) ? [shape, extension] : [shape])
      this.counts.set(key, isData ? (this.counts.get(key) ?? 0) + 1 : Number.NEGATIVE_INFINITY);
    if (kind === 'log' && !isNamedLikeLog(relative))
      this.plainTexts.set(extension, (this.plainTexts.get(extension) ?? 0) + 1);
  }
}

function keysOf(name: string): { shape: string; extension: string } {
  return { shape: name.replace(NUMBERS, '0'), extension: `*${path.extname(name)}` };
}
