import { type Context, withContext } from '../../gather/context.js';
import type { DiagnoseOptions } from '../../gather/options.js';
import { FirstfaultError } from '../../model/errors.js';
import type { Verification } from '../../model/verification.js';
import { investigate } from '../diagnose/investigate.js';
import { sanitise } from '../diagnose/publish.js';
import { refuseTwoPipes } from '../diff/good-run.js';
import { diffCommand } from '../diff/mention.js';

export type { UntestedGroup, Verification, VerificationWarning, VerifiedRun } from '../../model/verification.js';

export type VerifyOptions = Omit<DiagnoseOptions, 'details' | 'pid' | 'baseline'>;

type Targets = string | readonly string[];

/**
 * Says what became of one run's fault in a later run. Each takes the targets that `diagnose` does. Rejects with a
 * `FirstfaultError` when the earlier run shows no fault, or when either cannot be read.
 */
export function verify(before: Targets, after: Targets, options: VerifyOptions = {}): Promise<Verification> {
  return withContext(options, (context) => verifyIn(context, before, after));
}

/** For a caller that keeps the record of what was read. */
export async function verifyIn(context: Context, before: Targets, after: Targets): Promise<Verification> {
  const [earlier, later] = [[before].flat(), [after].flat()];
  if (earlier.length === 0 || later.length === 0) {
    throw new FirstfaultError('usage', 'Give two runs to compare: the one that failed, then the later one.');
  }
  refuseTwoPipes(earlier, later);
  const { compareRuns } = await import('./compare.js');
  const { findHiddenFault } = await import('./hidden-fault.js');
  const { orderOf } = await import('./order.js');
  const read = async (targets: string[]) => {
    const analysis = await investigate(targets, context);
    return { analysis, logs: analysis.logs.flatMap(({ file }) => context.logSources.get(file) ?? []) };
  };
  const [old, now] = [await read(earlier), await read(later)];
  const hidden = await findHiddenFault(old.analysis, now.analysis, context);
  const [good, bad] = old.analysis.report.cause ? [later, earlier] : [earlier, later];
  const diff = diffCommand(good.length + bad.length === 2 ? [...good, ...bad] : ['GOOD', 'BAD'], context.options);
  return sanitise(compareRuns(old.analysis, now.analysis, { hidden, order: orderOf(old, now), diff }), context);
}
