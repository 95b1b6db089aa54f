import { maxBy } from '../../../model/collections.js';
import { formatBytes, formatDuration, plural, told } from '../../../model/format.js';
import type { Fact, Hypothesis, MemoryUse, NextStep } from '../../../model/report.js';
import { FACT } from '../../../model/vocabulary.js';
import { describeUsage, isCostly, memoryPerNode, roundUpMemory, timeToFail } from '../../batch/resources.js';
import type { Job, JobOrStep, Step } from '../job.js';
import { type Case, completedSiblings, type Findings, fact } from './findings.js';
import { formatLimit, limitsOf, memoryChange } from './limits.js';
import { describeChanges, rerun } from './rerun.js';
import { deadSteps, ranOutOfMemory } from './steps.js';

/** A killed job's peak is only a lower bound, so the next try must be well above it. */
const GROWTH = 2;
/** Below this share of the limit, the samples missed what used the memory. */
export const NEAR_LIMIT = 0.75;
const FAN_OUT =
  /BrokenProcessPool|DataLoader worker|multiprocessing|joblib|loky|TerminatedWorker|mclapply|xargs.* -P|\bparallel\b|--(?:num[-_])?workers|\s-j ?\d/;

/** Each step's peak against the limit on its node. */
export function memoryUses(job: Job): MemoryUse[] {
  return measured(job).flatMap((run) => {
    const limitBytes = limitOf(run, job);
    return limitBytes && run.peakBytes ? [{ label: run.id, peakBytes: run.peakBytes, limitBytes }] : [];
  });
}

function measured(job: Job): (Job | Step)[] {
  const steps = job.steps.filter((step) => step.step !== 'extern');
  return steps.some((step) => step.peakBytes) ? steps : [job];
}

/** srun can give a step less than the job has. */
function limitOf(run: Job | Step, job: Job): number | undefined {
  const own = 'step' in run && run.allocatedBytes ? run.allocatedBytes / (run.nodeCount ?? 1) : undefined;
  return own ?? memoryPerNode(job);
}

function hungriest(job: Job): Job | Step {
  return deadSteps(job).find(ranOutOfMemory) ?? maxBy(measured(job), (run) => run.peakBytes ?? 0) ?? job;
}

function tasksPerNode({ tasks = 1, nodeCount = 1 }: JobOrStep): number {
  return Math.ceil(tasks / nodeCount);
}

/** `Step 7.0 peaked at 58.9G of 60G per node.` */
export function describePeak(job: Job): string | undefined {
  const run = hungriest(job);
  const limit = limitOf(run, job);
  const asked = job.memory?.per === 'cpu' ? ` (${formatBytes(job.memory.bytes)} per CPU)` : '';
  const allowed = limit && `${formatBytes(limit)} per node${asked}`;
  if (!run.peakBytes) return allowed ? `The limit was ${allowed}; no peak was sampled.` : undefined;
  const who = 'step' in run ? `Step ${run.id}` : 'The job';
  const shared = 'step' in run && tasksPerNode(run) > 1;
  const which = shared ? ` in its largest task${run.peakTask === undefined ? '' : ` (task ${run.peakTask})`}` : '';
  const sharing = shared ? `, which ${tasksPerNode(run)} tasks share` : '';
  return `${who} peaked at ${formatBytes(run.peakBytes)}${which}${allowed ? ` of ${allowed}${sharing}` : ''}.`;
}

export function peakShare(job: Job): number | undefined {
  const run = hungriest(job);
  const limit = limitOf(run, job);
  return run.peakBytes && limit && (run.peakBytes * ('step' in run ? tasksPerNode(run) : 1)) / limit;
}

