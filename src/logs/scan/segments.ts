// A segment ends at a newline or a carriage return, so that each redraw of a progress bar stands alone.

export const NEWLINE = 10;
export const RETURN = 13;
const ZERO = 48;
/** A longer line is cut into pieces. */
export const LONGEST_SEGMENT = 32 << 10;
const SHAPED_BYTES = 400;

export function segmentEnd(bytes: Uint8Array, start: number, filled: number): number {
  const limit = Math.min(filled, start + LONGEST_SEGMENT);
  let at = start;
  while (at < limit && bytes[at] !== NEWLINE && bytes[at] !== RETURN) at++;
  return at;
}

/** The start of the segment that holds `inside`, not before `floor`. */
export function segmentStart(bytes: Uint8Array, inside: number, floor: number): number {
  const limit = Math.max(floor, inside - LONGEST_SEGMENT / 2);
  let at = inside;
  while (at > limit && bytes[at - 1] !== NEWLINE && bytes[at - 1] !== RETURN) at--;
  return at;
}

/** Goes back `count` segments from the start of one, not before `floor`. */
export function stepBack(bytes: Uint8Array, from: number, count: number, floor: number): { at: number; lines: number } {
  let at = from;
  let lines = 0;
  for (let left = count; left > 0 && at > floor; left--) {
    at--;
    if (bytes[at] === NEWLINE) {
      lines++;
      if (at > floor && bytes[at - 1] === RETURN) at--;
    }
    at = segmentStart(bytes, at, floor);
  }
  return { at, lines };
}

/** A hash of the words that hold no digit: equal for repeats of one message. A last 0, as of a status, counts. */
export function shapeOf(bytes: Uint8Array, start: number, end: number): number {
  let shape = 0;
  let pending = 0;
  let hasDigit = false;
  for (let at = start, limit = Math.min(end, start + SHAPED_BYTES); at < limit; at++) {
    const code = bytes[at] as number;
    if (((code | 0x20) - 97) >>> 0 < 26) pending = (Math.imul(pending, 31) + code) | 0;
    else if ((code - 48) >>> 0 < 10) hasDigit = true;
    else {
      if (hasDigit) pending = shape;
      else shape = pending;
      hasDigit = false;
    }
  }
  // V8 keeps 30 bits in a Map's key without allocating.
  const endsInZero = bytes[end - 1] === ZERO && ((bytes[end - 2] as number) - ZERO) >>> 0 >= 10;
  return ((hasDigit ? shape : pending) + Number(endsInZero)) & 0x3fffffff;
}

/** Removes the NULs that a crashed node leaves from [from, to), and returns the new end. */
export function dropNuls(bytes: Buffer, from: number, to: number): number {
  const first = bytes.subarray(from, to).indexOf(0);
  if (first < 0) return to;
  let end = from + first;
  for (let at = end; at < to; at++) if (bytes[at] !== 0) bytes[end++] = bytes[at] as number;
  return end;
}
