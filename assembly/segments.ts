// What src/logs/scan/segments.ts does a byte at a time. A test holds the two together.
import { bitsBelow, bitsOf, isLetter, isLetterLane, within } from './lanes';

function isNewlineLane(bytes: v128): v128 {
  return i8x16.eq(bytes, i8x16.splat(10));
}

function isDigitLane(bytes: v128): v128 {
  return within(bytes, 48, 10);
}

function breaksAt(at: usize): u32 {
  const bytes = v128.load(at);
  return i8x16.bitmask(v128.or(isNewlineLane(bytes), i8x16.eq(bytes, i8x16.splat(13))));
}

/** In [from, to). */
export function countNewlines(from: usize, to: usize): u32 {
  let count: u64 = 0;
  for (let at = from; at < to; at += 64) {
    const a = isNewlineLane(v128.load(at));
    const b = isNewlineLane(v128.load(at, 16));
    const c = isNewlineLane(v128.load(at, 32));
    const d = isNewlineLane(v128.load(at, 48));
    count += popcnt(to - at < 64 ? bitsOf(a, b, c, d) & bitsBelow(to - at) : bitsOf(a, b, c, d));
  }
  return <u32>count;
}

/** The first newline or carriage return in [from, to), or `to`. */
export function findBreak(from: usize, to: usize): usize {
  for (let at = from; at < to; at += 32) {
    const breaks = breaksAt(at) | (breaksAt(at + 16) << 16);
    if (breaks !== 0) return min(to, at + <usize>ctz(breaks));
  }
  return to;
}

/** Just past the last newline or carriage return in [from, to), or `from`. It reads 32 bytes before that range. */
export function findStart(from: usize, to: usize): usize {
  for (let at = to; at > from; at -= 32) {
    const breaks = breaksAt(at - 32) | (breaksAt(at - 16) << 16);
    if (breaks !== 0) return max(from, at - <usize>clz(breaks));
  }
  return from;
}

/** The whole of each run of `words` that holds one of `digits`. */
function wordsWith(digits: u64, words: u64): u64 {
  // A carry runs up to the word's end.
  let found = (((words + digits) ^ words) & words) | digits;
  let runs = words;
  for (let step: u64 = 1; step < 64; step <<= 1) {
    found |= (found >> step) & runs;
    runs &= runs >> step;
  }
  return found;
}

/** A hash of the letters of the words in [from, to) that hold no digit. */
export function shapeOf(from: usize, to: usize): i32 {
  let shape = 0;
  for (let at = from; at < to; ) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    const inRange = to - at < 64 ? bitsBelow(to - at) : <u64>-1;
    const letters = inRange & bitsOf(isLetterLane(a), isLetterLane(b), isLetterLane(c), isLetterLane(d));
    const digits = inRange & bitsOf(isDigitLane(a), isDigitLane(b), isDigitLane(c), isDigitLane(d));
    const words = letters | digits;
    // A word that reaches the last byte may go on, so it waits for the next turn.
    const waiting = clz(~words);
    if (waiting < 64) {
      for (let kept = letters & ~wordsWith(digits, words) & (<u64>-1 >> waiting); kept !== 0; kept &= kept - 1)
        shape = shape * 31 + load<u8>(at + <usize>ctz(kept));
      at += 64 - <usize>waiting;
      continue;
    }
    let pending = shape;
    let hasDigit = false;
    for (; at < to; at++) {
      const code = <u32>load<u8>(at);
      if (isLetter(code)) pending = pending * 31 + code;
      else if (code - 48 < 10) hasDigit = true;
      else break;
    }
    if (!hasDigit) shape = pending;
  }
  return shape;
}
