import { isUsers } from '../../../diagnosis/owner.js';
import { groupBy, maxBy } from '../../../model/collections.js';
import type { Activity } from '../../../rules/waits.js';
import { ranksOf, type Worker } from './workers.js';

/** What else is known of the time that the job has spent where it is. */
interface Clock {
  /** The log has been silent far longer than ever before. */
  stalled: boolean;
  /** The log has been silent no longer than it usually is. */
  isOnTime: boolean;
  /** The looks are from a watch of a few seconds, and not from someone who had already seen a stall. */
  isLive: boolean;
}

/**
 * - `progress`: at work. `suspects`, if any, are those that the others wait for.
 * - `halted`: stopped by a signal, or dead.
 * - `stuck`: `suspects` do not move, and the others, if any, wait for them.
 * - `diverged`: all wait, but `suspects` wait somewhere else.
 * - `all-wait`: all wait at one place, so the cause is outside these processes.
 * - `quiet`: nothing moves, yet nothing shows that it should.
 */
export interface Judgement {
  kind: 'progress' | 'halted' | 'stuck' | 'diverged' | 'all-wait' | 'quiet';
  suspects: Worker[];
  waiters: Worker[];
}

export const FOR_PEERS: readonly Activity[] = ['peers', 'backward', 'gpu'];
const FOR_WORK: readonly Activity[] = ['queue', 'child', 'thread'];
const BUILDING: readonly Activity[] = ['compiling', 'autotuning'];

export function judge(all: readonly Worker[], clock: Clock): Judgement {
  const workers = all.filter(({ role }) => role === 'worker');
  const halted = workers.filter(({ facts }) => /^(T+|Z+)$/.test(facts?.states ?? '') && !facts?.transient);
  const others = (suspects: readonly Worker[]): Worker[] => workers.filter((worker) => !suspects.includes(worker));
  const still = (worker: Worker): boolean => !worker.moved && !(worker.looks === 0 && worker.busy);
  if (halted.some(isStopped) || (halted.length > 0 && others(halted).every(still))) {
    return { kind: 'halted', suspects: halted, waiters: others(halted).filter(still) };
  }
  const waiting = workers.filter((worker) => still(worker) && FOR_PEERS.includes(worker.activity));
  if (clock.isOnTime || isAtWork(all, clock) || !workers.every(still)) {
    const isHeldUp = waiting.length >= workers.length / 2 && waiting.length < workers.length;
    if (isHeldUp && clock.stalled && !all.some(isBuilding)) {
      return { kind: 'stuck', suspects: others(waiting), waiters: waiting };
    }
    return { kind: 'progress', suspects: isHeldUp ? others(waiting) : [], waiters: isHeldUp ? waiting : [] };
  }
  const suspects = oddOnes(workers);
  const kind = kindOfStandstill(workers, suspects, clock);
  const starved = kind === 'quiet' ? suspects.filter((each) => isDeadlocked(stuckLoader(each, all))) : [];
  if (starved.length > 0) return { kind: 'stuck', suspects: starved, waiters: others(starved) };
  return { kind, suspects, waiters: others(suspects) };
}

/** The loader process that a rank waits for: one in the middle of a batch, and not waiting for the next. */
export function stuckLoader(owner: Worker, all: readonly Worker[]): Worker | undefined {
  if (owner.activity !== 'data') return undefined;
  const isOwn = ({ facts, rank }: Worker): boolean => (facts ? facts.parent === owner.pid : rank === owner.rank);
  const isMidBatch = ({ activity, looks }: Worker): boolean => looks > 0 && activity !== 'queue' && activity !== 'lock';
  return all.find((each) => each.role === 'helper' && isOwn(each) && isMidBatch(each));
}

function isDeadlocked(loader: Worker | undefined): boolean {
  return loader?.activity === 'code' && loader.looks > 1 && hasNoWayOut(loader);
}

