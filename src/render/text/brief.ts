import type { Report } from '../../model/report.js';
import { isAmong } from '../selection.js';

/** A path of over 50 characters, or else a span of code, which stays as it is so that it can be copied. */
const CODE_OR_LONG_PATH = /`[^`]*`|[^\s'"`(]{50,}[\w/…]/g;
/** A screen shows this much of a quoted line, however tight it is. */
const SURELY_SHOWN = 300;

/** A report without what would tell its owner nothing. `--verbose`, the ticket and JSON keep all of it. */
export function inBrief(report: Report): Report {
  const { cause, next, fallout, otherRuns, missing } = report;
  const inFull = [cause?.evidence[0]?.text.slice(0, SURELY_SHOWN), next?.command].join('\n');
  const shorten = (text: string): string =>
    text.replace(CODE_OR_LONG_PATH, (path) => {
      const parts = path.split('/');
      return parts.length > 4 && !path.startsWith('`') && !path.includes('://') && inFull.includes(path)
        ? `…/${parts.slice(-2).join('/')}`
        : path;
    });
  const telling = fallout.filter(({ routine }) => !routine);
  const retold = cause?.category === 'unknown' ? [] : telling.map(({ evidence }) => evidence);
  const evidence = cause?.evidence.filter((each, index) => index === 0 || !isAmong(each, retold)) ?? [];
  return {
    ...report,
    cause: cause && { ...cause, summary: shorten(cause.summary), evidence },
    next: next && { ...next, action: shorten(next.action) },
    fallout: telling,
    otherRuns: otherRuns?.filter(({ outcome }) => outcome !== 'unknown'),
    missing: missing.filter(({ what }) => what !== next?.gets),
  };
}
