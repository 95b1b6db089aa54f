import type { Analysis } from '../../../diagnosis/analysis.js';
import { formatBytes, formatDuration, shellQuote, told } from '../../../model/format.js';
import type { NextStep } from '../../../model/report.js';
import { describeCost, expectedFinish, roundUpMemory, timeWanted } from '../resources.js';
import { stepAfterRuling } from './rulings.js';
import type { SavedJob, Scheduler } from './scheduler.js';
import { isAtMemoryLimit } from './verdict.js';

const WAIT: NextStep = {
  kind: 'wait',
  action: 'The record stops before the job ended. Run firstfault again on a later copy.',
  expect: 'It shows how the job ended.',
  cost: 'Seconds.',
};

/** Adds the job's numbers, and puts the next step in its scheduler's terms. */
export function advise(analysis: Analysis, job: SavedJob, scheduler: Scheduler): Analysis {
  const { report } = analysis;
  const used = describeUsed(job);
  if (used) report.facts.push({ label: 'Used', value: `${used}.` });
  if (job.state && !report.cause) report.next = WAIT;
  else report.next = nextStep(analysis, job, scheduler) ?? stepAfterRuling(analysis, scheduler.terms) ?? report.next;
  return analysis;
}

function describeUsed({ peakBytes, memory, elapsedSeconds, timeLimitSeconds, limits }: SavedJob): string {
  const share = (format: (amount: number) => string, noun: string, used?: number, limit?: number) =>
    !!used && `${format(used)}${limit ? ` of ${format(limit)}` : ''} of ${noun}`;
  return told(
    share(formatBytes, limits?.memory?.includes('vmem') ? 'virtual memory' : 'memory', peakBytes, memory?.bytes),
    share(formatDuration, limits?.time === 'cput' ? 'CPU time' : 'run time', elapsedSeconds, timeLimitSeconds),
  ).join(', ');
}

function nextStep(analysis: Analysis, job: SavedJob, scheduler: Scheduler): NextStep | undefined {
  const { report, fault, logs } = analysis;
  const isRuled = fault?.force === 'verdict';
  switch (report.cause?.category) {
    case 'time-limit':
      return isRuled ? moreTime(analysis, job, scheduler) : undefined;
    case 'host-oom':
      return isRuled || isAtMemoryLimit(job) ? moreMemory(job, scheduler) : undefined;
    case 'cancelled':
    case 'killed':
      return fault?.witness === 'scheduler'
        ? readHistory(job, scheduler, 'If you did not stop it yourself, read')
        : undefined;
    case 'resource-limit':
      return isRuled && !fault.rule
        ? readHistory(job, scheduler, 'To see which limit it was, and what it used, read')
        : undefined;
    case 'unknown':
      return logs.every(({ events }) => events.length === 0) ? getErrors(job, scheduler) : undefined;
    case undefined:
      return report.outcome === 'unknown' ? readHistory(job, scheduler, 'The report gives no status. Read') : undefined;
    default:
      return undefined;
  }
}

function moreTime({ pace: { remainingSeconds } }: Analysis, job: SavedJob, scheduler: Scheduler): NextStep | undefined {
  const ran = job.elapsedSeconds ?? job.timeLimitSeconds;
  if (!ran) return undefined;
  const seconds = timeWanted(job, ran, remainingSeconds);
  return {
    kind: 'fix',
    action: `Submit it again with ${scheduler.askTime(seconds, job)}, if the queue allows that; else resume from a checkpoint.`,
    expect: expectedFinish(ran, remainingSeconds),
    cost: describeCost(job, { seconds }),
  };
}

function moreMemory(job: SavedJob, scheduler: Scheduler): NextStep | undefined {
  const { peakBytes = 0, memory } = job;
  const bytes = roundUpMemory(Math.max(2 * (memory?.bytes ?? peakBytes), 1.5 * peakBytes));
  if (bytes === 0) return undefined;
  return {
    kind: 'fix',
    action: `Submit it again with ${scheduler.askMemory(bytes, job)}.`,
    expect: 'Its peak stays below that. The figure is a guess, as the job was stopped before it showed its full need.',
    cost: describeCost(job, { bytesPerNode: bytes }),
  };
}

function readHistory({ id }: SavedJob, { history }: Scheduler, opening: string): NextStep | undefined {
  if (id === undefined) return undefined;
  return {
    kind: 'check',
    action: `${opening} the job's history.`,
    command: `${history} ${shellQuote(id)}`,
    expect: 'It shows how and when the job ended.',
    cost: 'Seconds.',
  };
}

function getErrors({ id, stderr }: SavedJob, { stderrOption }: Scheduler): NextStep {
  const file = stderr ?? `the file that ${stderrOption} names${id === undefined ? '' : ` for job ${id}`}`;
  return {
    kind: 'fetch',
    action: `Give firstfault the job's errors too: ${file}, and any log that the program writes itself.`,
    expect: 'Their last lines say why it exited.',
    cost: 'Seconds.',
  };
}
