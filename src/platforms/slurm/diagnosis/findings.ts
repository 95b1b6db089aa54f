import type { Analysis } from '../../../diagnosis/analysis.js';
import type { MetricsFile } from '../../../model/curve.js';
import type { LogDigest } from '../../../model/event.js';
import { told } from '../../../model/format.js';
import type { Citation, Fact, Hypothesis, MissingEvidence, NextStep } from '../../../model/report.js';
import type { BatchScript, Job, OwnLog, Surroundings } from '../job.js';

/** All that was gathered about one job, and what is known around it. */
export interface JobEvidence {
  job: Job;
  logs: LogDigest[];
  metrics?: MetricsFile[];
  around: Surroundings;
  missing?: MissingEvidence[];
  script?: BatchScript;
  followed?: OwnLog[];
  /** Slurm's logs are there, and empty. */
  isSilent?: boolean;
}

/** A job, and what the engine made of it. */
export interface Case extends JobEvidence {
  analysis: Analysis;
  /** The diagnosis of the job that keeps it from starting. */
  upstream?: Analysis;
  /** The array tasks that ended as this one did, itself included; else the job alone. */
  alike: readonly Job[];
}

/** What one look at a case adds to its report. */
export interface Findings {
  facts?: (Fact | undefined)[];
  hypotheses?: (Hypothesis | undefined)[];
  next?: NextStep;
  /** A line that bears on the fault after all, and so is not ruled out. */
  revives?: Citation;
}

/** A fact made of the sentences that could be told, or none. */
export function fact(label: string, ...sentences: (string | false | undefined)[]): Fact | undefined {
  const value = told(...sentences).join(' ');
  return value ? { label, value } : undefined;
}

/** The tasks of the same array that completed. */
export function completedSiblings({ job, around }: JobEvidence): Job[] {
  return job.task === undefined
    ? []
    : around.jobs.filter(({ family, state }) => family === job.family && state === 'COMPLETED');
}
