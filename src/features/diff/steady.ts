// What differs between any two runs, and so says nothing of why one failed.
import { escapeRegExp } from '../../privacy/strings.js';

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}';
const DATE = String.raw`(?<!\d)20\d\d[-_/.]?[01]\d[-_/.]?[0-3]\d`;
/** Ids and stamps that are made for each run, and find their way into its arguments and paths. */
const DRAWN = [
  String.raw`\brun-\d{8}_\d{6}-\w{8}\b|(?<=/runs/)[\da-z]{8}\b`,
  String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`,
  String.raw`${DATE}[-_T ]{0,2}[0-2]\d[-_:.h]?[0-5]\d(?:[-_:.m]?[0-5]\d)?(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?(?!\d)`,
  String.raw`${MONTH}\d\d_\d\d-\d\d-\d\d`,
  String.raw`(?<![\w.])/(?:var/)?tmp/(?:tmp|torchelastic|pymp|Rtmp|ray/|ompi|nxf|pip-)[\w./-]*`,
  String.raw`(?<=/)[\da-f]{2}/[\da-f]{30}\b|(?<=\[)[\da-f]{2}/[\da-f]{6}(?=\])|(?<=Script_)[\da-f]{8,}`,
];
/** Times, durations, addresses and process ids. In an argument, the user may have chosen them. */
const PRINTED = [
  String.raw`${DATE}(?!\d)|\b\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?\b(?: \d\d:\d\d(?!:))?`,
  String.raw`\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? +)?(?:\d\d?[ -]?${MONTH}[ -]?\d{4}|${MONTH}\.?[ -]+\d\d?\b(?:,? \d{4})?)`,
  String.raw`(?<![\d:])\d\d?: ?\d\d?: ?\d\d?(?:[.,]\d+)?(?: [AP]M)?(?: [A-Z]{3,4}\b)?(?: 20\d\d)?|\b[IWEF]\d{3,4}(?= \d\d:)`,
  String.raw`(?<![\w.])\d+(?:\.\d+)? ?(?:[mµun]?s|secs?|seconds?|min(?:ute)?s?|hours?|it/s|[KMG]i?B/s)\b`,
  String.raw`\b0x[\da-f]{6,}\b|(?<=\w@)[\da-f]{6,8}\b|(?<![\w.])1\d{9}(?:\d{3})?(?:\.\d+)?\b`,
  String.raw`(?<=\b(?:[Pp]id|PID|[Pp]rocess|[Jj]ob|JOB|[Pp]ort|PORT)[ _]?(?:[Ii][Dd])?\W{1,3})\d{3,}`,
  String.raw`\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b|(?<=(?:localhost|//[\w.-]{1,60}):)\d{4,5}\b`,
];
const IDS = new RegExp(DRAWN.join('|'), 'g');
const OF_THE_DAY = new RegExp([...DRAWN, ...PRINTED].join('|'), 'g');

/** A logger's fields, which come before the message. */
const LEVEL =
  /^.{0,120}?(?:\b(?:DEBUG|INFO|WARN(?:ING)?|NOTICE)\b(?:\|[^\]]*\]|\s+[\w.]+ - |[\s\]:|>-]+(?:[\w.]+ - +|[\w.]+:(?=\S))?))/;
const LEADING_STAMP = /^(?:[[(]?…[\])]?[\s:|,>-]*)+(?:\d+ [\w/.]+:\d+\] )?/;

/** Makes text comparable between runs. */
export class Steadier {
  private readonly own: RegExp | undefined;

  /** `ids` are the runs' own: job ids and hosts. */
  constructor(ids: readonly string[]) {
    const words = [...new Set(ids)].filter((id) => /^[\w.-]{3,}$/.test(id)).sort((a, b) => b.length - a.length);
    const any = words.map(escapeRegExp).join('|');
    this.own = any ? new RegExp(`(?<!\\d)(?:${any})(?!\\d)`, 'g') : undefined;
  }

  /** For what the user wrote. */
  withoutIds(text: string): string {
    return this.without(IDS, text);
  }

  /** For what a program printed. */
  steady(text: string): string {
    return this.without(OF_THE_DAY, text);
  }

  private without(pattern: RegExp, text: string): string {
    const rest = /\d/.test(text) ? text.replace(pattern, '…') : text;
    return (this.own ? rest.replace(this.own, '…') : rest).replace(/\s+/g, ' ').trim();
  }
}

/** A line without its stamp and its logger's fields. */
export function messageOf(text: string): string {
  const message = text.replace(LEVEL, '');
  if (message !== text || !/^[[(]?[\dA-Z]/.test(text)) return message;
  const steady = text.replace(OF_THE_DAY, (stamp) => '…'.repeat(stamp.length)).replace(/… (?=…)/g, '……');
  return text.slice(LEADING_STAMP.exec(steady)?.[0].length ?? 0);
}
