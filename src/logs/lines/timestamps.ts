import { UNKNOWN_YEAR } from '../../model/time.js';

const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';
export const CLOCK = String.raw`(?<clock>\d\d:\d\d:\d\d)(?:[.,](?<fraction>\d{1,9}))?`;
const ZONE = String.raw`(?:Z| ?[+-]\d\d:?\d\d| UTC)?`;
const MONTH_NAME = '(?<month>Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';

/** The ways that programs write a time, as regular expressions with the groups that `timeOf` reads. */
export const STAMPS = {
  iso: String.raw`(?<year>\d{4}|\d\d)[-/](?<month>\d\d)[-/](?<day>\d\d)[T _]${CLOCK}${ZONE}`,
  american: String.raw`(?<month>\d\d)[-/](?<day>\d\d)(?:/(?<year>\d{4}))? ${CLOCK}`,
  named: String.raw`(?:[A-Z][a-z]{2} )?${MONTH_NAME}[ -]{1,2}(?<day>\d\d?) ${CLOCK}(?:(?: [A-Z]{3,4})? (?<year>20\d\d))?`,
  clock: CLOCK,
  epoch: String.raw`(?<epoch>1\d{9}\.\d{3,9})`,
};

type Parts = Readonly<Record<string, string | undefined>>;

const pairAt = (digits: string, at: number): number =>
  (digits.charCodeAt(at) - 48) * 10 + digits.charCodeAt(at + 1) - 48;

/** Undefined when the groups hold no time. */
export function timeOf({ epoch, year, month, day, clock, fraction }: Parts): number | undefined {
  if (epoch !== undefined) return Number(epoch) * 1000;
  if (clock === undefined) return undefined;
  const seconds = pairAt(clock, 0) * 3600 + pairAt(clock, 3) * 60 + pairAt(clock, 6);
  const inDay = Math.round((seconds + (fraction ? Number(fraction) / 10 ** fraction.length : 0)) * 1000);
  if (month === undefined) return inDay;
  const fullYear = year === undefined ? UNKNOWN_YEAR : Number(year.length === 2 ? `20${year}` : year);
  return Date.UTC(fullYear, month.length === 3 ? MONTHS.indexOf(month) / 3 : Number(month) - 1, Number(day)) + inDay;
}

let isoStamp: RegExp | undefined;

/** The first date and time in a text, written year first. */
export function findTime(text: string | undefined): number | undefined {
  isoStamp ??= new RegExp(STAMPS.iso);
  return text === undefined ? undefined : timeOf(isoStamp.exec(text)?.groups ?? {});
}
