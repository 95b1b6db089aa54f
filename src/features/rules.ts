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
  const near = rules.filter((each) => id.split('/').some((part) => part !== '' && each.id.includes(part)));
  const hint =
    near.length > 0
      ? `try ${near
          .slice(0, 5)
          .map((each) => each.id)
          .join(', ')}, or `
      : '';
  throw new FirstfaultError('usage', `No rule has the id ${id}; ${hint}run \`firstfault rules\` for the list.`);
}
