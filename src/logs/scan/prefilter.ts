import { readAsset } from '../../io/assets.js';
import { CueIndex } from '../../rules/cues.js';
import { plainSegments, type Segments } from './segments.js';

/** Small enough to stay in a core's cache between the read and the search. */
export const BUFFER_BYTES = 512 << 10;
/** How far past its range a search may read. */
export const OVERREAD_BYTES = 128;

/** Finds cues in the bytes of one buffer. */
export interface Search extends Segments {
  /** Where the first cue that starts in [from, to) does, or `to`. */
  findCue(from: number, to: number): number;
}

interface Memory {
  buffer: ArrayBuffer;
}

interface Kernel extends Search {
  ENTRIES: { value: number };
  ENTRY_BYTES: { value: number };
  indexCues(count: number): void;
}

/** The part of the WebAssembly API in use, which Node's types leave to the DOM's. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (limits: { initial: number }) => Memory;
  Instance: new (module: object, imports: object) => { exports: Kernel };
};

/** Where the buffer lies in the kernel's memory. Its tables follow. */
const TEXT = 0x1000;
/** Room for the most cues that the kernel can number. A page that is never touched costs nothing. */
const MEMORY_PAGES = 128;

/** A buffer to read a log into, and the search of it. */
export class Prefilter {
  readonly buffer: Buffer;
  private readonly memory = attempt(() => new WebAssembly.Memory({ initial: MEMORY_PAGES }));
  private readonly plain: Segments;
  private madeSearch?: Search;

  constructor(private readonly cues: () => readonly string[]) {
    const length = BUFFER_BYTES + OVERREAD_BYTES;
    this.buffer = this.memory ? Buffer.from(this.memory.buffer, TEXT, length) : Buffer.alloc(length);
    this.plain = plainSegments(this.buffer);
  }

  /** The kernel's, once a search has called for it. */
  get segments(): Segments {
    return this.madeSearch ?? this.plain;
  }

  /** Made on first use: a short log is decoded whole, and never needs it. */
  get search(): Search {
    this.madeSearch ??= attempt(() => this.simdSearch()) ?? this.plainSearch();
    return this.madeSearch;
  }

  /** Throws where there is no SIMD, no WebAssembly, or no address space for it (`ulimit -v`). */
  simdSearch(): Search {
    if (!this.memory) throw new Error('WebAssembly has no memory here');
    const kernel = new WebAssembly.Instance(compiledKernel(), { env: { memory: this.memory } }).exports;
    const entries = Buffer.from(this.memory.buffer, kernel.ENTRIES.value);
    const entryBytes = kernel.ENTRY_BYTES.value;
    const cues = this.cues();
    for (const [number, cue] of cues.entries()) {
      entries[number * entryBytes + 2] = entries.write(cue, number * entryBytes + 4, 'latin1');
    }
    kernel.indexCues(cues.length);
    const { findCue, countNewlines, findBreak, findStart, shapeOf } = kernel;
    return {
      findCue: (from, to) => findCue(TEXT + from, TEXT + to) - TEXT,
      countNewlines: (from, to) => countNewlines(TEXT + from, TEXT + to),
      findBreak: (from, to) => findBreak(TEXT + from, TEXT + to) - TEXT,
      findStart: (from, to) => findStart(TEXT + from, TEXT + to) - TEXT,
      shapeOf: (from, to) => shapeOf(TEXT + from, TEXT + to),
    };
  }

  plainSearch(): Search {
    const { buffer } = this;
    const index = new CueIndex([this.cues()]);
    return {
      findCue(from, to) {
        for (let start = from; start < to; start += WINDOW_BYTES) {
          const end = Math.min(to, start + WINDOW_BYTES);
          const base = Math.max(0, start - 2);
          const found =
            base + index.first(buffer.toString('latin1', base, end + OVERREAD_BYTES), start - base, end - base);
          if (found < end) return found;
        }
        return to;
      },
      ...this.plain,
    };
  }
}

const WINDOW_BYTES = 1024;
let compiled: object | undefined;

function compiledKernel(): object {
  compiled ??= new WebAssembly.Module(readAsset('dist/assets/prefilter.wasm'));
  return compiled;
}

function attempt<Result>(make: () => Result): Result | undefined {
  try {
    return make();
  } catch {
    return undefined;
  }
}

/** Lends each scan a prefilter of its own, and keeps them: making one costs more than scanning a small log. */
export class PrefilterPool {
  private readonly idle: Prefilter[] = [];

  constructor(private readonly cues: () => readonly string[]) {}

  async lend<Result>(work: (prefilter: Prefilter) => Promise<Result>): Promise<Result> {
    const prefilter = this.idle.pop() ?? new Prefilter(this.cues);
    try {
      return await work(prefilter);
    } finally {
      this.idle.push(prefilter);
    }
  }
}
