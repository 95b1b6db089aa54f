import { maskedSlice } from '../secrets/find.js';

export const MEBIBYTE = 1024 ** 2;
const BYTE_UNITS = ['B', 'K', 'M', 'G', 'T', 'P'];

/** Powers of 1024, as Slurm writes them: `58.9G`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.max(0, Math.floor(Math.log2(Math.max(bytes, 1)) / 10)));
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount >= 100 ? 0 : 1))}${BYTE_UNITS[power]}`;
}

/** Reads `594.00 MiB`, `4 GB`, `96748K` or bare bytes, in powers of 1024. */
export function parseBytes(text: string): number | undefined {
  const [, amount, unit = 'B'] = /^\s*(\d+(?:\.\d+)?) ?([KMGTP])?(?:i?B|bytes)?\s*$/i.exec(text) ?? [];
  return amount === undefined ? undefined : Number(amount) * 1024 ** BYTE_UNITS.indexOf(unit.toUpperCase());
}

/** The two largest units: `2h 14m`, `45s`, `0.16s`. */
export function formatDuration(seconds: number): string {
  if (seconds < 10) return `${Number(seconds.toPrecision(2))}s`;
  const whole = Math.round(seconds);
  const parts = [
    [Math.floor(whole / 86_400), 'd'],
    [Math.floor(whole / 3600) % 24, 'h'],
    [Math.floor(whole / 60) % 60, 'm'],
    [whole % 60, 's'],
  ] as const;
  const largest = parts.findIndex(([amount]) => amount > 0);
  return parts
    .slice(largest, largest + 2)
    .filter(([amount]) => amount > 0)
    .map(([amount, unit]) => `${amount}${unit}`)
    .join(' ');
}

/** `[D-]HH:MM:SS` or `MM:SS[.mmm]`, in seconds. */
export function parseDuration(text = ''): number | undefined {
  const found = /^(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)$/.exec(text);
  if (!found) return undefined;
  const [, days = 0, hours = 0, minutes, seconds] = found;
  return ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
}

/** `0-2,5`, as Slurm's `--array` takes it. */
export function formatRanges(numbers: Iterable<number>): string {
  const ranges: [number, number][] = [];
  for (const number of sortedSet(numbers)) {
    const last = ranges.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else ranges.push([number, number]);
  }
  return ranges.map(([from, to]) => (from === to ? `${from}` : `${from}-${to}`)).join(',');
}

/** `rank 3`, `ranks 0-2,5`. */
export function nameRanks(ranks: readonly number[]): string {
  return `${ranks.length === 1 ? 'rank' : 'ranks'} ${formatRanges(ranks)}`;
}

const MOST_IN_RANGES = 1 << 20;

/** The numbers in `0-2,5`. */
export function parseRanges(text: string): number[] {
  const numbers: number[] = [];
  for (const [, from, to = from] of text.matchAll(/(\d{1,9})(?:-(\d{1,9}))?/g)) {
    for (let number = Number(from); number <= Number(to) && numbers.length < MOST_IN_RANGES; number++) {
      numbers.push(number);
    }
  }
  return numbers;
}

export function sortedSet(numbers: Iterable<number>): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** Sorts as a person would: `run9` before `run10`. */
export const withNumbersPadded = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(20, '0'));

/** `1 rank`, `4,096 ranks`. */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** `4,096`. Not `toLocaleString`: loading ICU would double a small log's run time. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** A measurement of any size to three digits: `0.412`, `1,610`, `6.7e11`. */
export function formatMeasure(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e6 || (size > 0 && size < 1e-3)) return value.toExponential(1).replace(/(?:\.0)?e\+?/, 'e');
  return size >= 1000 ? formatCount(Math.round(value)) : String(Number(value.toPrecision(3)));
}

/** One word of a POSIX shell command, whatever the text holds. */
export function shellQuote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${maskedSlice(text, 0, length - 1).trimEnd()}…`;
}

/** What comes before a message's own words: a logger's fields, a source file, marks, a level. */
const PREAMBLE =
  /^(?:\d.{0,60}? (?:ERROR|FATAL):? |\[[^\]]{0,80}\]:? |[^\w'"`./<$~[-]|-{1,3}> |(?:fatal error|error|fatal|exception) ?: ){1,12}(?=.{12})/i;

/** A message as one would quote it in a sentence. */
export function ownWords(message: string, length: number): string {
  return clip(message.replace(/\s+/g, ' ').replace(PREAMBLE, ''), length);
}

/** The sentences or phrases that could be told. */
export function told(...sentences: (string | false | undefined)[]): string[] {
  return sentences.filter((sentence): sentence is string => Boolean(sentence));
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Whether a whole name fits a pattern in which `wildcard` stands for any text. */
export function fits(name: string, pattern: string, wildcard = '*'): boolean {
  const [first = '', ...parts] = pattern.split(wildcard);
  const last = parts.pop();
  if (last === undefined) return name === first;
  let from = first.length;
  for (const part of parts) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && name.length - last.length >= from;
}

/** `a, b, c and 12 more`. */
export function listSome(names: readonly string[], most: number): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${formatCount(names.length - most)} more` : '');
}

/** The facts among some that could be told. */
export function factsFrom(values: Record<string, string | false | undefined>): { label: string; value: string }[] {
  return Object.entries(values).flatMap(([label, value]) => (value ? [{ label, value }] : []));
}
