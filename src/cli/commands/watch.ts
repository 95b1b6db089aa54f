import type { Command } from 'commander';
import { reserveOutput } from '../../io/late-output.js';
import { isFailure } from '../../model/vocabulary.js';
import type { WatchStatus } from '../../model/watch-status.js';
import { renderReport } from '../../render/formats.js';
import { printableLine } from '../../render/printable.js';
import { addOutputFlags, addTargetFlags, type OutputFlags, positiveInteger, type TargetFlags } from '../flags.js';
import { chosenFormat, emit, runCancellable, terminalStyle } from '../terminal.js';

interface Flags extends Omit<TargetFlags, 'pid' | 'baseline'>, OutputFlags {
  verbose?: boolean;
  exitStatus?: boolean;
  silence?: number;
}

export function addWatchCommand(program: Command): void {
  const command = program
    .command('watch')
    .description('follow a running job, and report when it ends, breaks or hangs')
    .argument('<targets...>', 'a job id, logs, a folder, a workflow or a Terra link');
  addOutputFlags(command)
    .option('-v, --verbose', 'add every clue, the raw records and the last 80 lines')
    .option('--exit-status', 'exit with 1 when the report names a fault')
    .option('--silence <seconds>', 'the shortest silence that may be taken for a hang (default: 600)', positiveInteger);
  addTargetFlags(command, { pid: false }).action(run);
}

async function run(targets: string[], flags: Flags): Promise<void> {
  const { watch } = await import('../../features/watch/watch.js');
  const { renderStatus } = await import('../../render/watch-status.js');
  const format = chosenFormat(flags);
  const { verbose, output } = flags;
  const checkOutput = output === undefined ? undefined : reserveOutput(output, targets);
  const details = verbose || format === 'markdown' || format === 'html';
  const report = await runCancellable(({ signal, onProgress }, keepLine) => {
    let last: WatchStatus | undefined;
    const onStatus = (status: WatchStatus): void => {
      // With no line to keep, a wait for a misspelt name would have no sign at all.
      const isShown = keepLine((width) => renderStatus(status, width));
      if (!isShown && status.state === 'waiting' && !last)
        process.stderr.write(`firstfault: waiting: ${printableLine(status.problem ?? '')}\n`);
      last = status;
    };
    return watch(targets, { ...flags, signal, details, onStatus, onProgress: (each) => last ?? onProgress?.(each) });
  });
  const text = await renderReport(report, { format, verbose, ...terminalStyle(flags) });
  try {
    checkOutput?.();
    emit(text, flags);
  } catch (error) {
    // It may have taken days, and cannot be had again.
    if (output !== undefined) emit(text);
    throw error;
  }
  if (flags.exitStatus && (report.cause || isFailure(report))) process.exitCode = 1;
}
