import path from 'node:path';
import type { Analysis } from '../../diagnosis/analysis.js';
import { Context } from '../../gather/context.js';
import { withSiteAdvice } from '../../gather/site.js';
import { errorMessage, FirstfaultError } from '../../model/errors.js';
import { BLANK_JOB, type Findings, type JobTask, type SweepJob, type SweepTask } from '../../model/sweep.js';
import { analyseJob } from '../../platforms/slurm/diagnosis/analyse-job.js';
import { readJobLogs } from '../../platforms/slurm/gather/job-logs.js';
import { LogFinder } from '../../platforms/slurm/gather/log-finder.js';
import { maskSecrets } from '../../privacy/secrets.js';
import { investigate } from '../diagnose/investigate.js';
import { GuardedMachine } from './guarded-machine.js';
import { familyRow, recordRow, withDiagnosis } from './summary/row.js';

/** Turns tasks into rows, one at a time. It runs no command, and no job's evidence can end the sweep. */
export class Examiner {
  private readonly finder: LogFinder;

  constructor(private readonly base: Context) {
    this.finder = new LogFinder(base.machine, base.site.logs);
  }

  async examine(tasks: readonly SweepTask[]): Promise<Findings> {
    const findings: Findings = { jobs: [], identities: [] };
    const { signal, ssh } = this.base.options;
    for (const task of tasks) {
      const context = this.base.fork({ signal, ssh, offline: true });
      const row = maskSecrets(await this.rowFor(task, context));
      findings.jobs.push(row);
      if (context.identities.length === 0) continue;
      const said = Object.values(row).join('\n');
      findings.identities.push(...context.identities.filter(({ value }) => said.includes(value)));
    }
    return findings;
  }

  private async rowFor(task: SweepTask, context: Context): Promise<SweepJob> {
    if ('row' in task) return task.row;
    try {
      return await ('job' in task ? this.examineJob(task, context) : examinePath(task, context));
    } catch (error) {
      context.options.signal?.throwIfAborted();
      const missing = error instanceof FirstfaultError ? error.message : `not diagnosed: ${errorMessage(error)}`;
      if ('job' in task) return { ...recordRow(task.job), missing };
      return { ...BLANK_JOB, id: task.id, missing: relativeTo(task, missing) };
    }
  }

  private async examineJob({ job, wasRerun, zoneMinutes }: JobTask, context: Context): Promise<SweepJob> {
    context.identify('path', job.workDir);
    const options = { brief: true, ownersOnly: true, zoneMinutes };
    const read = wasRerun ? { logs: [], missing: [] } : await readJobLogs(job, this.finder, context, options);
    const row = diagnosed(recordRow(job), analyseJob({ job, ...read }, context.rulebook), context);
    // A requeued job is pending, but this attempt at it is over.
    const outcome = row.outcome === 'pending' && row.category !== null ? 'failed' : row.outcome;
    return { ...row, outcome, missing: read.missing[0]?.what ?? row.missing };
  }
}

async function examinePath(task: { id: string; path: string }, context: Context): Promise<SweepJob> {
  const machine = new GuardedMachine(context.machine);
  await machine.checkChild(task.path);
  const guarded = new Context(context.options, machine, context.site, context.rulebook);
  guarded.isBrief = true;
  const analysis = await investigate([task.path], guarded);
  context.identities.push(...guarded.identities);
  const row = diagnosed(familyRow(task.id, analysis.jobs ?? []), analysis, context);
  const missing = machine.refusal ?? row.missing;
  return { ...row, file: row.file && relativeTo(task, row.file), missing: missing && relativeTo(task, missing) };
}

function diagnosed(row: SweepJob, { report, logs }: Analysis, { site }: Context): SweepJob {
  const damaged = logs.find((log) => log.damage !== undefined);
  const missing = damaged ? `${damaged.file} could not be read to its end: ${damaged.damage}` : null;
  return { ...withDiagnosis(row, withSiteAdvice(report, site)), missing };
}

/** Names files from the swept folder, as citations do. */
function relativeTo(task: { path: string }, text: string): string {
  return text.replaceAll(task.path, () => path.basename(task.path));
}
