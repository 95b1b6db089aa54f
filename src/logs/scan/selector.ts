import { type CueMap, findMappedCue } from './cue-map.js';
import { BUFFER_BYTES, type Prefilter } from './prefilter.js';
import { RepeatBudget, type Repeats } from './repeats.js';
import {
  LONGEST_SEGMENT,
  NEWLINE,
  RETURN,
  SHAPED_BYTES,
  segmentEnd,
  segmentShape,
  segmentStart,
  stepBack,
} from './segments.js';

export interface LineSink {
  /** `number` counts newlines only, so the redraws of a progress bar share one. */
  read(text: string, number: number, repeats?: Repeats): void;
  /** True while the next line matters whatever it holds: inside a traceback, say. */
  wantsMore(): boolean;
}

/** How much of the healthy output is decoded. */
export interface Density {
  /** A line is sampled each time the offset has grown by this share. Without it, none is. */
  sampleShare?: number;
  /** Lines before the first sighting of a cued message. */
  lookBehind: number;
  tail: number;
}

/** Left unread until more follows: it may be the tail, and it holds any segment that starts before it. */
const HELD_BYTES = 2 * LONGEST_SEGMENT;
const LOOK_BEHIND_BYTES = 16 << 10;
/** Past this many new messages, each gets only the lines just before it. */
const WIDE_LOOKS = 200;
const NARROW_LOOK = 2;
const RECORD_LINES = 64;
/** Up to this offset, false alarms cost little, and show the work in more detail. */
const LEARNS_FROM = 4 << 20;

/** Picks the lines worth decoding: those with a cue, their neighbours, samples of the rest, and the tail. */
export class LineSelector {
  /** The number of the line that `at` is in. */
  line = 1;
  cueMap?: CueMap;
  private bytes: Buffer;
  private readonly budget = new RepeatBudget();
  private filled = 0;
  private at = 0;
  /** Where the bytes that were passed over since the last segment begin. */
  private passedFrom = 0;
  /** The offset in the log of the buffer's first byte. */
  private base = 0;
  private nextSample: number;
  private isFollowing = false;
  private looks = 0;
  /** How many more lines of a record that is being passed over are looked at. */
  private unread = 0;
  /** How many more are decoded whatever the budget, as that record turned out to be new. */
  private owed = 0;
  private end = 0;

  constructor(
    private prefilter: Prefilter,
    private readonly sink: LineSink,
    private readonly density: Density,
  ) {
    this.bytes = prefilter.buffer;
    this.nextSample = density.sampleShare === undefined ? Number.POSITIVE_INFINITY : 0;
  }

  /** Goes on in another buffer, which must hold what was unread in the last. */
  moveTo(prefilter: Prefilter): void {
    this.prefilter = prefilter;
    this.bytes = prefilter.buffer;
  }

  /** Works through a full buffer, moves what it still needs to the front, and returns that length. */
  readFull(): number {
    this.filled = BUFFER_BYTES;
    this.advance(BUFFER_BYTES - HELD_BYTES);
    const shift = Math.max(this.passedFrom, this.at - LOOK_BEHIND_BYTES);
    const cut = shift > this.passedFrom ? segmentStart(this.prefilter.segments, shift, this.passedFrom) : shift;
    this.bytes.copyWithin(0, cut, BUFFER_BYTES);
    this.base += cut;
    this.at -= cut;
    this.passedFrom = 0;
    return BUFFER_BYTES - cut;
  }

  readLast(filled: number): void {
    this.filled = filled;
    this.advance(stepBack(this.bytes, this.prefilter.segments, filled, this.density.tail, this.at).at);
    while (this.at < filled) this.take();
  }

  private advance(limit: number): void {
    while (this.at < limit) {
      const offset = this.base + this.at;
      if (offset >= this.nextSample) {
        this.nextSample = Math.ceil(offset * (1 + (this.density.sampleShare ?? 0)));
        this.take();
      } else if (this.isFollowing) this.offer();
      else if (!this.seek(limit)) return;
    }
  }

  /** Passes over lines until one has a cue or is due as a sample. False if `limit` comes first. */
  private seek(limit: number): boolean {
    const stop = Math.min(limit, this.nextSample - this.base);
    const { search } = this.prefilter;
    const found = this.cueMap
      ? findMappedCue(this.cueMap, search, this.base, this.at, stop)
      : search.findCue(this.at, stop);
    this.line += search.countNewlines(this.at, found);
    this.at = segmentStart(this.prefilter.segments, found, this.at);
    if (found < stop) this.offer();
    else if (stop < limit) this.nextSample = this.base + this.at;
    return found < limit;
  }

  /** Decodes the segment unless too many like it have been. */
  private offer(): void {
    const start = this.at;
    this.end = segmentEnd(this.prefilter.segments, start, this.filled);
    const shape = segmentShape(this.bytes, this.prefilter.segments, start, this.end);
    const repeats = this.budget.repeatsOf(shape, this.hashCues);
    const { passedFrom } = this;
    const mayLearn = !this.isFollowing && this.base + start >= LEARNS_FROM && this.end - start <= SHAPED_BYTES;
    if (mayLearn && this.budget.isFalseAlarm(repeats, this.hashCues)) {
      this.pass(this.end);
      this.passedFrom = passedFrom;
    } else if (this.isFollowing && this.owed-- > 0) this.take(repeats);
    else if (this.budget.admits(repeats, this.line, this.end - this.at)) {
      if (repeats.decoded === 1 && this.unread > 0) this.owed = RECORD_LINES;
      if (repeats.decoded === 1) this.lookBehind();
      this.take(repeats);
      this.unread = 0;
    } else {
      // The lines below a familiar one may still be new: another exception, under the same traceback's header.
      this.unread = repeats.opensRecord ? RECORD_LINES : this.unread - 1;
      this.isFollowing = this.unread > 0;
      this.pass(this.end);
      this.passedFrom = repeats.opensRecord ? start : this.isFollowing ? passedFrom : this.at;
    }
  }

  private readonly hashCues = (): number => {
    let hash = 0;
    for (let at = this.prefilter.search.findCue(this.at, this.end); at < this.end; ) {
      hash = Math.imul(hash, 31) + (this.bytes.readInt32LE(at) | 0x20202020);
      at = this.prefilter.search.findCue(at + 1, this.end);
    }
    return hash & 0x3fffffff;
  };

  private lookBehind(): void {
    const resume = this.at;
    if (resume === this.passedFrom) return;
    const count = this.unread > 0 ? RECORD_LINES : this.looks++ < WIDE_LOOKS ? this.density.lookBehind : NARROW_LOOK;
    const { at, lines } = stepBack(this.bytes, this.prefilter.segments, resume, count, this.passedFrom);
    this.at = at;
    this.line -= lines;
    while (this.at < resume) this.take(undefined, resume);
  }

  private take(repeats?: Repeats, limit = this.filled): void {
    const end = segmentEnd(this.prefilter.segments, this.at, limit);
    this.sink.read(this.bytes.toString('utf8', this.at, end), this.line, repeats);
    this.isFollowing = this.sink.wantsMore();
    this.pass(end);
  }

  private pass(end: number): void {
    let at = end;
    if (at < this.filled && this.bytes[at] === RETURN) at++;
    if (at < this.filled && this.bytes[at] === NEWLINE) {
      at++;
      this.line++;
    }
    this.at = at;
    this.passedFrom = at;
  }
}
