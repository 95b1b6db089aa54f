import { least, most } from '../../../model/collections.js';
import { clip } from '../../../model/format.js';
import type { Fact } from '../../../model/report.js';
import { formatMoment } from '../../../model/time.js';
import { memoryPerNode } from '../../batch/resources.js';
import { describeUse, peakPerNode, savingsOf, type Usage } from '../../batch/usage.js';
import { type BatchScript, hasEnded, isActive, isWaiting, type Job } from '../job.js';
import { fact } from './findings.js';
import { formatLimit, memoryChange } from './limits.js';
import { describeChanges } from './rerun.js';
import { failedToLaunch, neverStarted } from './steps.js';

const LONGEST_NODE_LIST = 40;

const moment = (time: number): string => formatMoment(time).replace('T', ' ');

/** When a job or an array's tasks ran, on the records' clock. */
export function whenFact(jobs: readonly Job[]): Fact | undefined {
  const started = jobs.filter((job) => !neverStarted(job) && !(isWaiting(job) && job.end === undefined));
  const [start, end] = [least(started.map((job) => job.start)), most(started.map((job) => job.end))];
  const submit = least(jobs.map((job) => job.submit));
  const nodes = jobs.length === 1 && jobs[0]?.nodes ? `, on ${clip(jobs[0].nodes, LONGEST_NODE_LIST)}` : '';
  if (started.length === 0) return fact('Submitted', submit !== undefined && moment(submit));
  if (start === undefined) return fact('Ran', end !== undefined && `Until ${moment(end)}${nodes}`);
  if (end === undefined || jobs.some(isActive)) return fact('Ran', `From ${moment(start)}${nodes}`);
  return fact('Ran', `${moment(start)} to ${moment(end).replace(moment(start).slice(0, 11), '')}${nodes}`);
}

function usageOf(job: Job): Usage | undefined {
  const { cpuSeconds, elapsedSeconds: seconds, nodeCount = 1 } = job;
  if (!hasEnded(job) || !seconds || failedToLaunch(job) || job.id.includes('+')) return undefined;
  const steps = job.steps.filter(({ step }) => step !== 'extern');
  // What ssh started on other nodes is in no step, and a step that was killed loses its children's time.
  const isSeen = nodeCount === 1 || steps.some((step) => (step.nodeCount ?? 1) > 1);
  const isWhole = isSeen && [job, ...steps].every(({ state }) => state === 'COMPLETED' || state === 'FAILED');
  const hasCpuTime = isWhole && !!cpuSeconds && (steps.length > 0 || job.sources.includes('seff'));
  const memory = peakPerNode(steps.length > 0 ? steps : [job], nodeCount);
  return {
    ...memory,
    ...(!isSeen && { bytesPerNode: undefined }),
    seconds,
    busyCpus: hasCpuTime ? cpuSeconds / seconds : undefined,
  };
}

/** What `seff` would tell; of an array, the most that any task took. */
export function usedFact(
  jobs: readonly Job[],
  script: BatchScript | undefined,
  { hasSucceeded, omitMemory = false }: { hasSucceeded: boolean; omitMemory?: boolean },
): Fact | undefined {
  const measured = jobs.flatMap((job) => (jobs.length === 1 || job.state === 'COMPLETED' ? (usageOf(job) ?? []) : []));
  const [job] = jobs;
  const usage: Usage = {
    busyCpus: most(measured.map(({ busyCpus }) => busyCpus)),
    bytesPerNode: omitMemory ? undefined : most(measured.map(({ bytesPerNode }) => bytesPerNode)),
    isBound: measured.some(({ isBound }) => isBound),
    seconds: most(measured.map(({ seconds }) => seconds)) ?? 0,
  };
  const used = job && measured.length > 0 && describeUse(job, usage);
  if (!used) return undefined;
  const { cpus, bytesPerNode, seconds } = hasSucceeded ? savingsOf(job, usage) : {};
  const memory = bytesPerNode ?? (cpus && job.memory?.per === 'cpu' ? memoryPerNode(job) : undefined);
  const changes = describeChanges({
    ...(cpus && { '--cpus-per-task': String(cpus) }),
    ...(memory && memoryChange({ ...job, cpus: cpus ?? job.cpus }, script, memory)),
    ...(seconds && { '--time': formatLimit(seconds) }),
  });
  return fact(
    'Used',
    `${jobs.length > 1 ? 'The most of any task that completed: ' : ''}${used}.`,
    changes && `For the same work, ask for ${changes}.`,
  );
}
