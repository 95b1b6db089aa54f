import { FirstfaultError } from './errors.js';
import { shellQuote } from './format.js';
import type { AccountingFilter } from './sweep.js';
import { DAY, formatMoment, HOUR, MINUTE } from './time.js';

const UNIT_MS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const SPAN = /^(?:now-)?(\d{1,6}) ?(m|min(?:ute)?s?|h|hours?|d|days?|w|weeks?)$/;
const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?)?$/;
/** Slurm's accounting is younger than this, and each day before it would still cost a query. */
const EARLIEST = Date.UTC(2008, 0);

/** Milliseconds on the cluster's wall clock, read as if it were UTC. */
export interface Period {
  from: number;
  to: number;
}

export function periodOf({ since = '7d', until = 'now' }: AccountingFilter, now: number): Period {
  const from = Math.max(EARLIEST, momentOf('--since', since, now));
  const to = Math.min(now, momentOf('--until', until, now));
  if (from < to) return { from, to };
  const ends = `from ${formatMoment(from)} to ${formatMoment(to)}`;
  throw new FirstfaultError('usage', `The period ${ends} on the cluster's clock is empty; give an earlier --since.`);
}

function momentOf(flag: string, text: string, now: number): number {
  const today = now - (now % DAY);
  const named = new Map(Object.entries({ now, today, yesterday: today - DAY })).get(text);
  if (named !== undefined) return named;
  const [, amount, unit] = SPAN.exec(text) ?? [];
  if (unit) return now - Number(amount) * (UNIT_MS[unit.charAt(0)] as number);
  const [, day, minutes = '00:00', seconds = ':00'] = MOMENT.exec(text) ?? [];
  const written = `${day}T${minutes}${seconds}`;
  const time = Date.parse(`${written}Z`);
  // `Date` takes the 30th of February for a day in March.
  if (day && !Number.isNaN(time) && formatMoment(time) === written) return time;
  const forms = 'a span such as 36h, 7d or 2w, or a time such as 2025-06-01 or 2025-06-01T08:00';
  throw new FirstfaultError('usage', `${flag} takes ${forms}, not ${shellQuote(text)}.`);
}
