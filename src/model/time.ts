export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
/** Stands in where a stamp has no year. A stamp with no date at all lies on the first day of 1970. */
export const UNKNOWN_YEAR = 1972;
const FIRST_KNOWN = Date.UTC(UNKNOWN_YEAR + 1);
/** A stamp with no date that is this much earlier than another is taken to be on the next day. */
const LARGEST_SKEW = HOUR;

/** From one `Origin.time` to another, using only the parts that both stamps have. */
export function secondsBetween(from: number, to: number): number {
  const earlier = Math.min(from, to);
  if (earlier < DAY) return (((((to - from + LARGEST_SKEW) % DAY) + DAY) % DAY) - LARGEST_SKEW) / 1000;
  if (earlier >= FIRST_KNOWN) return (to - from) / 1000;
  const year = new Date(Math.max(from, to)).getUTCFullYear();
  return (new Date(to).setUTCFullYear(year) - new Date(from).setUTCFullYear(year)) / 1000;
}

/** No time zone is further from UTC. */
export const FARTHEST_ZONE = 14 * HOUR;

/** Whether a stamp has its year. */
export function isDated(time: number | undefined): time is number {
  return time !== undefined && time >= FIRST_KNOWN;
}

/** `2025-06-01T08:00:00`, as schedulers print and take it. */
export function formatMoment(time: number): string {
  return new Date(time).toISOString().slice(0, 19);
}
