import path from 'node:path';
import type { Analysis } from '../../diagnosis/analysis.js';
import { Context } from '../../gather/context.js';
import { withSiteAdvice } from '../../gather/site.js';
import { OwnReportError } from '../../io/files/own-reports.js';
import { checkSwept, guardForSweep } from '../../io/guarded-machine.js';
import { errorMessage, FirstfaultError } from '../../model/errors.js';
import { BLANK_JOB, type Examined, type PathTask, type SweepJob, type SweepTask } from '../../model/sweep.js';
import type { Accounting } from '../../platforms/platform.js';
import { loadAccounting } from '../../platforms/registry.js';
import { maskSecrets } from '../../privacy/secrets.js';
import { driverFor, investigate, lookInside } from '../diagnose/investigate.js';
import { familyRow, withDiagnosis } from './summary/row.js';

/** Turns tasks into rows, one at a time. It runs no command, and no job's evidence can end the sweep. */
export class Examiner {
  private recordExaminer?: ReturnType<Accounting<unknown>['examiner']>;

  constructor(private readonly base: Context) {}

  async examine(tasks: readonly SweepTask[]): Promise<Examined> {
    const examined: Examined = { jobs: [], identities: [] };
    const { signal, ssh, roots } = this.base.options;
    for (const task of tasks) {
      const context = this.base.fork({ signal, ssh, roots, offline: true });
      context.listings = this.base.listings;
      const row = maskSecrets(await this.rowFor(task, context));
      if (!row) continue;
      examined.jobs.push(row);
      if (context.identities.length === 0) continue;
      const said = Object.values(row).join('\n');
      examined.identities.push(...context.identities.filter(({ value }) => said.includes(value)));
    }
    return examined;
  }

  /** Undefined for an earlier report that lies among the jobs. */
  private async rowFor(task: SweepTask, context: Context): Promise<SweepJob | undefined> {
    if ('row' in task && task.record === undefined) return task.row;
    try {
      return await ('row' in task ? this.examineRecord(task.row, task.record, context) : examinePath(task, context));
    } catch (error) {
      context.options.signal?.throwIfAborted();
      if (error instanceof OwnReportError) return undefined;
      const missing = error instanceof FirstfaultError ? error.message : `not diagnosed: ${errorMessage(error)}`;
      if ('row' in task) return { ...task.row, missing };
      return { ...BLANK_JOB, ...task.known, id: task.id, missing: relativeTo(task, missing) };
    }
  }

  private async examineRecord(recorded: SweepJob, record: unknown, context: Context): Promise<SweepJob> {
    this.recordExaminer ??= (await loadAccounting()).examiner(this.base);
    const { analysis, unread } = await this.recordExaminer.examine(record, driverFor(context));
    const row = diagnosed(recorded, await lookInside(analysis, [], context), context);
    // A requeued job is pending, but this attempt at it is over.
    const outcome = row.outcome === 'pending' && row.category !== null && row.ended !== null ? 'failed' : row.outcome;
    return { ...row, outcome, missing: (outcome === 'succeeded' ? undefined : unread) ?? row.missing };
  }
}

async function examinePath(task: PathTask, context: Context): Promise<SweepJob> {
  await checkSwept(context.machine, task.path);
  const refusals: string[] = [];
  const machine = guardForSweep(context.machine, (why) => refusals.push(why));
  const guarded = new Context(context.options, machine, context.site, context.rulebook);
  guarded.isBrief = true;
  guarded.listings = context.listings;
  const analysis = await investigate(task.files ?? [task.path], guarded);
  context.identities.push(...guarded.identities);
  const recorded = familyRow(task.id, analysis.rows ?? []);
  const row = diagnosed(recorded.ended === null ? { ...recorded, ...task.known } : recorded, analysis, context);
  const missing = refusals[0] ?? row.missing;
  return { ...row, file: row.file && relativeTo(task, row.file), missing: missing && relativeTo(task, missing) };
}

function diagnosed(row: SweepJob, { report, logs }: Analysis, { site }: Context): SweepJob {
  const damaged = logs.find((log) => log.damage !== undefined);
  const unread = report.missing.find(({ unread }) => unread)?.what ?? null;
  const missing = damaged ? `${damaged.file} could not be read to its end: ${damaged.damage}` : unread;
  return { ...withDiagnosis(row, withSiteAdvice(report, site)), missing };
}

/** Names files from the swept folder, as citations do. */
function relativeTo(task: PathTask, text: string): string {
  if (task.files) return text.replaceAll(`${task.path}/`, '');
  return text.replaceAll(task.path, () => path.basename(task.path));
}
