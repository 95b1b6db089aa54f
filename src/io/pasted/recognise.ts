// Cheap tests of a file's first lines. Each holds for the file as a whole: one `> ` is as likely R's prompt as a quote.
import { wrappingOf } from './wrapping.js';

/** What quoting, Compose, `gh run view --log` and GitLab put before every line. A numbered service is a line's own prefix. */
const MARGINS = [
  /^ ?>(?: |(?=>)|$)/m,
  /^[a-z][\w.-]{0,60}(?<![-_]\d{1,3}) +\|(?: |$)/m,
  /^[^\t\n]{1,100}\t[^\t\n]{1,200}\t\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z(?: |$)/m,
  /^\d{4}-\d\d-\d\dT[\d:.]+Z [\da-f]{2}[OE](?:[ +]|$)/m,
];
const R_SESSION = /^> (?:library\(|[\w.$]+ <- )/m;
/** A greeting or a question may stand outside the quote. */
const MOST_UNMARKED = { lines: 4, share: 0.1 };

export const FENCE = /^ {0,3}(`{3,}(?=[\w .+-]*\r?$)|~{3,4}(?=\w*\r?$))/m;

export const isNotebook = (head: string): boolean =>
  /^\s*\{\s*"(?:cells"\s*:\s*\[|nbformat"\s*:|metadata"\s*:\s*\{\s*"(?:kernelspec|colab|language_info)")/.test(head);

/** The prefix that all of a text's lines share. */
export function marginOf(head: string): RegExp | undefined {
  const margin = MARGINS.find((each) => each.test(head));
  if (!margin || R_SESSION.test(head)) return undefined;
  const lines = head.split(/\r*\n/).filter((line) => line.trim() !== '');
  const marks = lines.flatMap((line) => margin.exec(line)?.[0].trim() ?? []);
  const unmarked = lines.length - marks.length;
  const isOneWriter = margin !== MARGINS[1] || new Set(marks).size === 1;
  const isShared =
    marks.length > unmarked && unmarked <= Math.max(MOST_UNMARKED.lines, MOST_UNMARKED.share * lines.length);
  return isShared && isOneWriter ? margin : undefined;
}

export function looksPasted(head: string): boolean {
  return isNotebook(head) || FENCE.test(head) || Boolean(marginOf(head) ?? wrappingOf(head.split(/\r?\n/)));
}
