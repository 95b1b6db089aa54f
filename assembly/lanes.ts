// Tests of 16 bytes at once, and the masks of 64 bits that four of them make.

export function isLetter(code: u32): bool {
  return (code | 0x20) - 97 < 26;
}

/** True in each lane whose byte is one of `count` values from `first`. */
export function within(bytes: v128, first: i32, count: i32): v128 {
  return i8x16.lt_s(i8x16.add(bytes, i8x16.splat(<i8>(128 - first))), i8x16.splat(<i8>(count - 128)));
}

export function isLetterLane(bytes: v128): v128 {
  return within(v128.or(bytes, i8x16.splat(0x20)), 97, 26);
}

/** The top bit of each of 64 lanes. */
export function bitsOf(first: v128, second: v128, third: v128, fourth: v128): u64 {
  const low = <u32>i8x16.bitmask(first) | ((<u32>i8x16.bitmask(second)) << 16);
  const high = <u32>i8x16.bitmask(third) | ((<u32>i8x16.bitmask(fourth)) << 16);
  return <u64>low | ((<u64>high) << 32);
}

export function bitsBelow(count: usize): u64 {
  return ((<u64>1) << count) - 1;
}
