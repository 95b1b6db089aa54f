import { describeFrame } from '../../../diagnosis/owner.js';
import { groupBy, sum } from '../../../model/collections.js';
import { clip, formatBytes, formatDuration, plural } from '../../../model/format.js';
import type { Fact, MissingEvidence } from '../../../model/report.js';
import { FACT } from '../../../model/vocabulary.js';
import { type Activity, KERNEL_IO } from '../../../rules/waits.js';
import type { GpuFacts, Snapshot } from '../process.js';
import { frameToOpen } from './activity.js';
import { nameWorkers, type Worker } from './workers.js';

const MOST_GROUPS = 3;
const LONGEST_COMMAND = 120;

const DOING: Record<Exclude<Activity, 'code'>, string> = {
  compiling: 'compiling',
  autotuning: 'autotuning kernels',
  'build-lock': "waiting for an extension's build lock",
  peers: 'waiting in a collective',
  backward: 'waiting in the backward pass',
  gpu: 'waiting for the GPU',
  checkpoint: 'waiting on I/O (a checkpoint)',
  data: 'waiting on I/O (the data loader)',
  file: 'waiting on I/O (a file)',
  network: 'waiting on I/O (the network)',
  queue: 'waiting for a message',
  thread: 'waiting for a thread',
  child: 'waiting for a child process',
  lock: 'waiting for a lock',
};

/** `blocked at train.py:53 in score`. `onCpu` is the word for one that runs. */
export function describeState(worker: Worker, onCpu?: string): string {
  const frame = frameToOpen(worker.frames);
  const place = frame ? ` at ${describeFrame(frame)}` : '';
  return `${describeDoing(worker, onCpu)}${place}`;
}

function describeDoing({ activity, moved, busy, facts, looks }: Worker, onCpu = 'working'): string {
  if (facts?.states.endsWith('T')) return 'stopped by a signal';
  if (facts?.states.endsWith('Z')) return 'dead';
  if (activity !== 'code' && !(activity === 'backward' && (moved || busy))) return DOING[activity];
  if (/^D+$/.test(facts?.states ?? '')) return 'waiting on I/O (in the kernel)';
  if (moved || busy) return onCpu;
  if (facts?.sleepsIn?.includes('nanosleep')) return 'asleep';
  if (KERNEL_IO.test(facts?.sleepsIn ?? '')) return 'waiting on I/O (a pipe or a socket)';
  if (facts?.sleepsIn?.includes('futex') && looks > 0) return 'waiting for a lock';
  return looks > 0 ? 'blocked' : 'idle';
}

/** Workers with equal stacks, the largest group first. Those that move are one group, wherever each was caught. */
export function groupWorkers(workers: readonly Worker[]): Worker[][] {
  const keyOf = (worker: Worker): string => `${describeDoing(worker)} ${worker.moved ? '' : worker.place}`;
  return [...groupBy(workers, keyOf).values()].sort((a, b) => b.length - a.length);
}

function describeGroup(group: readonly Worker[]): string {
  const [first] = group as [Worker];
  const isOnePlace = group.every(({ place }) => place === first.place);
  return `${nameWorkers(group)} ${isOnePlace ? describeState(first) : describeDoing(first)}`;
}

export function stackFacts(workers: readonly Worker[]): Fact[] {
  const groups = groupWorkers(workers);
  const rest = groups.slice(MOST_GROUPS).flat();
  const parts = groups.slice(0, MOST_GROUPS).map(describeGroup);
  if (rest.length > 0) parts.push(`${nameWorkers(rest)} elsewhere`);
  return [{ label: 'State', value: parts.join('; ') }];
}

export function snapshotFacts({ processes, watchedSeconds, gpus }: Snapshot): Fact[] {
  const cpus = sum(processes.map(({ cpuSeconds }) => cpuSeconds)) / Math.max(watchedSeconds, 0.01);
  const measures = [
    plural(processes.length, 'process', 'processes'),
    plural(sum(processes.map(({ threads }) => threads)), 'thread'),
    `${formatBytes(sum(processes.map(({ residentBytes }) => residentBytes)))} resident`,
    `${Math.round(100 * cpus)}% CPU and ${formatBytes(sum(processes.map(({ ioBytes }) => ioBytes)))} of I/O`,
  ];
  const [{ command = '', directory } = {}] = processes;
  return [
    { label: FACT.command, value: `${clip(command, LONGEST_COMMAND)}${directory ? ` (in ${directory})` : ''}` },
    { label: 'Watched', value: `${measures.join(', ')} over ${formatDuration(watchedSeconds)}` },
    ...(gpus.length > 0 ? [{ label: 'GPUs', value: describeGpus(gpus) }] : []),
  ];
}

/** A GPU that waits in a collective shows as fully busy, so the idle one is the one to look at. */
function describeGpus(gpus: readonly GpuFacts[]): string {
  const byLoad = groupBy(gpus, ({ busyPercent }) => (busyPercent === null ? '' : busyPercent > 0 ? ' busy' : ' idle'));
  const loads = [...byLoad].map(([load, same]) => `${same.map(({ index }) => index).join(',')}${load}`);
  const most = (measure: 'usedBytes' | 'totalBytes'): string => formatBytes(Math.max(...gpus.map((g) => g[measure])));
  return `${loads.join('; ')}; at most ${most('usedBytes')} of ${most('totalBytes')} in use`;
}

/** One row for each process, for the details. */
export function processTable({ processes }: Snapshot): string {
  const rows = processes.map((each) => [
    ...[each.pid, each.parent, each.rank ?? '-', each.states, each.threads, formatBytes(each.residentBytes)],
    ...[`${each.cpuSeconds}s`, each.directory ?? '-', each.command],
  ]);
  const header = ['pid', 'parent', 'rank', 'states', 'threads', 'memory', 'cpu', 'directory', 'command'];
  return [header, ...rows]
    .map((row) =>
      row
        .map((cell) => String(cell).padEnd(7))
        .join(' ')
        .trimEnd(),
    )
    .join('\n');
}

/** What a watch could not see, and how to allow it. */
export function unseenBy({ stackProblem, gpuProblem, processes }: Snapshot): MissingEvidence[] {
  const gpus = gpuProblem === undefined ? [] : [{ what: `The state of the GPUs (${gpuProblem})` }];
  if (stackProblem === undefined) return gpus;
  const what = `Python stacks (${stackProblem})`;
  if (stackProblem.includes('not installed')) return [{ what, command: 'pip install py-spy' }, ...gpus];
  if (!/permi/i.test(stackProblem)) return [{ what }, ...gpus];
  const remedy = 'attaching needs root, kernel.yama.ptrace_scope=0, or SYS_PTRACE in a container';
  const command = `sudo env "PATH=$PATH" firstfault --pid ${processes[0]?.pid}`;
  return [{ what: `Python stacks: py-spy was not allowed to attach; ${remedy}`, command }, ...gpus];
}
