import { diagnose } from '../features/diagnose/diagnose.js';
import { isFailure } from '../model/vocabulary.js';
import { renderReport } from '../render/formats.js';
import type { OutputFlags, TargetFlags } from './flags.js';
import { chosenFormat, emit, runCancellable, terminalStyle } from './terminal.js';

interface Flags extends TargetFlags, OutputFlags {
  verbose?: boolean;
  exitStatus?: boolean;
  samples?: number;
}

/** What `firstfault TARGET…` does. */
export async function printDiagnosis(targets: readonly string[], flags: Flags = {}): Promise<void> {
  const format = chosenFormat(flags);
  const { verbose, samples } = flags;
  const details = verbose || format === 'markdown' || format === 'html';
  const style = terminalStyle(flags);
  const report = await runCancellable((controls) => diagnose(targets, { ...flags, ...controls, details }));
  if (samples === undefined) emit(await renderReport(report, { format, verbose, ...style }), flags);
  else emit((await import('../platforms/cromwell/sample-set.js')).renderSampleSet(report, samples), flags);
  if (flags.exitStatus && isFailure(report)) process.exitCode = 1;
}
