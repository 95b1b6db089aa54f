import type { Setting } from '../../io/site/setting.js';
import { errorMessage } from '../../model/errors.js';
import { shellQuote } from '../../model/format.js';
import type { Advice, Captures, Rule, Wording } from '../../model/rule.js';
import { CATEGORIES } from '../../model/vocabulary.js';
import { isValidCue } from '../cues.js';
import { Rulebook } from '../rulebook.js';
import { cuesOf, linearPattern } from './pattern.js';

const KEYS = [
  'id',
  'pattern',
  'cues',
  'role',
  'category',
  'summary',
  'caveat',
  'action',
  'command',
  'expect',
  'matches',
  'rejects',
] as const;
type Fields = Record<(typeof KEYS)[number], Setting>;

const PLACEHOLDER = /(?<!\$)\{(\w+)\}/g;

/** One entry of a site's `rules`, checked against its own examples. */
export function siteRule(setting: Setting, file: string): Rule {
  const fields = setting.fields(...KEYS);
  const name = fields.id.text();
  if (!/^(?:site\/)?[\w-]+$/.test(name)) fields.id.fail('must be one word of letters, digits and dashes');
  const { pattern, groups } = compile(fields.pattern);
  const texts = (list: Setting): string[] => list.list().map((item) => item.text());
  const base = {
    id: `site/${name.replace('site/', '')}`,
    pattern,
    cues: cuesFor(fields),
    summary: wording(fields.summary, groups),
    source: file,
    matches: texts(fields.matches),
    rejects: texts(fields.rejects),
  };
  const role = fields.role.isAbsent ? 'start' : fields.role.oneOf(['start', 'follow', 'noise']);
  const rule: Rule = role === 'start' ? { ...base, role, ...meaningOf(fields, groups) } : { ...base, role };
  checkExamples(rule, fields);
  return rule;
}

function compile(setting: Setting): ReturnType<typeof linearPattern> {
  const source = setting.text();
  try {
    return linearPattern(source);
  } catch (error) {
    return setting.fail(`is not an RE2 pattern (${errorMessage(error)}); RE2 has no lookaround or backreferences`);
  }
}

function cuesFor({ cues, pattern }: Fields): string[] {
  if (cues.isAbsent) {
    return (
      cuesOf(pattern.text()) ??
      pattern.fail('has no fixed words to search for; add `cues`, words of which each matching line holds one')
    );
  }
  return cues.list().map((item) => {
    const cue = item.text().toLowerCase();
    return isValidCue(cue) ? cue : item.fail('must be 3 to 64 ASCII characters, starting with a letter');
  });
}

function meaningOf(fields: Fields, groups: readonly string[]) {
  const advice: Advice = {
    kind: fields.action.isAbsent ? 'check' : 'fix',
    action: fields.action.isAbsent ? 'Read the lines around the message.' : wording(fields.action, groups),
    command: fields.command.isAbsent ? undefined : command(fields.command, groups),
    expect: fields.expect.isAbsent ? 'The message is gone from the next run.' : wording(fields.expect, groups),
  };
  const caveat = fields.caveat.optionalText() ?? "This is the site's own rule.";
  return { category: fields.category.oneOf(CATEGORIES.filter((category) => category !== 'unknown')), caveat, advice };
}

/** Text in which `{name}` stands for what the pattern's group of that name captured. */
function template(setting: Setting, groups: readonly string[]): { text: string; names: string[] } {
  const text = setting.text();
  const names = [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
  const unknown = names.find((name) => !groups.includes(name));
  if (unknown) setting.fail(`uses {${unknown}}, but the pattern has no group (?<${unknown}>…)`);
  return { text, names };
}

function wording(setting: Setting, groups: readonly string[]): Wording {
  const { text, names } = template(setting, groups);
  return names.length === 0
    ? text
    : (found) => text.replace(PLACEHOLDER, (_, name: string) => found[name] ?? `the ${name}`);
}

/** What a log said is quoted, and never allowed to pass for an option. */
function command(setting: Setting, groups: readonly string[]): (found: Captures) => string | undefined {
  const { text, names } = template(setting, groups);
  const unquoted = text.replace(/'[^']*'|"[^"]*"/g, '');
  if ([...unquoted.matchAll(PLACEHOLDER)].length < names.length)
    setting.fail('has a {group} inside quotes; leave it bare, since it is quoted for you');
  return (found) =>
    names.every((name) => /^[^-]/.test(found[name] ?? ''))
      ? text.replace(PLACEHOLDER, (_, name: string) => shellQuote(found[name] ?? ''))
      : undefined;
}

function checkExamples(rule: Rule, { matches, rejects }: Fields): void {
  const rulebook = new Rulebook([rule]);
  for (const example of matches.list()) {
    if (!rule.pattern.exec(example.text())) example.fail('does not match the pattern');
    if (!rulebook.match(example.text()))
      example.fail(`holds none of the cues (${rule.cues.join(', ')}) at the start of a word; set \`cues\``);
  }
  for (const example of rejects.list()) if (rulebook.match(example.text())) example.fail('matches the pattern');
}
