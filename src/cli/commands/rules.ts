import type { Command } from 'commander';
import { printable } from '../../render/printable.js';
import { emit } from '../terminal.js';

export function addRulesCommand(program: Command): void {
  program
    .command('rules')
    .description('list the rules, or explain one')
    .argument('[id]', 'a rule, or a family such as nccl')
    .option('--json', 'print JSON')
    .option('--config <file>', 'a site configuration file')
    .action(run);
}

async function run(id: string | undefined, flags: { json?: boolean; config?: string }): Promise<void> {
  const { explainRule, listRules } = await import('../../features/rules.js');
  const { renderRule, renderRuleList } = await import('../../render/rules.js');
  const family = (await listRules(flags)).filter((rule) => id === undefined || rule.id.startsWith(`${id}/`));
  const found = id === undefined || family.length > 0 ? family : await explainRule(id, flags);
  if (flags.json) emit(`${JSON.stringify(found, null, 2)}\n`);
  else emit(printable(Array.isArray(found) ? renderRuleList(found) : renderRule(found)));
}
