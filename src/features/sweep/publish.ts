import type { Context } from '../../gather/context.js';
import type { Identity } from '../../model/evidence.js';
import { expandHostlist } from '../../model/hostlist.js';
import type { SweepReport } from '../../model/sweep.js';
import { sanitise } from '../diagnose/publish.js';

/** Each row was masked when it was made. Redaction waits for the whole, so that a name has one stand-in throughout. */
export async function publishSweep<Report extends Pick<SweepReport, 'jobs'>>(
  report: Report,
  identities: Identity[],
  context: Context,
): Promise<Report> {
  if (!context.options.redact) return report;
  for (const { kind, value } of identities) context.identify(kind, value);
  const distinct = (field: 'user' | 'account' | 'partition' | 'name' | 'host' | 'nodes'): string[] => [
    ...new Set(report.jobs.map((job) => job[field] ?? '')),
  ];
  for (const kind of ['user', 'account', 'partition', 'host'] as const) {
    for (const value of distinct(kind)) context.identify(kind, value);
  }
  for (const name of distinct('name')) context.identify('job', name);
  for (const node of new Set(distinct('nodes').flatMap((list) => expandHostlist(list)))) context.identify('host', node);
  return sanitise(report, context);
}
