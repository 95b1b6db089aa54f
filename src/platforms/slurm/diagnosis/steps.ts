import { SIGINT, SIGKILL, SIGTERM } from '../../../model/signals.js';
import { isActive, isWaiting, type Job, type JobOrStep, type Step } from '../job.js';

/** Slurm's marks in the place of a signal. */
const LAUNCH_FAILED = 53;
const OUT_OF_MEMORY = 125;

/** mpirun's daemons, whose own exit says nothing of the ranks. */
const LAUNCHER = /^(?:orted|prted|hydra_|pmi_proxy)/;
/** A step that ends within this of its job was ended with it. */
const CLEANUP_MILLISECONDS = 2000;

export function ranOutOfMemory({ state, exit }: JobOrStep): boolean {
  return state === 'OUT_OF_MEMORY' || (state === 'UNKNOWN' && exit?.signal === OUT_OF_MEMORY);
}

export function hasBadExit({ exit }: JobOrStep): boolean {
  return exit !== undefined && (exit.code !== 0 || exit.signal !== 0);
}

/** The steps that failed of themselves, rather than being ended with the job or with another step. */
export function deadSteps(job: Job): Step[] {
  return job.steps.filter((step) => {
    // The extern step counts the kills of the whole job, and on some releases reports false ones.
    if (step.step === 'extern') return ranOutOfMemory(step) && isOnlySignOfMemory(job);
    if (ranOutOfMemory(step)) return true;
    if (step.step === 'interactive' || (job.state === 'COMPLETED' && LAUNCHER.test(step.name ?? ''))) return false;
    if (/^(?:FAILED|NODE_FAIL|TIMEOUT)$/.test(step.state)) return true;
    if (step.cancelledBy !== undefined && job.state === 'COMPLETED') return false;
    const signal = step.exit?.signal ?? 0;
    if (signal === SIGKILL) return (step.end ?? Number.POSITIVE_INFINITY) < (job.end ?? 0) - CLEANUP_MILLISECONDS;
    return hasBadExit(step) && signal !== SIGTERM && signal !== SIGINT && (signal > 0 || step.state === 'UNKNOWN');
  });
}

function isOnlySignOfMemory(job: Job): boolean {
  return job.state !== 'COMPLETED' && !job.steps.some((step) => step.step !== 'extern' && ranOutOfMemory(step));
}

/** A later step of the same name completed. That may be a retry or another stage, which only the log can tell. */
export function mayBeRedone(step: Step, job: Job): boolean {
  const later = job.steps.slice(job.steps.indexOf(step) + 1);
  return job.state === 'COMPLETED' && later.some(({ name, state }) => name === step.name && state === 'COMPLETED');
}

/** Whether the records show work that ended badly, also under a job that Slurm calls COMPLETED. */
export function hasFailed(job: Job): boolean {
  if (isWaiting(job) || isActive(job) || job.state === 'REVOKED') return false;
  if (job.state !== 'COMPLETED' && job.state !== 'UNKNOWN') return true;
  return hasBadExit(job) || deadSteps(job).length > 0;
}

export function neverStarted(job: Job): boolean {
  const hasNoTrace = job.steps.length === 0 && job.nodes === undefined && job.elapsedSeconds === 0;
  const wasWithdrawn = hasNoTrace && (job.state === 'CANCELLED' || job.state === 'DEADLINE');
  return job.state === 'PENDING' || job.unstartedTasks !== undefined || wasWithdrawn;
}

export function failedToLaunch(job: Job): boolean {
  const runs = [job, ...job.steps.filter(({ step }) => step === 'batch')];
  return runs.some(({ exit }) => exit?.signal === LAUNCH_FAILED);
}

/** `FAILED 1:0` */
export function describeEnd({ state, exit }: JobOrStep): string {
  return exit ? `${state} ${exit.code}:${exit.signal}` : state;
}
