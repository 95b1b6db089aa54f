import type { Command } from 'commander';
import { addOutputFlags, addTargetFlags, type OutputFlags, type TargetFlags } from '../flags.js';
import { chosenFormat, emit, runCancellable, terminalStyle } from '../terminal.js';

interface Flags extends Omit<TargetFlags, 'pid'>, OutputFlags {
  verbose?: boolean;
}

export function addDiffCommand(program: Command): void {
  const command = program
    .command('diff')
    .description('list what changed between a run that worked and one that failed')
    .usage('[options] [good] <bad>')
    .argument('<good>', 'the run that worked; leave it out for the last good run of the same name')
    .argument('[bad]', 'the run that failed: a log, a folder, a job id or any other target');
  addOutputFlags(command, ['text', 'json']).option('-v, --verbose', 'list every change, uncut');
  addTargetFlags(command, { pid: false }).action(run);
}

async function run(first: string, second: string | undefined, flags: Flags): Promise<void> {
  const { diff } = await import('../../features/diff/diff.js');
  const { renderComparison } = await import('../../render/diff.js');
  const [good, bad] = second === undefined ? [undefined, first] : [first, second];
  const comparison = await runCancellable((controls) => diff(good, bad, { ...flags, ...controls }));
  const format = chosenFormat<'text' | 'json'>(flags);
  emit(renderComparison(comparison, { format, verbose: flags.verbose, ...terminalStyle(flags) }), flags);
}
