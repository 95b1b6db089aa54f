import type { LogDigest, Observation } from '../../../model/event.js';
import type { Clue, Subject } from '../../../model/report.js';
import type { Unit } from '../../../model/unit.js';
import { isActive, isWaiting, type Job } from '../job.js';
import type { JobEvidence } from './findings.js';
import { describeCancellation } from './interruptions.js';
import { setAside } from './settled.js';
import { stallEvent } from './silence.js';
import { neverStarted } from './steps.js';
import { verdictOf } from './verdict.js';
import { obstacleEvent } from './waiting.js';

export function subjectOf(
  { id, name, elapsedSeconds }: Pick<Job, 'id' | 'name' | 'elapsedSeconds'>,
  noun = 'Job',
): Subject {
  return { kind: 'slurm-job', label: `${noun} ${id}${name ? ` (${name})` : ''}`, elapsedSeconds };
}

/** What the engine decides on. A requeued job that only waits its turn is explained by the attempt that was stopped. */
export function unitOf(evidence: JobEvidence): { unit: Unit; ruledOut: Clue[] } {
  const { job, metrics, missing } = evidence;
  const subject = subjectOf(isWaiting(job) || neverStarted(job) ? { ...job, elapsedSeconds: undefined } : job);
  const attempt = isWaiting(job) && !obstacleEvent(evidence) ? stoppedAttempt(job) : undefined;
  const judged = { ...evidence, job: attempt ?? job };
  const { logs, ruledOut } = setAside(isWaiting(job) && !attempt ? { ...judged, logs: [] } : judged);
  const verdict = verdictOf({ ...judged, logs });
  if (attempt) verdict.outcome = 'pending';
  const stall = isActive(job) && stallEvent(evidence);
  if (stall) Object.assign(verdict, { outcome: 'hung', events: [...verdict.events, stall] });
  return { unit: { subject, logs: namingCanceller(logs, judged), metrics, missing, verdict }, ruledOut };
}

/** The banner in the log does not say who cancelled the job, but the records do. */
function namingCanceller(logs: LogDigest[], evidence: JobEvidence): LogDigest[] {
  const summary = describeCancellation(evidence);
  const named = (event: Observation): Observation =>
    event.category === 'cancelled' && event.witness === 'scheduler' ? { ...event, summary } : event;
  return summary ? logs.map((log) => ({ ...log, events: log.events.map(named) })) : logs;
}

function stoppedAttempt(job: Job): Job | undefined {
  const attempt = job.state === 'REQUEUED' ? job : job.earlier.at(-1);
  return attempt && { ...attempt, reason: undefined };
}
