import { rulebookFor } from '../gather/context.js';
import type { DiagnoseOptions } from '../gather/options.js';
import { loadSite } from '../gather/site.js';
import { FirstfaultError } from '../model/errors.js';
import { describeRule, type RuleDescription } from '../rules/describe.js';

export type { RuleDescription };

type RuleOptions = Pick<DiagnoseOptions, 'config'>;

/** The built-in rules and the site's. */
export async function listRules({ config }: RuleOptions = {}): Promise<RuleDescription[]> {
  const rulebook = rulebookFor(await loadSite(config));
  return rulebook.rules.map(describeRule);
}

export async function explainRule(id: string, options: RuleOptions = {}): Promise<RuleDescription> {
  const rules = await listRules(options);
  const rule = rules.find((each) => each.id === id);
  if (rule) return rule;
  const shared = (other: string): number => id.split('/').filter((part) => part !== '' && other.includes(part)).length;
  const near = rules.map((each) => each.id).filter(shared);
  const nearest = near.sort((a, b) => shared(b) - shared(a)).slice(0, 5);
  const hint = near.length > 0 ? `try ${nearest.join(', ')}, or ` : '';
  throw new FirstfaultError('usage', `No rule has the id ${id}; ${hint}run \`firstfault rules\` for the list.`);
}
