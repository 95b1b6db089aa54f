import type { RuleDescription } from '../rules/describe.js';

const ROLE_MEANING = {
  start: 'may start a failure',
  follow: 'only follows a failure',
  noise: 'harmless',
  landmark: 'shows where a run begins or ends',
};

export function renderRuleList(rules: readonly RuleDescription[]): string {
  const idWidth = Math.max(...rules.map((rule) => rule.id.length));
  const row = ({ id, category, role, summary }: RuleDescription): string =>
    `${id.padEnd(idWidth)}  ${(category ?? role).padEnd(17)}  ${summary}\n`;
  return rules.map(row).join('');
}

export function renderRule(rule: RuleDescription): string {
  const rows: [string, (string | null)[]][] = [
    [
      'Role',
      [rule.category ? `${ROLE_MEANING[rule.role]}: ${rule.category} (${rule.force})` : ROLE_MEANING[rule.role]],
    ],
    ['Printed by', [rule.source]],
    ['Caveat', [rule.caveat]],
    [rule.role === 'follow' ? 'Fetch' : 'Advice', [rule.advice]],
    ['Matches', rule.matches],
    ['Not', rule.rejects],
  ];
  const lines = rows.flatMap(([label, values]) =>
    values.filter(Boolean).map((value, index) => `${(index === 0 ? label : '').padEnd(12)}${value}`),
  );
  return `${rule.id}: ${rule.summary}\n\n${lines.join('\n')}\n`;
}
