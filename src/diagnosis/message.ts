import { isKnown, type Sighting } from '../engine/sighting.js';
import type { Observation, Remedy } from '../model/event.js';
import type { Captures } from '../model/rule.js';
import type { Category } from '../model/vocabulary.js';
import { remedyIn } from '../rules/remedies.js';

/** How messages of a kind name what they are about, for rules that did not capture it. */
const SUBJECTS: Partial<Record<Category, [capture: string, form: RegExp]>> = {
  'missing-file': [
    'path',
    /can't open file '([^']+)'|(?:missing|not found|exist|incorrect): ['"]?([\w${}~./-]*(?:\/[\w.=+-]*\w|\.[a-z]\w{0,7}))['"]?\.?$|\bfile (\/[^\s:]+): \(errno 2\)|missing (?:path|file):? '([^']+)'|\s([\w~.-]*\/[\w./=+-]*\w) does not exist/,
  ],
  config: [
    'name',
    /\s['"`]?(--[a-z][\w-]+)|(?<!in thread)\s('[^\s']{2,60}'|"[^\s"]{2,60}")(?!\w)|\b(?:[Rr]eceived|[Gg]ot):? ([^\s'"]{0,80}\w)\.?$|\b[Uu]nknown (?:\w+ ){0,4}(?:(?:type|keyword|option|parameter):?|[a-z]+:) (\w+)$/,
  ],
};

const REMEDY_WITHIN_LINES = 3;

/** The remedy in a fault's record, or just below it: nothing marks where a message of several lines ends. */
export function remedyOf({ event, log }: Sighting): Remedy | undefined {
  if (event.remedy || !log || isKnown(event) || event.lasting) return event.remedy;
  const { file, line: own } = event.citation;
  const isBelow = (line: number | null): boolean => own !== null && line !== null && line > own;
  const nextError =
    log.events.find(({ citation }) => isBelow(citation.line))?.citation.line ?? Number.POSITIVE_INFINITY;
  const last = Math.min((own ?? 0) + REMEDY_WITHIN_LINES, nextError - 1);
  const below = log.tail.filter((each) => each.file === file && isBelow(each.line) && (each.line ?? 0) <= last);
  return remedyIn(below, (citation) => citation);
}

/** What a report may say of a message: its rule's captures, and the file or setting that it names. */
export function capturesOf({ captures, category, message, vague }: Observation): Captures {
  const [capture, form] = SUBJECTS[category] ?? [];
  if (!capture || captures[capture] || (category === 'config' && !vague)) return captures;
  const subject = form?.exec(message)?.slice(1).find(Boolean);
  return subject ? { ...captures, [capture]: subject } : captures;
}
