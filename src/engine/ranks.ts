import { groupBy, isDefined, maxBy } from '../model/collections.js';
import type { LogDigest, Observation, Origin, TimedCitation } from '../model/event.js';
import { sortedSet } from '../model/format.js';
import { SIGTERM } from '../model/signals.js';
import { isExit, signalOf } from './exits.js';
import type { Sighting } from './sighting.js';

const LARGEST_WORLD = 1 << 17;

/** Turns what each line says of its writer into global ranks. */
export class Ranks {
  /** Every rank that the evidence shows. */
  readonly all: number[];
  private readonly byPid = new Map<number, number>();
  private readonly byLocalRank = new Map<string, number>();
  /** Each srun task then runs a launcher, and is a node rather than a rank. */
  private readonly hasLauncher: boolean;

  constructor(
    private readonly logs: readonly LogDigest[],
    sightings: readonly Sighting[],
  ) {
    const origins = [
      ...logs.flatMap((log) => [...log.exits, ...log.lastActivity]),
      ...sightings.map(({ event }) => event),
    ];
    for (const { rank, pid, localRank, task } of origins) {
      if (rank !== undefined && pid !== undefined) this.byPid.set(pid, rank);
      if (rank !== undefined && localRank !== undefined) this.byLocalRank.set(`${task} ${localRank}`, rank);
    }
    this.hasLauncher = origins.some(({ localRank }) => localRank !== undefined);
    this.all = sortedSet([
      ...logs.flatMap((log) => [
        ...log.ranks,
        ...[...log.exits, ...log.lastActivity].flatMap((each) => this.of(each) ?? []),
      ]),
      ...sightings.flatMap(({ event }) => this.ofEvent(event)),
    ]);
  }

  of({ rank, pid, localRank, task }: Origin): number | undefined {
    const known = rank ?? this.byPid.get(pid ?? -1) ?? this.byLocalRank.get(`${task} ${localRank}`);
    return known ?? (this.hasLauncher ? localRank : task);
  }

  ofEvent(event: Observation): number[] {
    if (this.hasLauncher && event.witness === 'scheduler') return [];
    return (event.origins.length > 0 ? event.origins : [event]).map((origin) => this.of(origin)).filter(isDefined);
  }

  ofSightings(sightings: readonly Sighting[]): number[] {
    return sortedSet(sightings.flatMap(({ event }) => this.ofEvent(event)));
  }

  /** Also the ranks that printed nothing: ranks count from 0 up to the world's size. */
  world(): number[] {
    const stated = Number(this.logs.find(({ about }) => about.worldSize)?.about.worldSize ?? 0);
    const size = Math.min(LARGEST_WORLD, Math.max(stated, (this.all.at(-1) ?? -1) + 1));
    return Array.from({ length: size }, (_, rank) => rank);
  }

  /** The ranks that had been working, and neither reported losing a peer nor failed, when all the others did. */
  silentAmong(victims: readonly Sighting[]): number[] {
    const lost = new Set(this.ofSightings(victims));
    const exited = new Set(this.logs.flatMap(({ exits }) => exits.map((exit) => this.of(exit))));
    const silent = [...this.lastLines().keys()].filter((rank) => !lost.has(rank) && !exited.has(rank));
    return exited.size > 0 && silent.length <= lost.size ? sortedSet(silent) : [];
  }

  /** The few that are not among those that a launcher stopped, and so had already gone. */
  notStopped(sightings: readonly Sighting[]): number[] {
    const stopped = new Set(this.ofSightings(sightings.filter(({ event }) => signalOf(event) === SIGTERM)));
    const rest = this.world().filter((rank) => !stopped.has(rank));
    return 4 * rest.length <= stopped.size ? rest : [];
  }

  /** Each rank's last ordinary line. */
  lastLines(): Map<number, TimedCitation> {
    const lines = this.logs.flatMap((log) => log.lastActivity);
    return new Map(
      lines.flatMap((line) => (this.of(line) === undefined ? [] : [[this.of(line) as number, line] as const])),
    );
  }
}

/** The launcher's line for the process that the fault ended. */
export function exitOf(fault: Sighting, sightings: readonly Sighting[], ranks: Ranks): Sighting | undefined {
  const exits = sightings.filter(
    (each) =>
      each !== fault &&
      each.fate !== 'cleared' &&
      each.event.witness !== 'application' &&
      (isExit(each.event) || (each.event.role === 'follow' && each.event.captures.rank !== undefined)) &&
      signalOf(each.event) !== SIGTERM &&
      ranks.ofEvent(each.event).length > 0,
  );
  const [own] = ranks.ofEvent(fault.event);
  if (own !== undefined) return exits.find(({ event }) => ranks.ofEvent(event).includes(own));
  const { category, frames } = fault.event;
  const signalled = exits.filter(({ event }) => event.role === 'start');
  if (category === 'host-oom') return signalled.find(({ event }) => event.category === 'killed');
  const crashed = signalled.find(({ event }) => event.category !== 'killed');
  if (crashed && (category === 'native-crash' || frames.length === 0)) return crashed;
  // A launcher may name the rank on one line and its signal on another.
  if (category === 'native-crash' && fault.event.witness !== 'launcher') return undefined;
  // Among several failed exits, the untagged error could be any rank's.
  const victims = new Set(ranks.ofSightings(sightings.filter(isVictim)));
  const unexplained = exits.filter(({ event }) => ranks.ofEvent(event).some((rank) => !victims.has(rank)));
  return ranks.ofSightings(unexplained).length === 1 && fault.event.force !== 'verdict' ? unexplained[0] : undefined;
}

/** A rank's own report that it lost another. */
export function isVictim({ event, fate }: Sighting): boolean {
  return (
    fate === 'final' &&
    event.role === 'follow' &&
    event.rank !== undefined &&
    event.witness !== 'scheduler' &&
    !isExit(event) &&
    event.captures.rank === undefined
  );
}

/** The few that differ from the many; empty if all agree or there is no majority. */
export function oddOnesOut<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[] {
  const groups = [...groupBy(items, keyOf).values()];
  const largest = maxBy(groups, (group) => group.length) ?? [];
  return 2 * largest.length > items.length ? groups.filter((group) => group !== largest).flat() : [];
}
