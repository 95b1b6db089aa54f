import type { Analysis } from '../../../diagnosis/analysis.js';
import type { LogDigest } from '../../../model/event.js';
import type { Cause, Fact, Hypothesis, MissingEvidence, NextStep } from '../../../model/report.js';
import type { BatchScript, Job, Surroundings } from '../job.js';

/** All that was gathered about one job. */
export interface JobEvidence {
  job: Job;
  logs: LogDigest[];
  missing?: MissingEvidence[];
  script?: BatchScript;
  /** How long a running job's logs had gone unwritten. */
  quietSeconds?: number;
}

/** A job, what the engine made of it, and what is known around it. */
export interface Case extends JobEvidence {
  analysis: Analysis;
  around: Surroundings;
  /** The array tasks that ended as this one did, itself included; else the job alone. */
  alike: readonly Job[];
}

/** What one look at a case adds to its report. */
export interface Findings {
  cause?: Partial<Cause>;
  facts?: (Fact | undefined)[];
  hypotheses?: (Hypothesis | undefined)[];
  next?: NextStep;
}

/** A fact made of the sentences that could be told, or none. */
export function fact(label: string, ...sentences: (string | false | undefined)[]): Fact | undefined {
  const value = told(...sentences).join(' ');
  return value ? { label, value } : undefined;
}

export function told(...sentences: (string | false | undefined)[]): string[] {
  return sentences.filter((sentence): sentence is string => Boolean(sentence));
}

/** A time as Slurm prints and takes it. */
export function formatTime(time: number): string {
  return new Date(time).toISOString().slice(0, 19);
}
