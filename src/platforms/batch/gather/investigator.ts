import path from 'node:path';
import type { Analysis } from '../../../diagnosis/analysis.js';
import { combineParts, groupParts } from '../../../diagnosis/groups.js';
import { isFault } from '../../../engine/sighting.js';
import { stepsIn } from '../../../engine/work.js';
import type { Context } from '../../../gather/context.js';
import { placeInFolder, readLogs } from '../../../gather/read-logs.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { plural } from '../../../model/format.js';
import type { OtherRun, Subject } from '../../../model/report.js';
import type { Driver, Investigator, Lead } from '../../platform.js';
import { outcomeOfAll } from '../array.js';
import { advise } from '../saved/advice.js';
import type { SavedJob, Scheduler } from '../saved/scheduler.js';
import { setupOf } from '../saved/setup.js';
import { verdictOf } from '../saved/verdict.js';
import { type FoundJob, type FoundJobs, findJobs } from './jobs.js';

/** Each earlier job's output costs another reading of its file. */
const OTHER_RUNS = { most: 20, largestFile: 4 << 20 };

export function investigatorFor(scheduler: Scheduler): Investigator {
  return {
    investigate: ({ logs, files }, driver) => new SavedJobs(scheduler, driver).report(logs, files),
    reconsider: (_, files, driver) =>
      new SavedJobs(scheduler, driver).report(
        files.filter(({ kind }) => kind === 'log'),
        files,
      ),
  };
}

class SavedJobs {
  private readonly context: Context;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly driver: Driver,
  ) {
    this.context = driver.context;
  }

  async report(claimed: readonly EvidenceFile[], files: readonly EvidenceFile[]): Promise<Analysis | undefined> {
    const { context } = this;
    const { current, earlier, reports } = await this.withoutFooter(
      await findJobs(claimed, files, this.scheduler, context),
    );
    const [first] = current;
    if (!first) return undefined;
    for (const { job } of [...current, ...earlier]) identify(job, context);
    const analysis = current.length === 1 ? await this.diagnose(first, this.driver) : await this.combine(current);
    for (const source of reports.filter(({ name }) => !context.logSources.has(name)))
      context.keepLog(source, placeInFolder(source));
    const others: OtherRun[] = [];
    for (const each of earlier.slice(0, OTHER_RUNS.most)) others.push(await this.glance(each));
    if (others.length > 0) analysis.report.otherRuns = [...(analysis.report.otherRuns ?? []), ...others];
    return analysis;
  }

  /** Text below the last report is another job's only if it shows work or a fault. Otherwise it is a site's footer. */
  private async withoutFooter(found: FoundJobs): Promise<FoundJobs> {
    const {
      current: [last, ...more],
      earlier: [previous, ...earlier],
    } = found;
    if (!last || !previous || more.length > 0 || (last.job.id ?? last.job.ending) !== undefined) return found;
    const { logs } = await readLogs(last.files.slice(0, 1), this.context.fork());
    const isJob = logs.some(({ events, progress }) => stepsIn(progress) >= 2 || events.some(isFault));
    return isJob ? found : { ...found, current: [previous], earlier };
  }

  private async diagnose({ job, files }: FoundJob, driver: Driver): Promise<Analysis> {
    const { logs, metrics, missing } = await readLogs(files, driver.context);
    const verdict = verdictOf(job, this.context.rulebook);
    const [report] = files;
    // The job may have been moved since, so its errors are sought beside its report.
    const name = job.stderr && path.basename(job.stderr);
    const isGiven = files.some((file) => path.basename(file.name) === name);
    const leads: Lead[] = name && report && !isGiven ? [{ log: name, isGuess: true, always: true }] : [];
    return driver.diagnose({
      unit: { subject: this.subjectOf(job), logs, metrics, missing, verdict },
      bounds: report && { folders: [path.dirname(report.path)], owner: report.owner },
      leads,
      setup: () => setupOf(job),
      advise: (analysis) => advise(analysis, job, this.scheduler),
    });
  }

  private async combine(jobs: readonly FoundJob[]): Promise<Analysis> {
    const parts = [];
    for (const found of jobs) {
      const analysis = await this.diagnose(found, this.driver);
      const { outcome } = analysis.report;
      parts.push({ id: found.job.id ?? found.files[0]?.name ?? '', status: outcome, outcome, analysis });
    }
    const subject: Subject = { kind: 'batch-job', label: plural(jobs.length, `${this.scheduler.terms.source} job`) };
    return combineParts(subject, outcomeOfAll(parts), { noun: 'job', parts, grouped: groupParts(parts) });
  }

  private async glance({ job, files }: FoundJob): Promise<OtherRun> {
    const small = files.filter(({ size = 0 }) => size <= OTHER_RUNS.largestFile);
    const { report } = await this.diagnose({ job: { ...job, stderr: undefined }, files: small }, this.driver.fork());
    return { label: report.subject.label, outcome: report.outcome, category: report.cause?.category ?? null };
  }

  private subjectOf({ id, name, elapsedSeconds, limits }: SavedJob): Subject {
    const label = `${this.scheduler.terms.source} job${id === undefined ? '' : ` ${id}`}${name ? ` (${name})` : ''}`;
    return { kind: 'batch-job', label, elapsedSeconds: limits?.time === 'cput' ? undefined : elapsedSeconds };
  }
}

function identify({ name, user, account, queue, host }: SavedJob, context: Context): void {
  context.identify('job', name);
  context.identify('user', user);
  context.identify('account', account);
  context.identify('partition', queue);
  context.identify('host', host);
}
