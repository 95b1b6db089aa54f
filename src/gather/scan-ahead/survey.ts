import fs from 'node:fs';
import { LEAD_IN_BYTES, markClearPages, PAGE_BYTES } from '../../logs/scan/cue-map.js';
import { OVERREAD_BYTES, Prefilter } from '../../logs/scan/prefilter.js';

/** A path, or the descriptor of a file that stays open until the scouts have stopped. */
export interface Plot {
  file: string | number;
  size: number;
}

/** What the scouts share: some logs laid end to end, each from a page of its own. */
export interface Survey {
  cues: string[];
  plots: (Plot & { firstPage: number })[];
  pages: Uint8Array;
  /** The page that the reader has reached, and the first that no scout has taken. */
  cursors: Int32Array;
}

export const READER = 0;
const UNTAKEN = 1;
/** In pages. A scout that the reader catches up with leaps ahead, and leaves it the pages between. */
const BLOCK = 128;
const LEAP = 32 * BLOCK;
/** What is read further ahead might leave the page cache before the reader comes. */
const LONGEST_LEAD = 1024 * BLOCK;
const REST_MILLISECONDS = 20;

export function planSurvey(plots: readonly Plot[], cues: string[]): Survey {
  let pages = 0;
  const placed = plots.map(({ file, size }) => {
    const firstPage = pages;
    pages += Math.ceil(size / PAGE_BYTES);
    return { file, size, firstPage };
  });
  const cursors = new Int32Array(new SharedArrayBuffer(8));
  return { cues, plots: placed, pages: new Uint8Array(new SharedArrayBuffer(pages)), cursors };
}

/** One scout's work: takes block after block ahead of the reader, until there is none left. */
export function runSurvey({ cues, plots, pages, cursors }: Survey): void {
  const prefilter = new Prefilter(() => cues);
  let index = 0;
  for (let first = takeBlock(cursors); first < pages.length; first = takeBlock(cursors)) {
    while ((plots[index + 1]?.firstPage ?? Infinity) <= first) index++;
    for (let next = index, plot = plots[next]; plot && plot.firstPage < first + BLOCK; plot = plots[++next]) {
      const from = Math.max(first, plot.firstPage);
      const to = Math.min(first + BLOCK, plots[next + 1]?.firstPage ?? pages.length);
      mapPages(plot, from - plot.firstPage, pages.subarray(from, to), prefilter);
    }
  }
}

function takeBlock(cursors: Int32Array): number {
  for (;;) {
    const [reader, untaken] = [Atomics.load(cursors, READER), Atomics.load(cursors, UNTAKEN)];
    const first = untaken < reader + BLOCK ? reader + LEAP : untaken;
    if (first > reader + LONGEST_LEAD) Atomics.wait(cursors, READER, reader, REST_MILLISECONDS);
    else if (Atomics.compareExchange(cursors, UNTAKEN, untaken, first + BLOCK) === untaken) return first;
  }
}

/** A log's last page is left to the reader, as the log may grow. */
function mapPages(plot: Plot, firstPage: number, pages: Uint8Array, { buffer, search }: Prefilter): void {
  const leadIn = firstPage === 0 ? 0 : LEAD_IN_BYTES;
  const into = buffer.subarray(0, leadIn + pages.length * PAGE_BYTES + OVERREAD_BYTES);
  const length = readAt(plot, into, firstPage * PAGE_BYTES - leadIn);
  const whole = Math.floor((length - leadIn - OVERREAD_BYTES) / PAGE_BYTES);
  if (whole > 0) markClearPages(pages.subarray(0, whole), search, leadIn);
}

/** Reads nothing of a file that is not as it was listed. The reader meets the same trouble, and reports it. */
function readAt({ file, size }: Plot, into: Buffer, offset: number): number {
  if (typeof file === 'number') return fs.readSync(file, into, 0, into.length, offset);
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    return fs.fstatSync(descriptor).size === size ? readAt({ file: descriptor, size }, into, offset) : 0;
  } catch {
    return 0;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
