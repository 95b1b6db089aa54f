import { Command, CommanderError } from 'commander';
import { protectEvidence } from '../io/protect-evidence.js';
import { VERSION } from '../model/version.js';
import { addCollectCommand } from './commands/collect.js';
import { addDiagnoseCommand } from './commands/diagnose.js';
import { addDiffCommand } from './commands/diff.js';
import { addListCommand } from './commands/list.js';
import { addMcpCommand } from './commands/mcp.js';
import { addRulesCommand } from './commands/rules.js';
import { addSkillsCommand } from './commands/skills.js';
import { addSweepCommand } from './commands/sweep.js';
import { addVerifyCommand } from './commands/verify.js';
import { addWatchCommand } from './commands/watch.js';

/** False if the arguments are wrong, which it has then said. */
export async function runProgram(args: readonly string[]): Promise<boolean> {
  try {
    await createProgram().parseAsync(args, { from: 'user' });
    return true;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0;
    throw error;
  }
}

export function createProgram(): Command {
  const program = new Command('firstfault')
    .description('Why did my compute job fail? Names the first fault, its evidence and one next step.')
    .version(VERSION)
    .enablePositionalOptions()
    .showHelpAfterError('Run `firstfault --help` for the usage.')
    .helpCommand(true)
    .hook('preAction', (_, command) => protectInputs(command))
    .exitOverride();
  addDiagnoseCommand(program);
  addListCommand(program);
  addWatchCommand(program);
  addDiffCommand(program);
  addVerifyCommand(program);
  addCollectCommand(program);
  addSweepCommand(program);
  addRulesCommand(program);
  addMcpCommand(program);
  addSkillsCommand(program);
  return program;
}

/** Whatever a command is given, in an argument or a flag, may be a file that it reads. */
async function protectInputs(command: Command): Promise<void> {
  const { output, savePlan, format: _, ...flags } = command.opts();
  const given = [...command.args, ...Object.values(flags)].flat().filter((value) => typeof value === 'string');
  if ((output ?? savePlan) !== undefined) await protectEvidence(output ?? savePlan, given);
}
