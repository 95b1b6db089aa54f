import type { Command } from 'commander';
import { printDiagnosis } from '../diagnosis.js';
import { addOutputFlags, addTargetFlags, positiveInteger } from '../flags.js';

export function addDiagnoseCommand(program: Command): void {
  program.argument(
    '[targets...]',
    'log files, a folder, a glob, -, a Slurm job id, a Terra link or a gs:// log (default: your latest failed Slurm job)',
  );
  addOutputFlags(program)
    .option('-v, --verbose', 'add every clue, the raw records and the last 80 lines')
    .option('--why', 'add the candidates for the first fault, and what speaks for each')
    .option('--baseline <good>', 'a run that worked: weigh its lines, and list what changed since')
    .option('--exit-status', 'exit with 1 when the job failed')
    .option('--samples <group>', "print that group's samples as a Terra set-membership TSV", positiveInteger);
  addTargetFlags(program).action(printDiagnosis);
}
