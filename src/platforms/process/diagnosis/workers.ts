import path from 'node:path';
import { isUsers } from '../../../diagnosis/owner.js';
import { groupBy, isDefined, maxBy, uniqueBy } from '../../../model/collections.js';
import { sortedSet } from '../../../model/format.js';
import { type Activity, COMPILER_COMMAND, HELPER, LAUNCHER, LAUNCHER_COMMAND, SIDECAR } from '../../../rules/waits.js';
import type { ProcessFacts, ProcessName, Snapshot, StackDump, StackFrame, ThreadStack } from '../process.js';
import { activityOf, frameToOpen, isPython, shows, withLibraryRoot } from './activity.js';
import { nameRanks } from './reading.js';

/** A blocked process still runs its heartbeats and watchdogs. */
const BUSY_CPU_SHARE = 0.05;
const BUSY_BYTES_PER_SECOND = 64 << 10;
/** A thread that wakes more often than this, and gets nowhere, is polling. */
const POLLS_PER_SECOND = 20;
/** In these the main thread waits while other threads do the work. */
const DELEGATED: readonly Activity[] = ['thread', 'queue', 'backward'];
const MOST_NAMED = 4;

/** One process over all the looks at it. */
export interface Worker extends ProcessName {
  role: 'worker' | 'launcher' | 'helper' | 'sidecar';
  /** How many times its stacks were taken. */
  looks: number;
  /** Of the thread that does its work, at the last look; outermost first. */
  frames: StackFrame[];
  activity: Activity;
  /** Equal for workers that are at the same place. */
  place: string;
  /** Its stack changed between looks, or it was seen to get on in another way. */
  moved: boolean;
  /** On a CPU. A rank that waits for a GPU or for MPI spins, so this alone is no sign of progress. */
  busy: boolean;
  command?: string;
  facts?: ProcessFacts;
}

/** Joins the looks at each process with what `/proc` said of it. */
export function gatherWorkers(dumps: readonly StackDump[], snapshot?: Snapshot): Worker[] {
  const looks = groupBy(dumps.filter(hasFrames).map(tidy), processKey(dumps));
  const seconds = snapshot?.watchedSeconds ?? 0;
  const factsOf = new Map(snapshot?.processes.map((facts) => [facts.pid, facts]));
  const seen = [...looks.values()].map((same) => describeWorker(same, factsOf.get(same[0]?.pid ?? 0), seconds));
  const unseen = [...factsOf.values()].filter(({ pid }) => !seen.some((worker) => worker.pid === pid));
  return withDistinctRanks(withRoles([...seen, ...unseen.map((facts) => describeWorker([], facts, seconds))]));
}

function hasFrames(dump: StackDump): boolean {
  return dump.threads.some((thread) => thread.frames.length > 0);
}

function tidy(dump: StackDump): StackDump {
  const threads = dump.threads.map((thread) => {
    const frames = thread.frames.map(withLibraryRoot);
    // A forked child still shows what its parent was at when it forked.
    const fork = frames.findLastIndex(({ file, name }) => name === '_bootstrap' && file.includes('/multiprocessing/'));
    return { ...thread, frames: frames.slice(Math.max(0, fork)) };
  });
  return { ...dump, threads };
}

/** Processes on different nodes can share a pid, so a rank or a host tells them apart where each dump has one. */
function processKey(dumps: readonly StackDump[]): (dump: StackDump) => string {
  const unranked = new Set(dumps.filter(({ rank }) => rank === undefined).map(({ pid }) => pid));
  return ({ host, pid, rank }) => `${host} ${pid} ${unranked.has(pid) && pid !== undefined ? '' : rank}`;
}

function describeWorker(looks: readonly StackDump[], facts: ProcessFacts | undefined, seconds: number): Worker {
  const leads = looks.map(leadThread);
  const frames = leads.at(-1)?.frames ?? [];
  const command = facts?.command ?? looks.find((look) => look.command)?.command;
  const activity = frames.length > 0 ? activityOf(frames) : COMPILER_COMMAND.test(command ?? '') ? 'compiling' : 'code';
  const delegates = DELEGATED.includes(activity);
  const threads = delegates ? looks.flatMap((look) => look.threads) : leads;
  const usesCpu = facts !== undefined && facts.cpuSeconds > BUSY_CPU_SHARE * seconds;
  const threadMoved = delegates && [...groupBy(threads, ({ id }) => id).values()].some(hasMoved);
  return {
    pid: facts?.pid ?? looks[0]?.pid,
    host: looks[0]?.host,
    rank: facts?.rank ?? looks.map(({ rank }) => rank).find(isDefined),
    role: 'worker',
    looks: looks.length,
    frames,
    activity,
    place: placeOf(frames),
    moved: hasMoved(leads) || threadMoved || (facts !== undefined && getsOn(facts, activity, seconds)),
    busy: threads.some((thread) => thread.active) || (usesCpu && (delegates || looks.length === 0)),
    command,
    facts,
  };
}

