// biome-ignore-all lint/correctness/noPrecisionLoss: AssemblyScript has 64-bit integers
// AssemblyScript. Finds the first cue in raw bytes, with the meaning that src/rules/cues.ts gives a cue.
// Each word start is hashed into a table of flags; only the few that pass are compared with the cues themselves.

/** The caller's text lies below the tables. */
const FLAGS: usize = 0x100000;
const CHAINS: usize = FLAGS + 0x100000;
export const ENTRIES: usize = CHAINS + 0x20000;
/** A cue's entry: the number of the next in its chain (u16), its length (u16), then its bytes. */
export const ENTRY_BYTES: usize = 72;

const FOLD: u64 = 0x2020202020202020;

/** The newlines that the last `findCue` passed. */
export let newlines: u32 = 0;

function hashOf(bytes: u64): usize {
  return <usize>((bytes * 0x9e3779b97f4a7c15) >> 44);
}

function isLetter(code: u32): bool {
  return (code | 0x20) - 97 < 26;
}

function flag(bytes: u64): void {
  store<u8>(FLAGS + hashOf(bytes), 1);
}

function chainOf(bytes: u64): usize {
  return CHAINS + 2 * (hashOf(bytes & 0xffffff) >> 4);
}

/** Indexes `count` entries whose lengths and bytes the caller has written. */
export function indexCues(count: u32): void {
  for (let number: u32 = 1; number <= count; number++) {
    const entry = ENTRIES + (number - 1) * ENTRY_BYTES;
    const length = load<u16>(entry, 2);
    const bytes = load<u64>(entry, 4) | FOLD;
    store<u16>(entry, load<u16>(chainOf(bytes)));
    store<u16>(chainOf(bytes), number);
    if (length >= 8) flag(bytes);
    else if (length > 3) flag(bytes & 0xffffffff);
    else {
      for (let next: u32 = 0; next < 256; next++) {
        if (!isLetter(next)) flag((bytes & 0xffffff) | ((<u64>(next | 0x20)) << 24));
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

function startsCue(at: usize, bytes: u64): bool {
  let number = <usize>load<u16>(chainOf(bytes));
  while (number !== 0) {
    const entry = ENTRIES + (number - 1) * ENTRY_BYTES;
    if (holdsCue(at, entry)) return true;
    number = load<u16>(entry);
  }
  return false;
}

/** True in each lane whose byte is one of `count` values from `first`. */
function within(bytes: v128, first: i32, count: i32): v128 {
  return i8x16.lt_s(i8x16.add(bytes, i8x16.splat(<i8>(128 - first))), i8x16.splat(<i8>(count - 128)));
}

/** One bit for each of the 16 bytes from `at` where a word starts. */
function wordStarts(at: usize): u64 {
  const bytes = v128.load(at);
  const before = v128.load(at - 1);
  const twoBefore = v128.load(at - 2);
  const fold = i8x16.splat(0x20);
  const opensEscape = v128.or(within(twoBefore, 48, 10), within(twoBefore, 91, 2));
  const insideWord = v128.andnot(within(v128.or(before, fold), 97, 26), opensEscape);
  const capital = v128.and(within(bytes, 65, 26), within(v128.load(at, 1), 97, 26));
  return <u64>i8x16.bitmask(v128.or(v128.andnot(within(v128.or(bytes, fold), 97, 26), insideWord), capital));
}

function lineEnds(at: usize): u64 {
  return <u64>i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(10)));
}

/** Where the first cue that starts in [from, to) does, or `to`. It reads 2 bytes before and 128 past that range. */
export function findCue(from: usize, to: usize): usize {
  let passed: u64 = 0;
  for (let at = from; at < to; at += 64) {
    const inRange: u64 = to - at < 64 ? ((<u64>1) << (to - at)) - 1 : ~(<u64>0);
    const ends =
      inRange & (lineEnds(at) | (lineEnds(at + 16) << 16) | (lineEnds(at + 32) << 32) | (lineEnds(at + 48) << 48));
    let starts =
      wordStarts(at) | (wordStarts(at + 16) << 16) | (wordStarts(at + 32) << 32) | (wordStarts(at + 48) << 48);
    for (starts &= inRange; starts !== 0; starts &= starts - 1) {
      const start = at + <usize>ctz(starts);
      const bytes = load<u64>(start) | FOLD;
      if (
        (load<u8>(hashOf(bytes), FLAGS) | load<u8>(hashOf(bytes & 0xffffffff), FLAGS)) !== 0 &&
        startsCue(start, bytes)
      ) {
        newlines = <u32>(passed + popcnt(ends & (((<u64>1) << (start - at)) - 1)));
        return start;
      }
    }
    passed += popcnt(ends);
  }
  newlines = <u32>passed;
  return to;
}
