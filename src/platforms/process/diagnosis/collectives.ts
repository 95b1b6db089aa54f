import { groupBy, maxBy, remembered, uniqueBy } from '../../../model/collections.js';
import { sortedSet } from '../../../model/format.js';
import type { FlightDump, Operation } from '../flight.js';

/** Collectives whose inputs must be the same on every rank. */
const SAME_INPUTS = /:_?(all_?reduce|broadcast|reduce|all_?gather_base|reduce_scatter_base|all_gather_into_tensor)$/;
/** One rank can finish these before another has begun. */
const ROOTED = /broadcast|:_?(reduce|gather|scatter)(_oop)?$|coalesced/;
const PEER = /(?:->|<-) ?(\d+)/;
/** A failed gloo operation is retired like any other. A rank has at most so many in flight, one for each DDP bucket. */
const MOST_IN_FLIGHT = 8;

/** A rank, and the oldest operation that it has not finished. */
export interface Waiter {
  rank: number;
  operation: Operation;
}

/**
 * Why a rank holds the others up.
 * - `absent`: it has nothing in flight, and never issued the operation.
 * - `unfinished`: it issued an operation that its peers finished, and it did not.
 * - `silent`: it left no dump.
 * - `different`: it issued another operation, or another size, than the others did.
 * - `out-of-order`: it waits in one group for ranks that wait for it in another.
 */
export interface Culprit {
  rank: number;
  reason: 'absent' | 'unfinished' | 'silent' | 'different' | 'out-of-order';
  /** Where it holds the others up. */
  at: Waiter;
  /** Its own operation, if it has one to show. */
  own?: Operation;
}

interface Standstill {
  waiters: Waiter[];
  culprits: Culprit[];
  /** A rank finished what a peer's dump has not begun, so the dumps are not of one moment. */
  isSkewed: boolean;
}

/** Follows each waiting rank to those that it waits for, through every group, and stops at ranks that wait for nobody. */
export class Collectives {
  private readonly dumps: Map<number, FlightDump>;
  private readonly heads = new Map<number, Operation>();
  private readonly membersByGroup = new Map<string, number[]>();

  constructor(dumps: readonly FlightDump[]) {
    this.dumps = new Map(dumps.map((dump) => [dump.rank, dump]));
    for (const dump of dumps) {
      const head = dump.operations.find(({ finished }) => !finished);
      if (head) this.heads.set(dump.rank, head);
    }
    if (this.heads.size === 0) this.findFailedOperations();
  }

  standstill(): Standstill {
    const waiters = [...this.heads].map(([rank, operation]) => ({ rank, operation }));
    const byOperation = groupBy(waiters, ({ rank, operation }) => keyOf(operation, rank));
    const stuck = [...byOperation.values()].sort((a, b) => b.length - a.length).map(([first]) => first as Waiter);
    const different = stuck.flatMap((waiter) => this.findDifferent(waiter));
    const stopped = stuck.flatMap((waiter) => this.findStopped(waiter));
    const seen = stopped.filter(({ reason }) => reason !== 'silent');
    // Many absent dumps are more likely left on other nodes than lost.
    const silent = new Set(stopped.flatMap(({ rank, reason }) => (reason === 'silent' ? rank : [])));
    const isFewSilent = silent.size <= this.dumps.size / 4;
    const culprits = [different, seen.length > 0 && !isFewSilent ? seen : stopped].find((some) => some.length > 0);
    const found = culprits ?? this.findOutOfOrder(stuck, byOperation);
    return {
      waiters,
      culprits: uniqueBy(found, ({ rank }) => rank),
      isSkewed: stuck.some((waiter) => this.isOutOfDate(waiter)),
    };
  }

  private members(group: string): number[] {
    return remembered(this.membersByGroup, group, () => {
      const inGroup = [...this.dumps.values()].filter((dump) => dump.groups.has(group));
      const listed = inGroup.find((dump) => dump.groups.get(group)?.members)?.groups.get(group)?.members;
      const isWorld = inGroup[0]?.groups.get(group)?.description === 'default_pg';
      const seen = (isWorld ? [...this.dumps.values()] : inGroup).map(({ rank }) => rank);
      return listed?.match(/\d+/g)?.map(Number) ?? sortedSet(seen);
    });
  }

  /** The number of the last collective that a rank issued in a group. */
  private issued(rank: number, group: string): number {
    return this.last(rank, group)?.seq ?? this.dumps.get(rank)?.groups.get(group)?.lastEnqueued ?? 0;
  }

  private last(rank: number, group: string): Operation | undefined {
    return this.dumps.get(rank)?.operations.findLast((each) => each.group === group && !each.isPointToPoint);
  }

  private counterpart(rank: number, { group, seq }: Operation): Operation | undefined {
    return this.dumps
      .get(rank)
      ?.operations.find((each) => each.group === group && each.seq === seq && !each.isPointToPoint);
  }

  private hasFinished(rank: number, operation: Operation): boolean {
    const own = this.counterpart(rank, operation);
    return own ? own.finished && own !== this.heads.get(rank) : this.issued(rank, operation.group) >= operation.seq;
  }

  private peers({ rank, operation }: Waiter): number[] {
    const members = this.members(operation.group);
    const peer = operation.isPointToPoint ? members[Number(PEER.exec(operation.name)?.[1])] : undefined;
    return peer === undefined ? members.filter((member) => member !== rank) : [peer];
  }

