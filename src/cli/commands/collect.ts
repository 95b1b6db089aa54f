import type { Command } from 'commander';
import { renderJson } from '../../render/printable.js';
import { addTargetFlags, type TargetFlags } from '../flags.js';
import { emit, runCancellable, terminalStyle } from '../terminal.js';

interface Flags extends TargetFlags {
  output: string;
  json?: boolean;
}

export function addCollectCommand(program: Command): void {
  const command = program
    .command('collect')
    .description('save the evidence that a diagnosis reads, to replay or share it')
    .argument('[targets...]', 'anything that firstfault diagnoses (default: your latest failed Slurm job)')
    .requiredOption('-o, --output <folder>', 'the folder to make, or NAME.tar.gz for one file; it must not exist')
    .option('--json', 'print the manifest instead of a summary');
  addTargetFlags(command).action(run);
}

async function run(targets: string[], flags: Flags): Promise<void> {
  const { collect } = await import('../../features/collect/collect.js');
  const { renderCollection } = await import('../../render/text/collection.js');
  const { manifest, report } = await runCancellable((controls) => collect(targets, { ...flags, ...controls }));
  emit(flags.json ? renderJson(manifest) : renderCollection(flags.output, manifest, report, terminalStyle({})));
}
