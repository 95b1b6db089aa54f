// A segment ends at a newline or a carriage return, so that each redraw of a progress bar stands alone.

export const NEWLINE = 10;
export const RETURN = 13;
const ZERO = 48;
/** A longer line is cut into pieces. */
export const LONGEST_SEGMENT = 32 << 10;
export const SHAPED_BYTES = 400;

/** What is asked of a buffer's bytes in [from, to). The kernel answers several times faster than `plainSegments`. */
export interface Segments {
  countNewlines(from: number, to: number): number;
  /** The first newline or carriage return, or `to`. */
  findBreak(from: number, to: number): number;
  /** Just past the last of them, or `from`. */
  findStart(from: number, to: number): number;
  /** A hash of the words that hold no digit: equal for repeats of one message. */
  shapeOf(from: number, to: number): number;
}

export function plainSegments(bytes: Uint8Array): Segments {
  const isBreak = (at: number): boolean => bytes[at] === NEWLINE || bytes[at] === RETURN;
  return {
    countNewlines(from, to) {
      let count = 0;
      for (let at = from; at < to; at++) if (bytes[at] === NEWLINE) count++;
      return count;
    },
    findBreak(from, to) {
      let at = from;
      while (at < to && !isBreak(at)) at++;
      return at;
    },
    findStart(from, to) {
      let at = to;
      while (at > from && !isBreak(at - 1)) at--;
      return at;
    },
    shapeOf(from, to) {
      let shape = 0;
      let pending = 0;
      let hasDigit = false;
      for (let at = from; at < to; at++) {
        const code = bytes[at] as number;
        if (((code | 0x20) - 97) >>> 0 < 26) pending = (Math.imul(pending, 31) + code) | 0;
        else if ((code - ZERO) >>> 0 < 10) hasDigit = true;
        else {
          if (hasDigit) pending = shape;
          else shape = pending;
          hasDigit = false;
        }
      }
      return hasDigit ? shape : pending;
    },
  };
}

export function segmentEnd(segments: Segments, start: number, filled: number): number {
  return segments.findBreak(start, Math.min(filled, start + LONGEST_SEGMENT));
}

/** The start of the segment that holds `inside`, not before `floor`. */
export function segmentStart(segments: Segments, inside: number, floor: number): number {
  return segments.findStart(Math.max(floor, inside - LONGEST_SEGMENT / 2), inside);
}

/** A segment's shape. A last 0, as of a status, counts. */
export function segmentShape(bytes: Uint8Array, segments: Segments, start: number, end: number): number {
  const endsInZero = bytes[end - 1] === ZERO && ((bytes[end - 2] as number) - ZERO) >>> 0 >= 10;
  // V8 keeps 30 bits in a Map's key without allocating.
  return (segments.shapeOf(start, Math.min(end, start + SHAPED_BYTES)) + Number(endsInZero)) & 0x3fffffff;
}

/** Goes back `count` segments from the start of one, not before `floor`. */
export function stepBack(
  bytes: Uint8Array,
  segments: Segments,
  from: number,
  count: number,
  floor: number,
): { at: number; lines: number } {
  let at = from;
  let lines = 0;
  for (let left = count; left > 0 && at > floor; left--) {
    at--;
    if (bytes[at] === NEWLINE) {
      lines++;
      if (at > floor && bytes[at - 1] === RETURN) at--;
    }
    at = segmentStart(segments, at, floor);
  }
  return { at, lines };
}

/** Removes the NULs that a crashed node leaves from [from, to), and returns the new end. */
export function dropNuls(bytes: Buffer, from: number, to: number): number {
  const first = bytes.subarray(from, to).indexOf(0);
  if (first < 0) return to;
  let end = from + first;
  for (let at = end; at < to; at++) if (bytes[at] !== 0) bytes[end++] = bytes[at] as number;
  return end;
}
