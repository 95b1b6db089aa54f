import type { Observation } from '../model/event.js';
import type { Captures } from '../model/rule.js';
import type { Category } from '../model/vocabulary.js';

/** How messages of a kind name what they are about, for rules that did not capture it. */
const SUBJECTS: Partial<Record<Category, [capture: string, form: RegExp]>> = {
  'missing-file': [
    'path',
    /can't open file '([^']+)'|(?:missing|not found|exist|incorrect): ['"]?([\w./-]*(?:\/[\w.=+-]*\w|\.[a-z]\w{0,7}))['"]?\.?$/,
  ],
  config: [
    'name',
    /\s['"`]?(--[a-z][\w-]+)|\s('[^\s']{2,60}'|"[^\s"]{2,60}")(?!\w)|\b(?:[Rr]eceived|[Gg]ot):? ([^\s'"]{0,80}\w)\.?$/,
  ],
};

/** What a report may say of a message: its rule's captures, and the file or setting that it names. */
export function capturesOf({ captures, category, message, vague }: Observation): Captures {
  const [capture, form] = SUBJECTS[category] ?? [];
  if (!capture || captures[capture] || (category === 'config' && !vague)) return captures;
  const subject = form?.exec(message)?.slice(1).find(Boolean);
  return subject ? { ...captures, [capture]: subject } : captures;
}
