import { THRESHOLDS } from '../../engine/thresholds.js';
import { endOf } from '../../engine/work.js';
import { asBaseline } from '../../gather/baseline.js';
import type { Context } from '../../gather/context.js';
import type { LogDigest } from '../../model/event.js';
import type { Report } from '../../model/report.js';
import { CATEGORY_LABELS } from '../../model/vocabulary.js';
import { investigate } from '../diagnose/investigate.js';
import { changesBetween } from './changes.js';
import { diagnoseApart, refuseTwoPipes } from './good-run.js';
import type { Diagnosed } from './side.js';

/** A diagnosis with a good run as evidence, and with what changed since. It is not yet masked. */
export async function reportWithBaseline(
  targets: readonly string[],
  baseline: readonly string[],
  context: Context,
): Promise<{ report: Report; background: unknown }> {
  refuseTwoPipes(baseline, targets);
  const good = await diagnoseApart(baseline, context);
  const { subject, cause, details } = good.analysis.report;
  // A run that died of a message is no proof that the message is harmless.
  const hasFailed = cause !== null && (cause.confidence !== 'possible' || endsInStack(good));
  if (!hasFailed) context.baseline = await asBaseline(await logsOf(good), good.context);
  const analysis = await investigate(targets, context);
  const { changes, missing, background } = await changesBetween(good, { analysis, context });
  const label = subject.label.replace(/,$/, '');
  const value = hasFailed
    ? `${label}, which failed too (${CATEGORY_LABELS[cause.category]}), so it rules nothing out.`
    : label;
  const { report } = analysis;
  return {
    report: {
      ...report,
      changes,
      facts: [...report.facts, { label: 'Baseline', value }],
      missing: [...report.missing, ...missing],
    },
    background: [details, background],
  };
}

/** An array that succeeded has no logs of its own, so its first task's speak for it. */
async function logsOf({ analysis, context }: Diagnosed): Promise<LogDigest[]> {
  if (analysis.logs.length > 0) return analysis.logs;
  return Promise.all([...context.logSources.values()].slice(0, 2).map((source) => context.read(source)));
}

/** An exception that ends the log is a death, even if its kind is only a guess. */
function endsInStack({ analysis: { fault, logs } }: Diagnosed): boolean {
  const log = logs.find(({ file }) => file === fault?.citation.file);
  return !!log && !!fault?.frames.length && log.output - endOf(log, fault).output <= THRESHOLDS.adjacent;
}
