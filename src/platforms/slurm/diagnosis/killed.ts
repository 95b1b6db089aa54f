import type { NextStep } from '../../../model/report.js';
import { formatMoment } from '../../../model/time.js';
import { FACT } from '../../../model/vocabulary.js';
import type { Job, Step } from '../job.js';
import { type Case, type Findings, fact } from './findings.js';
import { describePeak, NEAR_LIMIT, peakShare } from './memory.js';

/** A bare SIGKILL reads the same whoever sent it, so the job's peak weighs for or against memory. */
export function killedFindings({ job, analysis }: Case): Findings {
  const cancelled = job.steps.find(({ cancelledBy, step }) => cancelledBy !== undefined && step !== 'batch');
  if (cancelled) return cancelledStepFindings(cancelled, job);
  const share = peakShare(job);
  const node = analysis.report.cause?.host ?? job.nodes ?? 'its node';
  const next: NextStep = {
    kind: 'check',
    action: `Ask support for the kernel's and slurmd's logs on ${node}${job.end ? ` up to ${formatMoment(job.end)}` : ''}, and check whether a script or watchdog of yours sends signals.`,
    expect: "An oom-kill line means that the node's memory ran out. With none, a person or a program sent the signal.",
    cost: 'No compute time.',
  };
  return {
    facts: [
      fact(
        FACT.memory,
        share !== undefined && describePeak(job),
        share !== undefined &&
          `That speaks ${share >= NEAR_LIMIT ? 'for memory' : 'against memory, though a sample can miss a spike'}.`,
      ),
    ],
    next: job.sources.length > 0 ? next : undefined,
  };
}

/** Cancelling one step sends it SIGKILL, and leaves the job FAILED. */
function cancelledStepFindings({ id, cancelledBy }: Step, { uid }: Job): Findings {
  const who = cancelledBy === String(uid) ? "the job's owner" : `user ${cancelledBy}`;
  return {
    facts: [fact('State', `Step ${id} was cancelled in the name of ${who}, which sends SIGKILL.`)],
    next: {
      kind: 'check',
      action: `Find what cancelled step ${id}: \`scancel ${id}\`, a signal to srun, or srun itself after one task had died.`,
      expect: 'Left alone, the step runs to its end.',
      cost: 'No compute time.',
    },
  };
}