/** A loop that spends nearly all its time on one line looks still, but it wakes to write, or to end a collective. */
function getsOn({ ioBytes, wakeups }: ProcessFacts, activity: Activity, seconds: number): boolean {
  if (ioBytes > BUSY_BYTES_PER_SECOND * Math.max(seconds, 1) && activity !== 'peers') return true;
  const isPolling = wakeups > POLLS_PER_SECOND * seconds;
  if (activity === 'peers' || activity === 'backward') return wakeups > 1 && !isPolling;
  return wakeups > 1 && ioBytes > 0;
}

/** The main thread, unless it only waits for a thread that is in the user's code. */
function leadThread({ threads }: StackDump): ThreadStack {
  const withFrames = threads.filter(({ frames }) => frames.length > 0);
  const main = withFrames.find(({ isMain }) => isMain) ?? (maxBy(withFrames, (t) => t.frames.length) as ThreadStack);
  if (activityOf(main.frames) !== 'thread') return main;
  const others = withFrames.filter((thread) => thread !== main && thread.frames.some(isUsers));
  const atWork = others.filter(({ frames }) => !DELEGATED.includes(activityOf(frames)));
  return maxBy(atWork, ({ frames }) => frames.length) ?? main;
}

function hasMoved(looks: readonly ThreadStack[]): boolean {
  const withFrames = looks.filter(({ frames }) => frames.length > 0);
  return uniqueBy(withFrames, ({ frames }) => placeOf(frames)).length > 1;
}

/** A library that waits may poll, so its own frames are left out. So are native frames, which only some dumps have. */
function placeOf(frames: readonly StackFrame[]): string {
  const source = frames.some(isPython) ? frames.filter(isPython) : frames;
  const activity = activityOf(source);
  const own = frameToOpen(source);
  const settled = activity === 'code' || !own ? source : source.slice(0, source.indexOf(own) + 1);
  const steps = settled.map(({ file, name, line }) => `${path.basename(file)}:${line} ${name}`);
  return [activity, ...steps].join('\n');
}

function withRoles(all: readonly Worker[]): Worker[] {
  const parents = new Set(all.map(({ facts }) => facts?.parent));
  const roleOf = ({ frames, command = '', facts, pid, looks }: Worker): Worker['role'] => {
    if (shows(frames, HELPER) || COMPILER_COMMAND.test(command)) return 'helper';
    if (shows(frames, SIDECAR) || SIDECAR.test(command)) return 'sidecar';
    if (looks > 0) return shows(frames, LAUNCHER) ? 'launcher' : 'worker';
    if (LAUNCHER_COMMAND.test(command)) return parents.has(pid) ? 'launcher' : 'sidecar';
    const parent = all.find((each) => each.pid === facts?.parent);
    const isParentAtWork =
      parent?.command === command
        ? parent.rank !== undefined
        : parent !== undefined && parent.looks > 0 && !shows(parent.frames, LAUNCHER);
    return isParentAtWork && parent?.rank === facts?.rank ? 'helper' : 'worker';
  };
  const cast = all.map((worker) => ({ ...worker, role: roleOf(worker) }));
  return cast.some(({ role }) => role === 'worker') ? cast : cast.map((worker) => ({ ...worker, role: 'worker' }));
}

/** Children inherit their parent's rank. It is the parent's alone, and nobody's if it is a launcher's. */
function withDistinctRanks(all: readonly Worker[]): Worker[] {
  const byRank = groupBy(all, ({ rank, role }) => (role === 'worker' ? rank : undefined));
  return all.map((worker) => {
    const same = worker.role === 'worker' ? (byRank.get(worker.rank) ?? []) : [];
    const isParent = same.every((other) => other === worker || other.facts?.parent === worker.pid);
    return isParent || worker.rank === undefined ? worker : { ...worker, rank: undefined };
  });
}

export function ranksOf(workers: readonly Worker[]): number[] {
  return workers
    .map(({ rank }) => rank)
    .filter(isDefined)
    .sort((a, b) => a - b);
}

/** Ranks between those that were seen. Many gaps mean that only a sample was dumped, so they count as none. */
export function skippedRanks(workers: readonly Worker[]): number[] {
  const seen = sortedSet(ranksOf(workers));
  const [lowest = 0, highest = 0] = [seen[0], seen.at(-1)];
  if (highest - lowest + 1 - seen.length > seen.length / 2) return [];
  return seen.flatMap((rank, at) =>
    Array.from({ length: (seen[at + 1] ?? rank + 1) - rank - 1 }, (_, gap) => rank + 1 + gap),
  );
}

/** `ranks 0-2`, or `process 4213` for those with no rank. */
export function nameWorkers(workers: readonly Worker[]): string {
  const ranks = ranksOf(workers);
  if (ranks.length === workers.length) return nameRanks(ranks);
  if (workers.length > MOST_NAMED) return `${workers.length} processes`;
  const pids = workers.map(({ pid }) => pid).filter(isDefined);
  return pids.length === 0 ? 'the process' : `${pids.length === 1 ? 'process' : 'processes'} ${pids.join(', ')}`;
}
