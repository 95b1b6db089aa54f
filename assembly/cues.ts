// biome-ignore-all lint/correctness/noPrecisionLoss: AssemblyScript has 64-bit integers
// Finds the first cue in raw bytes, with the meaning that src/rules/cues.ts gives a cue.
// Each word start is hashed into a table of flags; only the few that pass are compared with the cues themselves.
import { bitsBelow, bitsOf, isLetter, isLetterLane, within } from './lanes';

/** The caller's text lies below the tables. */
const FLAGS: usize = 0x100000;
const CHAINS: usize = FLAGS + 0x100000;
export const ENTRIES: usize = CHAINS + 0x20000;
/** A cue's entry: the number of the next in its chain (u16), its length (u16), then its bytes. */
export const ENTRY_BYTES: usize = 72;

const FOLD: u64 = 0x2020202020202020;
const SCRAMBLE: u64 = 0x9e3779b97f4a7c15;
/** Of 64 bytes, the first two and the last are only context. */
const STRIDE: usize = 61;

function hashOfEight(bytes: u64): usize {
  return <usize>((bytes * SCRAMBLE) >> 44);
}

/** A product's low half depends only on the first four bytes, so one multiplication serves both hashes. */
function hashOfFour(bytes: u64): usize {
  return <usize>(<u32>(bytes * SCRAMBLE) >> 12);
}

function flag(hash: usize): void {
  store<u8>(hash, 1, FLAGS);
}

/** A cue of eight bytes or more is chained by its first eight, and a shorter one by its first three. */
function chainOf(bytes: u64, isLong: bool): usize {
  return CHAINS + 2 * (hashOfEight(isLong ? bytes : bytes & 0xffffff) >> 4);
}

function entryOf(number: usize): usize {
  return ENTRIES + (number - 1) * ENTRY_BYTES;
}

/** Indexes `count` entries whose lengths and bytes the caller has written. */
export function indexCues(count: u32): void {
  for (let number: u32 = 1; number <= count; number++) {
    const entry = entryOf(number);
    const length = load<u16>(entry, 2);
    const bytes = load<u64>(entry, 4) | FOLD;
    const chain = chainOf(bytes, length >= 8);
    store<u16>(entry, load<u16>(chain));
    store<u16>(chain, number);
    if (length >= 8) flag(hashOfEight(bytes));
    else if (length > 3) flag(hashOfFour(bytes));
    else {
      for (let next: u32 = 0; next < 256; next++) {
        if (!isLetter(next)) flag(hashOfFour((bytes & 0xffffff) | ((<u64>(next | 0x20)) << 24)));
      }
    }
  }
}

function holdsCue(at: usize, entry: usize): bool {
  const length = <usize>load<u16>(entry, 2);
  for (let index = length; index > 0; index--) {
    if ((load<u8>(at + index - 1) | 0x20) !== (load<u8>(entry + index, 3) | 0x20)) return false;
  }
  return length > 3 || !isLetter(load<u8>(at, 3));
}

function holdsAny(at: usize, chain: usize): bool {
  for (let number = <usize>load<u16>(chain); number !== 0; number = load<u16>(entryOf(number))) {
    if (holdsCue(at, entryOf(number))) return true;
  }
  return false;
}

function startsCue(at: usize): bool {
  const bytes = load<u64>(at) | FOLD;
  if ((load<u8>(hashOfEight(bytes), FLAGS) | load<u8>(hashOfFour(bytes), FLAGS)) === 0) return false;
  return holdsAny(at, chainOf(bytes, false)) || holdsAny(at, chainOf(bytes, true));
}

function opensEscapeLane(bytes: v128): v128 {
  return v128.or(within(bytes, 48, 10), within(bytes, 91, 2));
}

/** Moves the bit that makes a letter lower case to the top. */
function isLowerLane(bytes: v128): v128 {
  return i16x8.shl(bytes, 2);
}

/** Where the first cue that starts in [from, to) does, or `to`. It reads 2 bytes before and 128 past that range. */
export function findCue(from: usize, to: usize): usize {
  for (let at = from; at < to; at += STRIDE) {
    const base = at - 2;
    const a = v128.load(base);
    const b = v128.load(base, 16);
    const c = v128.load(base, 32);
    const d = v128.load(base, 48);
    const inRange = bitsBelow(min(to - at, STRIDE)) << 2;
    const letters = bitsOf(isLetterLane(a), isLetterLane(b), isLetterLane(c), isLetterLane(d));
    const lower = letters & bitsOf(isLowerLane(a), isLowerLane(b), isLowerLane(c), isLowerLane(d));
    const escapes = bitsOf(opensEscapeLane(a), opensEscapeLane(b), opensEscapeLane(c), opensEscapeLane(d));
    const wordStarts = letters & (~(letters << 1) | (escapes << 2) | (~lower & (lower >> 1)));
    for (let starts = inRange & wordStarts; starts !== 0; starts &= starts - 1) {
      const start = base + <usize>ctz(starts);
      if (startsCue(start)) return start;
    }
  }
  return to;
}
