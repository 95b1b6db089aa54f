import { type Context, withContext } from '../../gather/context.js';
import type { DiagnoseOptions } from '../../gather/options.js';
import type { ComparedRun, Comparison } from '../../model/comparison.js';
import { FirstfaultError } from '../../model/errors.js';
import { investigate } from '../diagnose/investigate.js';
import { sanitise } from '../diagnose/publish.js';

export type { ComparedRun, Comparison } from '../../model/comparison.js';

export type DiffOptions = Omit<DiagnoseOptions, 'details' | 'pid' | 'why' | 'baseline'>;

type Targets = string | readonly string[];

/**
 * Lists what changed from a good run to a bad one, the most telling first. Each takes the targets that `diagnose`
 * does. With `good` undefined, it is the last good run of the same name. Rejects with a `FirstfaultError` when a run
 * cannot be read, or no good one is found.
 */
export function diff(good: Targets | undefined, bad: Targets, options: DiffOptions = {}): Promise<Comparison> {
  return withContext(options, (context) => diffIn(context, good, bad));
}

/** For a caller that keeps the record of what was read. */
export async function diffIn(context: Context, good: Targets | undefined, bad: Targets): Promise<Comparison> {
  const [earlier, later] = [[good ?? []].flat(), [bad].flat()];
  if (later.length === 0)
    throw new FirstfaultError('usage', 'Give the run that failed, and before it one that worked.');
  const { changesBetween } = await import('./changes.js');
  const { diagnoseApart, findGoodRun, refuseTwoPipes } = await import('./good-run.js');
  refuseTwoPipes(earlier, later);
  const given = earlier.length > 0 ? await diagnoseApart(earlier, context) : undefined;
  const badRun = { analysis: await investigate(later, context), context };
  const { chosen, ...goodRun } = given ? { ...given, chosen: undefined } : await findGoodRun(later, badRun);
  const { changes, missing, background } = await changesBetween(goodRun, badRun);
  const [before, after] = [goodRun.analysis.report, badRun.analysis.report];
  const describe = ({ subject, outcome, cause }: ComparedRun): ComparedRun => ({ subject, outcome, cause });
  const comparison: Comparison = {
    schemaVersion: 1,
    good: describe(before),
    bad: describe(after),
    chosen,
    changes,
    missing,
  };
  return sanitise(comparison, context, [before.details, after.details, background]);
}