export function isStopped({ facts }: Worker): boolean {
  return facts?.states.endsWith('T') ?? false;
}

/** A compile pool sits idle for the whole run, so only a rank is building without being at work. */
export function isBuilding(worker: Worker): boolean {
  return BUILDING.includes(worker.activity) && (worker.role === 'worker' || isActive(worker));
}

function isActive({ busy, moved, facts }: Worker): boolean {
  return busy || moved || (facts?.transient ?? false);
}

/** Work that goes on outside the workers' own stacks: a build, a data loader, a child. */
function isAtWork(all: readonly Worker[], { stalled }: Clock): boolean {
  if (all.some(isBuilding)) return !stalled || all.some((each) => isBuilding(each) && isActive(each));
  const awaitsHelp = all.some(({ role, activity }) => role === 'worker' && [...FOR_WORK, 'data'].includes(activity));
  return awaitsHelp && all.some((each) => each.role === 'helper' && isActive(each));
}

/** Those least like victims: not in a collective, not waiting for work, and not where most are. */
function oddOnes(workers: readonly Worker[]): Worker[] {
  const outside = workers.filter(({ activity }) => !FOR_PEERS.includes(activity));
  const unexplained = outside.filter(({ activity }) => !FOR_WORK.includes(activity));
  const candidates = [unexplained, outside].find((some) => some.length > 0) ?? workers;
  const places = [...groupBy(candidates, ({ place }) => place).values()];
  const commonest = maxBy(places, (same) => same.length) ?? [];
  if (places.length > 1 && commonest.length > workers.length / 2)
    return candidates.filter((w) => !commonest.includes(w));
  // A rank that reads a result from its GPU spins in its own code until the collective before it ends.
  const blocked = candidates.filter(({ busy }) => !busy);
  return candidates !== workers && blocked.length > 0 ? blocked : [...candidates];
}

function kindOfStandstill(workers: readonly Worker[], suspects: readonly Worker[], clock: Clock): Judgement['kind'] {
  const isRepeated = suspects.every(({ looks }) => looks !== 1);
  const isBusy = suspects.some(({ busy }) => busy);
  const every = (...activities: Activity[]): boolean => suspects.every((each) => activities.includes(each.activity));
  const isAlone = suspects.length === workers.length;
  if (every(...FOR_PEERS)) {
    const isOnePlace = suspects.every(({ place }) => place === suspects[0]?.place);
    // Two looks at a healthy rank often both land in its backward pass.
    const mayBeWork = !every('peers') && (isBusy || workers.length === 1);
    if (!clock.stalled && (mayBeWork || !isRepeated)) return isBusy ? 'progress' : 'quiet';
    return isAlone && isOnePlace ? 'all-wait' : 'diverged';
  }
  if (clock.stalled) return 'stuck';
  if (every('checkpoint')) return 'progress';
  const spins =
    isRepeated && !isAlone && !clock.isLive && suspects.every(({ frames }) => frames.slice(-1).every(isUsers));
  if (isBusy) return spins ? 'stuck' : 'progress';
  if (workers.some(({ activity }) => FOR_PEERS.includes(activity))) return 'stuck';
  // Without stacks, the idle main thread of any service looks blocked. Several ranks that all do are stuck.
  const isSeen = suspects.every(({ looks }) => looks > 0) || ranksOf(suspects).length > 1;
  const isBlocked = every('build-lock', 'lock') || (every('code') && isSeen && suspects.every(hasNoWayOut));
  return isRepeated && isBlocked ? 'stuck' : 'quiet';
}

/** It waits on a lock or a disk, and not for a timer or for input. Saved stacks cannot tell, and are given the doubt. */
function hasNoWayOut({ facts }: Worker): boolean {
  if (!facts) return true;
  return facts.wakeups <= 1 && (/^D+$/.test(facts.states) || (facts.sleepsIn?.includes('futex') ?? true));
}
