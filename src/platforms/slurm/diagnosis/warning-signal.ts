import { SIGINT, SIGTERM } from '../../../model/signals.js';
import { optionOf } from '../records/script.js';
import type { JobEvidence } from './findings.js';

/** Those that people ask --signal for. */
const WARNINGS: Record<string, number> = { HUP: 1, INT: SIGINT, USR1: 10, USR2: 12, ALRM: 14, TERM: SIGTERM };
const DEFAULT_LEAD_SECONDS = 60;
/** Slurm may send the signal this much sooner than it was asked to. */
const EARLY_SECONDS = 60;
/** With no script to show a --signal, a USR signal this late in the limit is taken for one. */
const LATE = 0.9;

/** Whether the job died of the signal that `--signal` sends ahead of the time limit, for want of a handler. */
export function diedOfTimeWarning({ job, script }: JobEvidence): boolean {
  const { state, exit, elapsedSeconds, timeLimitSeconds } = job;
  if (state !== 'FAILED' || !exit || elapsedSeconds === undefined || !timeLimitSeconds) return false;
  const signal = exit.signal || (exit.isExact ? exit.code - 128 : exit.code);
  const [, name, lead] = /(?:SIG)?(\w+)(?:@(\d+))?$/i.exec(optionOf(job, script, '--signal') ?? '') ?? [];
  if (name === undefined) {
    return (
      !script &&
      (exit.signal === WARNINGS.USR1 || exit.signal === WARNINGS.USR2) &&
      elapsedSeconds >= LATE * timeLimitSeconds
    );
  }
  const earliest = timeLimitSeconds - Number(lead ?? DEFAULT_LEAD_SECONDS) - EARLY_SECONDS;
  // sacct's 1:0 and 2:0 are everyday statuses far more often than folded signals.
  const isSignal = exit.signal > 0 || exit.isExact || signal > 2;
  return isSignal && signal === (WARNINGS[name.toUpperCase()] ?? Number(name)) && elapsedSeconds >= earliest;
}