  private findStopped(at: Waiter): Culprit[] {
    const { operation } = at;
    const peers = this.peers(at);
    const isIssuedBy = (rank: number): boolean =>
      !operation.isPointToPoint && this.issued(rank, operation.group) >= operation.seq;
    const absent = peers.filter((rank) => !isIssuedBy(rank));
    if (absent.length > 0) {
      const idle = absent.filter((rank) => !this.heads.has(rank));
      return idle.map((rank) => ({ rank, reason: this.dumps.has(rank) ? 'absent' : 'silent', at }));
    }
    if (!peers.some((rank) => this.hasFinished(rank, operation))) return [];
    const behind = [at.rank, ...peers].filter((rank) => this.isAt(rank, operation));
    const isBehindElsewhere = (rank: number): boolean =>
      !this.isAt(rank, operation) && !this.hasFinished(rank, operation);
    // Those that finished a broadcast got their data. The rest may only be waiting for a rank that is held up earlier.
    if (ROOTED.test(operation.name) && peers.some(isBehindElsewhere)) return [];
    return behind.map((rank) => ({ rank, reason: 'unfinished', at, own: this.heads.get(rank) }));
  }

  private isAt(rank: number, { group, seq }: Operation): boolean {
    const head = this.heads.get(rank);
    return head?.group === group && head.seq === seq && !head.isPointToPoint;
  }

  /** The ranks that part from the majority, at the first collective on record where they disagree. */
  private findDifferent({ rank, operation }: Waiter): Culprit[] {
    if (operation.isPointToPoint) return [];
    const { group, seq } = operation;
    const history = this.dumps
      .get(rank)
      ?.operations.filter((o) => o.group === group && !o.isPointToPoint && o.seq <= seq);
    for (const earlier of history ?? []) {
      const calls = this.members(group).flatMap((member) => {
        const own = this.counterpart(member, earlier);
        return own ? [{ rank: member, operation: own }] : [];
      });
      const kinds = [...groupBy(calls, (call) => shapeOf(call.operation)).values()];
      if (kinds.length < 2) continue;
      const usual = maxBy(kinds, (same) => same.length) as Waiter[];
      const odd = kinds.filter((same) => same !== usual || kinds.some((k) => k !== usual && k.length === usual.length));
      return odd.flat().map((call) => {
        const at = (usual.includes(call) ? kinds.find((same) => same !== usual) : usual)?.[0] as Waiter;
        return { rank: call.rank, reason: 'different', at, own: call.operation };
      });
    }
    return [];
  }

  /** Everyone waits for someone who waits too. The smallest party is the likeliest to have gone astray. */
  private findOutOfOrder(stuck: readonly Waiter[], byOperation: ReadonlyMap<string, Waiter[]>): Culprit[] {
    const isIncomplete = (waiter: Waiter): boolean =>
      waiter.operation.isPointToPoint || this.peers(waiter).some((rank) => !this.isAt(rank, waiter.operation));
    const [at, ...rest] = stuck;
    if (!at || !stuck.every(isIncomplete)) return [];
    const partyOf = ({ operation, rank }: Waiter): Waiter[] => byOperation.get(keyOf(operation, rank)) ?? [];
    const awaited = new Set(this.peers(at));
    const strays = rest.flatMap(partyOf).filter(({ rank }) => awaited.has(rank));
    const all = strays.length >= partyOf(at).length ? [...strays, ...partyOf(at)] : strays;
    return all.map(({ rank, operation }) => ({ rank, reason: 'out-of-order', at, own: operation }));
  }

  private isOutOfDate(waiter: Waiter): boolean {
    const { group, isPointToPoint } = waiter.operation;
    const issued = this.issued(waiter.rank, group);
    const isBeyond = ({ name, seq, ...operation }: Operation): boolean => {
      if (operation.group !== group || operation.isPointToPoint || !operation.finished || ROOTED.test(name))
        return false;
      return seq > issued + (name.startsWith('gloo') ? MOST_IN_FLIGHT : 0);
    };
    return !isPointToPoint && this.peers(waiter).some((rank) => this.dumps.get(rank)?.operations.some(isBeyond));
  }

  /** Dumps written after a gloo time-out show nothing in flight, but no rank can have finished what another never issued. */
  private findFailedOperations(): void {
    const groups = new Set([...this.dumps.values()].flatMap((dump) => [...dump.groups.keys()]));
    for (const group of groups) {
      const members = this.members(group).filter((rank) => this.dumps.has(rank));
      const [behind, ahead, ...further] = sortedSet(members.map((rank) => this.issued(rank, group)));
      if (behind === undefined || ahead === undefined || further.length > 0 || ahead - behind > MOST_IN_FLIGHT)
        continue;
      for (const rank of members) {
        const failed = this.dumps.get(rank)?.operations.find((each) => each.group === group && each.seq > behind);
        if (failed?.name.startsWith('gloo') && !failed.isPointToPoint) this.heads.set(rank, failed);
      }
    }
  }
}

function keyOf({ group, seq, isPointToPoint }: Operation, rank: number): string {
  return `${group} ${seq} ${isPointToPoint ? rank : ''}`;
}

function shapeOf({ name, inputs }: Operation): string {
  return SAME_INPUTS.test(name) ? `${name} ${inputs}` : name;
}
