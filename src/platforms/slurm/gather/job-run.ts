import type { Analysis } from '../../../diagnosis/analysis.js';
import type { Context } from '../../../gather/context.js';
import type { Lead, Run } from '../../platform.js';
import { advise } from '../diagnosis/advise.js';
import type { Case, JobEvidence } from '../diagnosis/findings.js';
import { unitOf } from '../diagnosis/unit.js';
import { hasEnded, type Job } from '../job.js';
import { noSurroundings } from '../records/records.js';
import type { ReadOptions } from './file-times.js';
import { JobLogReader } from './job-logs.js';
import type { LogFinder } from './log-finder.js';
import { readScriptFile } from './script-file.js';

interface Extras {
  /** Where the job's logs lie on a machine that can be searched. */
  reader?: JobLogReader;
  baseline?: Run['baseline'];
  /** Turns the job's case into its report. */
  finish?: (found: Case) => Analysis | Promise<Analysis>;
}

/** One job as a run for the driver. */
export function jobRun(evidence: JobEvidence, { reader, baseline, finish = advise }: Extras = {}): Run {
  const { job } = evidence;
  const { unit, ruledOut } = unitOf(evidence);
  const followed = [...(evidence.followed ?? [])];
  const byTime = async (from: JobLogReader) => {
    const found = await from.readByTime();
    followed.push(...found.followed);
    return found.logs.length + found.missing.length > 0 ? found : undefined;
  };
  return {
    unit,
    baseline,
    bounds: reader && job.workDir ? { folders: [job.workDir], base: job.workDir, owner: job.uid } : undefined,
    *leads(latest): Iterable<Lead> {
      // An array's tasks share their folder and their hours.
      if (reader && hasEnded(job) && job.task === undefined && latest().report.cause?.category === 'unknown')
        yield { read: () => byTime(reader) };
    },
    advise(analysis, { upstream }) {
      analysis.report.ruledOut.push(...ruledOut);
      return finish({ ...evidence, logs: analysis.logs, followed, analysis, upstream, alike: [job] });
    },
  };
}

/** The run of one job among many, from its record and its files. It runs no command. */
export async function quietRun(
  job: Job,
  finder: LogFinder,
  context: Context,
  reading: ReadOptions,
  awaited: Job[] = [],
): Promise<Run> {
  const script = await readScriptFile(job, context, reading);
  const reader = new JobLogReader(job, finder, context, { ...reading, script });
  const { quietSeconds, ...read } = await reader.read();
  const around = { ...noSurroundings(), jobs: awaited };
  if (quietSeconds !== undefined) around.quietSeconds.set(job.id, quietSeconds);
  return jobRun({ job, script, ...read, around }, { reader });
}
