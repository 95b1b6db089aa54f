import { maxBy } from '../../../model/collections.js';
import type { Report } from '../../../model/report.js';
import { BLANK_JOB, type SweepJob } from '../../../model/sweep.js';
import type { Job } from '../../../platforms/slurm/job.js';
import { costOf, hoursOf, roundHours } from './cost.js';

/** What Slurm's record says of a job. */
export function recordRow(job: Job): SweepJob {
  const { elapsedSeconds, end } = job;
  const held = (units: number | undefined): number | null =>
    units === undefined || elapsedSeconds === undefined ? null : roundHours((units * elapsedSeconds) / 3600);
  return {
    ...BLANK_JOB,
    id: job.id,
    name: job.name ?? null,
    user: job.user ?? null,
    account: job.account ?? null,
    partition: job.partition ?? null,
    state: job.state,
    ended: end === undefined ? null : new Date(end).toISOString().slice(0, 19),
    nodes: job.nodes ?? null,
    coreHours: held(job.cpus),
    gpuHours: held(job.gpus),
  };
}

/** The tasks of an array in one evidence folder are one row, with the hours of them all. */
export function familyRow(id: string, jobs: readonly Job[]): SweepJob {
  const rows = jobs.map(recordRow);
  const lead = maxBy(rows, costOf) ?? BLANK_JOB;
  return { ...lead, ...(rows.length > 1 && hoursOf(rows)), id };
}

export function withDiagnosis(row: SweepJob, { outcome, cause, next, facts, groups }: Report): SweepJob {
  if (!cause) return { ...row, outcome };
  const { category, confidence, summary, signature, host } = cause;
  const advice = [...facts, ...(groups[0]?.facts ?? [])].find(({ label }) => label === 'Site advice');
  const { file = null, line = null, text = null } = cause.evidence[0] ?? {};
  return {
    ...row,
    outcome,
    category,
    confidence,
    summary,
    signature,
    host,
    file,
    line,
    text,
    next: [next?.action, advice?.value].filter(Boolean).join(' ') || null,
  };
}
