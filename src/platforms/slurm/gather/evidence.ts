import type { Context } from '../../../gather/context.js';
import { readLogs } from '../../../gather/read-logs.js';
import type { EvidenceFile } from '../../../model/evidence.js';
import type { MissingEvidence } from '../../../model/report.js';
import type { JobEvidence } from '../diagnosis/findings.js';
import { failedToLaunch, hasFailed, neverStarted } from '../diagnosis/steps.js';
import type { BatchScript, Job } from '../job.js';
import { logPatterns } from '../records/log-names.js';
import type { Cluster } from './cluster.js';
import type { ReadOptions } from './file-times.js';
import { emptyLog, JobLogReader, placeOf } from './job-logs.js';
import type { LogFinder } from './log-finder.js';

export const isLog = ({ kind }: EvidenceFile): boolean => kind === 'log' || kind === 'empty';

export type Gathered = JobEvidence & { reader?: JobLogReader; quietSeconds?: number };
/** Before anything is known around it. */
export type Unplaced = Omit<Gathered, 'around'>;

/** Where the evidence of a job, or of an array's tasks, is read from. */
export interface Sources extends ReadOptions {
  script?: BatchScript;
  /** Those of the given files that are a job's own. */
  filesOf(job: Job): EvidenceFile[];
  /** On a live cluster. */
  finder?: LogFinder;
}

/** One job's logs: those given, and those found. */
export async function readEvidence(job: Job, sources: Sources, context: Context): Promise<Unplaced> {
  const { script, filesOf, finder, brief, zoneMinutes } = sources;
  const files = filesOf(job);
  const given = await readLogs(files, context);
  const skip = files.filter(isLog);
  const reader = finder && new JobLogReader(job, finder, context, { brief, script, zoneMinutes, skip });
  const { logs = [], missing = noSavedLog(job, skip), ...found } = (await reader?.read()) ?? {};
  const empty = skip.filter(({ kind }) => kind === 'empty');
  return {
    job,
    script,
    reader,
    isSilent: empty.length > 0 && empty.length >= logPatterns(job, script).length,
    ...found,
    metrics: given.metrics,
    logs: [...given.logs, ...logs],
    missing: [...given.missing, ...missing],
  };
}

/** Saves what a replay could not see for itself: which logs were followed, and how long each job has been quiet. */
export function noteFindings(gathered: readonly Unplaced[], cluster: Cluster): void {
  const own = gathered.flatMap(({ job, followed = [] }) =>
    followed.map(({ name, isGuess }) => `${job.id}|${placeOf(name)}|${isGuess ? 'time' : 'script'}\n`),
  );
  const quiet = gathered.flatMap(({ job, quietSeconds }) =>
    quietSeconds === undefined ? [] : `${job.id}|${quietSeconds}\n`,
  );
  cluster.note(`JOB|LOG|BY\n${own.join('')}`, 'own-logs.txt');
  cluster.note(`JOB|QUIET\n${quiet.join('')}`, 'quiet.txt');
}

function noSavedLog(job: Job, files: readonly EvidenceFile[]): MissingEvidence[] {
  if (files.some(({ kind }) => kind === 'log') || !hasFailed(job) || neverStarted(job) || failedToLaunch(job))
    return [];
  const [empty] = files;
  if (!empty) return [{ what: "The job's log: give it beside the records." }];
  return empty.folder === undefined ? [] : [emptyLog(empty.name)];
}
