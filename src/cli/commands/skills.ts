import type { Command } from 'commander';
import { FirstfaultError } from '../../model/errors.js';
import { plural } from '../../model/format.js';
import { printable } from '../../render/printable.js';
import { emit } from '../terminal.js';

export function addSkillsCommand(program: Command): void {
  program
    .command('skills')
    .description('skills that teach a coding agent to debug jobs')
    .command('install')
    .description('copy the skills into a folder that your agent reads')
    .option('--dir <folder>', 'where to put them', '.claude/skills')
    .option('--force', 'replace a skill that differs, keeping the old file as SKILL.md.bak')
    .action(install);
}

async function install({ dir, force }: { dir: string; force?: boolean }): Promise<void> {
  const { installSkills } = await import('../../features/skills.js');
  const skills = installSkills(dir, { force });
  for (const { file, result, backup } of skills) {
    emit(printable(`${result.padEnd(10)} ${file}${backup ? ` (the old one is ${backup})` : ''}\n`));
  }
  const kept = skills.filter(({ result }) => result === 'kept').length;
  if (kept > 0) {
    throw new FirstfaultError(
      'usage',
      `Kept ${plural(kept, 'skill')} that you edited or that another release installed; --force installs this release's and keeps a backup.`,
    );
  }
}
