import type { Analysis } from '../../diagnosis/analysis.js';
import { capturesOf } from '../../diagnosis/message.js';
import type { LogDigest, Observation } from '../../model/event.js';
import type { Citation } from '../../model/report.js';
import { FACT } from '../../model/vocabulary.js';

/** A job's facts that are about its work, rather than about how to submit it again. */
const JOB_FACTS: readonly string[] = [FACT.memory, FACT.time, FACT.node];

export const LONGEST_QUOTE = 1000;

/** A command's exit status, and where it is recorded. */
export interface Exit {
  code: number;
  citation: Citation;
}

/** What has been read of one attempt at a task, under any workflow manager. */
export interface Attempt {
  /** Absent until the first is looked for. */
  logs?: LogDigest[];
  /** The diagnosis of the batch job that it ran as. */
  job?: Analysis;
}

/** Its job's logs are often the attempt's own, by other names. These are the rest. */
export function jobsOwnLogs({ logs = [], job }: Attempt): LogDigest[] {
  return job?.logs.filter(({ bytes }) => !logs.some((log) => log.bytes === bytes)) ?? [];
}

/** The scheduler's ruling on its job. */
export function rulingsOn({ job }: Attempt): Observation[] {
  return job?.fault?.force === 'verdict' && job.fault.witness === 'scheduler' ? [job.fault] : [];
}

/** The relative path of a missing file. Where each task runs in a folder of its own, it may be an input that was not staged. */
export function unstagedPath(fault: Observation): string | undefined {
  const { category, witness } = fault;
  const { path = '' } = capturesOf(fault);
  return category === 'missing-file' && witness === 'application' && /^[^-/$~]/.test(path) && !path.includes('://')
    ? path
    : undefined;
}

/** Adds to its report what its job was given, and used. */
export function tellOfJob({ job }: Attempt, report: Analysis['report']): void {
  if (!job) return;
  report.facts.push(...job.report.facts.filter(({ label }) => JOB_FACTS.includes(label)));
  report.details.memory = job.report.details.memory;
}
