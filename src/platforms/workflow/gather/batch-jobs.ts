import type { Analysis } from '../../../diagnosis/analysis.js';
import { readText } from '../../../io/text.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import { DAY } from '../../../model/time.js';
import type { Submission } from '../../../model/unit.js';
import type { Driver } from '../../platform.js';
import type { Manager } from '../manager.js';
import type { TaskFailure } from '../run.js';

/** Each costs the controller a few queries. */
const MOST_ASKED = 32;

/** The scheduler's view of the jobs that a run's tasks ran as: from saved records, or else from the cluster. */
export class BatchJobs {
  private asksLeft: number;
  private saved?: Promise<{ file: EvidenceFile; text: string }[]>;

  constructor(
    private readonly given: readonly EvidenceFile[],
    private readonly taskOf: Manager['taskOf'],
    private readonly driver: Driver,
  ) {
    const { options, walls } = driver.context;
    this.asksLeft = options.offline || walls ? 0 : MOST_ASKED;
  }

  async diagnose(failure: Pick<TaskFailure, 'task' | 'jobId' | 'time'>): Promise<Analysis | undefined> {
    const { jobId: id } = failure;
    if (!id || !/^\d+(?:_\d+)?$/.test(id)) return undefined;
    const files = await this.recordsOf(id);
    if (files.length === 0 && this.asksLeft-- <= 0) return undefined;
    const own = this.driver.fork();
    const run = await own.openJob({ id, files });
    const analysis = run && (await own.diagnose(run));
    const { context } = this.driver;
    context.commands.push(...own.context.commands);
    if (!analysis?.submission || !this.isTheTask(analysis.submission, failure)) {
      // The run's other jobs are as old, or as foreign.
      if (files.length === 0) this.asksLeft = 0;
      return undefined;
    }
    context.identities.push(...own.context.identities);
    for (const [name, source] of own.context.logSources) context.logSources.set(name, source);
    for (const artifact of own.context.artifacts) context.keep({ ...artifact, path: `task-${id}/${artifact.path}` });
    return analysis;
  }

  private async recordsOf(id: string): Promise<EvidenceFile[]> {
    const records = this.given.filter(({ kind }) => kind === 'job-record');
    this.saved ??= Promise.all(records.map(async (file) => ({ file, text: await readText(file) })));
    const hasId = new RegExp(`(?<!\\d)${id}(?!\\d)`);
    return (await this.saved).filter(({ text }) => hasId.test(text)).map(({ file }) => file);
  }

  /** A log from another cluster, or from before the ids wrapped round, names somebody else's job. */
  private isTheTask(job: Submission, { task, time }: Pick<TaskFailure, 'task' | 'time'>): boolean {
    const named = this.taskOf(job)?.task;
    const end = job.verdict?.endTime;
    // A manager may notice late that a job has ended, and its clock may be in another zone.
    const isThen = time !== undefined && end !== undefined ? Math.abs(end - time) < DAY : undefined;
    // A job's name is cut short, and has lost its colons.
    return named === undefined ? isThen === true : isThen !== false && lettersOf(task).startsWith(lettersOf(named));
  }
}

function lettersOf(name: string): string {
  return name.replace(/[^a-z\d]/gi, '');
}
