import type { Command } from 'commander';
import { addOutputFlags, addTargetFlags, type OutputFlags, type TargetFlags } from '../flags.js';
import { chosenFormat, emit, runCancellable, terminalStyle } from '../terminal.js';

interface Flags extends Omit<TargetFlags, 'pid'>, OutputFlags {
  exitStatus?: boolean;
}

export function addVerifyCommand(program: Command): void {
  const command = program
    .command('verify')
    .description('say whether a later run fixed the fault of an earlier one')
    .argument('<before>', 'the run that failed: a log, a folder, a job id or any other target')
    .argument('<after>', 'the later run');
  addOutputFlags(command, ['text', 'json']).option('--exit-status', 'exit with 1 unless the fault is fixed');
  addTargetFlags(command, { pid: false }).action(run);
}

async function run(before: string, after: string, flags: Flags): Promise<void> {
  const { verify } = await import('../../features/verify/verify.js');
  const { renderVerification } = await import('../../render/verify.js');
  const verification = await runCancellable((controls) => verify(before, after, { ...flags, ...controls }));
  const format = chosenFormat<'text' | 'json'>(flags);
  emit(renderVerification(verification, { format, ...terminalStyle(flags) }), flags);
  if (flags.exitStatus && verification.result !== 'fixed') process.exitCode = 1;
}
