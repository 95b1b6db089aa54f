import { memorySource } from '../../io/bytes.js';
import type { ConfigFile } from '../../io/site/files.js';
import { Setting } from '../../io/site/setting.js';
import { readText } from '../../io/text.js';
import { kindOfRuling, type Rule } from '../../model/rule.js';
import type { SiteConfig } from '../../model/site.js';
import { CATEGORIES } from '../../model/vocabulary.js';
import { BUILT_IN_RULES } from '../index.js';

/** Adds a file to what the files before it set. Lists grow; a contact, an advice or a rule of the same name is replaced. */
export async function withConfigFile(site: SiteConfig, { name, bytes }: ConfigFile): Promise<SiteConfig> {
  const text = await readText(memorySource(name, bytes));
  const fields = Setting.parse(text.replaceAll('\r', '\n'), name).fields(
    'logs',
    'support',
    'advice',
    'rules',
    'redact',
  );
  const own = await rulesIn(fields.rules, name);
  const rules = [...own, ...site.rules.filter(({ id }) => !own.some((rule) => rule.id === id))];
  return {
    logs: [...site.logs, ...fields.logs.list().map(logPattern)],
    support: fields.support.optionalText() ?? site.support,
    advice: { ...site.advice, ...adviceIn(fields.advice, rules) },
    rules,
    redact: [...site.redact, ...fields.redact.list().map((item) => item.text())],
  };
}

async function rulesIn(setting: Setting, file: string): Promise<Rule[]> {
  if (setting.isAbsent) return [];
  const { siteRule } = await import('./site-rule.js');
  const rules: Rule[] = [];
  for (const item of setting.list()) {
    const rule = siteRule(item, file);
    if (rules.some(({ id }) => id === rule.id)) item.fail(`repeats the id ${rule.id}`);
    rules.push(rule);
  }
  return rules;
}

function logPattern(setting: Setting): string {
  const pattern = setting.text();
  if (!/%\d*[jJA]/.test(pattern)) setting.fail("must hold the job's id, as %j or %A, or it would fit other jobs' logs");
  if (/^~|\$/.test(pattern)) setting.fail("is not expanded by a shell; write the user's name as %u");
  // The finder lets %N, the node's name, stand for anything.
  return pattern.replaceAll('*', '%N');
}

function adviceIn(setting: Setting, siteRules: readonly Rule[]): Record<string, string> {
  const known = new Set<string>([
    ...CATEGORIES,
    ...[...BUILT_IN_RULES, ...siteRules].flatMap(({ id }) => [id, kindOfRuling(id)]),
  ]);
  const entries = [...setting.entries()].map(([key, advice]) => {
    if (!known.has(key))
      advice.fail(`is neither a rule's id (see \`firstfault rules\`) nor a category: ${CATEGORIES.join(', ')}`);
    return [key, advice.text()];
  });
  return Object.fromEntries(entries);
}
