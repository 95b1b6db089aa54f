import type { GpuFacts, ProcessFacts, Snapshot } from '../process.js';
import { fieldsOf, listOf, numberOf, textOf } from './loose-data.js';

export const SNAPSHOT_FILE = 'processes.json';

/** Reads a saved watch. It throws when the text is not one. */
export function parseSnapshot(text: string): Snapshot {
  const saved = fieldsOf(JSON.parse(text));
  if (saved.firstfaultProcesses !== 1) throw new Error('a newer firstfault wrote it');
  const processes = listOf(saved.processes).map(fieldsOf).map(readProcess);
  if (processes.length === 0) throw new Error('it lists no process');
  return {
    firstfaultProcesses: 1,
    host: textOf(saved.host) ?? '',
    time: numberOf(saved.time) ?? 0,
    watchedSeconds: numberOf(saved.watchedSeconds) ?? 0,
    processes,
    gpus: listOf(saved.gpus).map(fieldsOf).map(readGpu),
    stackProblem: textOf(saved.stackProblem),
    gpuProblem: textOf(saved.gpuProblem),
  };
}

function readProcess(saved: Record<string, unknown>): ProcessFacts {
  const amount = (name: keyof ProcessFacts): number => numberOf(saved[name]) ?? 0;
  return {
    pid: amount('pid'),
    parent: amount('parent'),
    rank: numberOf(saved.rank),
    command: textOf(saved.command) ?? '',
    directory: textOf(saved.directory),
    states: textOf(saved.states) ?? '',
    sleepsIn: textOf(saved.sleepsIn),
    threads: amount('threads'),
    residentBytes: amount('residentBytes'),
    ageSeconds: amount('ageSeconds'),
    cpuSeconds: amount('cpuSeconds'),
    ioBytes: amount('ioBytes'),
    wakeups: amount('wakeups'),
    transient: saved.transient === true,
  };
}

function readGpu({ index, busyPercent, usedBytes, totalBytes }: Record<string, unknown>): GpuFacts {
  return {
    index: numberOf(index) ?? 0,
    busyPercent: numberOf(busyPercent) ?? null,
    usedBytes: numberOf(usedBytes) ?? 0,
    totalBytes: numberOf(totalBytes) ?? 0,
  };
}