export function hostMemoryFindings(found: Case): Findings {
  const { job, analysis } = found;
  const share = peakShare(job);
  const wasKilled = [job, ...job.steps].some(ranOutOfMemory) || analysis.fault?.force === 'verdict';
  if (!wasKilled) {
    const hasRoom = share !== undefined && share < NEAR_LIMIT;
    const note = 'Slurm killed nothing: the program met a limit of its own or was refused one large request.';
    return { facts: [fact(FACT.memory, describePeak(job), hasRoom && note)] };
  }
  const sampling =
    share !== undefined && share < NEAR_LIMIT
      ? 'The peak is sampled, and missed the spike that the kernel saw.'
      : share !== undefined && 'The peak is sampled, and the kill cut it short: the need is higher.';
  return {
    facts: [
      fact(FACT.memory, describePeak(job), sampling, !!job.gpus && 'This is host memory, not GPU memory.'),
      siblingsFact(found),
    ],
    hypotheses: [fanOut(found)],
    next: moreMemory(found),
  };
}

function siblingsFact(found: Case): Fact | undefined {
  const finished = completedSiblings(found);
  const most = maxBy(finished.map(hungriest), (run) => run.peakBytes ?? 0)?.peakBytes;
  return fact(
    'Other tasks',
    !!most && `The ${plural(finished.length, 'task')} that completed peaked at ${formatBytes(most)}.`,
  );
}

function fanOut({ job, logs, script }: Case): Hypothesis | undefined {
  const texts = logs.flatMap((log) =>
    log.events.flatMap((event) => [event.message, ...event.frames.map(({ file }) => file)]),
  );
  const sign = [...texts, script?.text ?? ''].map((text) => FAN_OUT.exec(text.slice(0, 20_000))?.[0]).find(Boolean);
  if (!sign) return undefined;
  return {
    claim: 'Worker processes used the memory together, so fewer workers would also fit.',
    for: told(`The job runs workers (${sign.trim()}).`, (job.cpus ?? 1) > 1 && `Its ${job.cpus} CPUs share one limit.`),
    against: ['One worker with an unusually large input ends the same way.'],
  };
}

function moreMemory(found: Case): NextStep | undefined {
  const { job, script, around } = found;
  const limit = memoryPerNode(job);
  if (limit === undefined) return undefined;
  const run = hungriest(job);
  const expect = (bytes: number): string =>
    `MaxRSS levels off below ${formatBytes(bytes)}. If it keeps climbing, memory is leaking.`;
  const stepLimit = limitOf(run, job) ?? limit;
  if (stepLimit < 0.9 * limit) {
    const action = `Raise the memory on the srun line of step ${run.id}: it had ${formatBytes(stepLimit)} of the job's ${formatBytes(limit)}.`;
    return { kind: 'fix', action, expect: expect(limit), ...rerun(found) };
  }
  const largest = limitsOf(job, around).memoryBytes ?? Number.POSITIVE_INFINITY;
  if (limit >= 0.95 * largest) {
    const action = `Run fewer processes on each node, or move to larger nodes: those of ${job.partition} have at most ${formatBytes(largest)}.`;
    return {
      kind: 'fix',
      action,
      command: "sinfo -e -o '%P %m %c %D'",
      expect: expect(largest),
      cost: rerun(found).cost,
    };
  }
  const bytesPerNode = Math.min(largest, roundUpMemory(GROWTH * limit));
  const changes = memoryChange(job, script, bytesPerNode);
  const { command, cost, costly } = rerun(found, changes, { bytesPerNode });
  const action = `Submit it again with ${describeChanges(changes)}.`;
  return {
    kind: 'fix',
    action,
    command,
    expect: expect(bytesPerNode),
    cost: told(cost, shortTest(job)).join(' '),
    costly,
  };
}

function shortTest(job: Job): string | undefined {
  const seconds = timeToFail(job);
  if (seconds === undefined || !isCostly(job)) return undefined;
  const failed = formatDuration(job.elapsedSeconds || 1);
  return `It failed within ${failed}, so one run with --time=${formatLimit(seconds)} tests it for at most ${describeUsage(job, { seconds })}.`;
}

export function gpuMemoryFindings({ job }: Case): Findings {
  return {
    facts: [
      fact(
        FACT.memory,
        "The GPU's own memory ran out, so a larger --mem will not help.",
        !!job.gpus && `The job had ${plural(job.gpus, 'GPU')}.`,
      ),
    ],
  };
}
