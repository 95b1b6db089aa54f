import { groupBy, least, maxBy, uniqueBy } from '../model/collections.js';
import type { Observation, TimedCitation } from '../model/event.js';
import { capitalise, nameRanks, sortedSet } from '../model/format.js';
import type { Citation } from '../model/report.js';
import { isVictim, oddOnesOut, type Ranks } from './ranks.js';
import type { Sighting } from './sighting.js';

/** The ranks that the others were waiting for. */
export interface Culprits {
  ranks: number[];
  /** How they stand out, as a sentence. */
  reason?: string;
  /** The line that shows it. */
  citation?: Citation;
  /** What the first of them was last seen doing. */
  lastLine?: TimedCitation;
}

/** One rank's part in an event, which may stand for many ranks' lines. */
type Part = { rank: number; event: Observation };

const partsIn = (sightings: readonly Sighting[], ranks: Ranks): Part[] =>
  sightings.flatMap(({ event }) => ranks.ofEvent(event).map((rank) => ({ rank, event })));

function blame(suspects: readonly { rank: number; event?: Observation }[], deed: string): Culprits | undefined {
  const ranks = sortedSet(suspects.map(({ rank }) => rank));
  const reason = `${capitalise(nameRanks(ranks))} ${deed}.`;
  return ranks.length > 0 ? { ranks, reason, citation: suspects[0]?.event?.citation } : undefined;
}

/** Those with the lowest count, if they are no more than half. */
function furthestBehind<Item extends { count: number }>(items: readonly Item[]): Item[] {
  const lowest = least(items.map(({ count }) => count));
  const late = items.filter(({ count }) => count === lowest);
  return 2 * late.length > items.length ? [] : late;
}

/** Whoever reports a time-out was only waiting. The culprit is named by them, in another collective, behind, or silent. */
export function findCulprits(sightings: readonly Sighting[], ranks: Ranks): Culprits {
  const live = sightings.filter(({ fate, log }) => fate === 'final' && log);
  const waits = live.filter(({ event }) => event.category === 'hang' && event.role === 'start');
  const found =
    named(waits) ??
    inOtherCollective(waits, ranks) ??
    behind(live, ranks) ??
    inOtherCode(live, waits, ranks) ??
    silent(live, waits, ranks) ??
    lagging(ranks);
  return found ? { ...found, lastLine: ranks.lastLines().get(found.ranks[0] as number) } : { ranks: [] };
}

function named(waits: readonly Sighting[]): Culprits | undefined {
  const origins = waits.find((wait) => wait.event.captures.ranks)?.event.origins ?? [];
  return blame(
    origins.flatMap(({ rank }) => (rank === undefined ? [] : { rank })),
    'never reached the barrier',
  );
}

function inOtherCollective(waits: readonly Sighting[], ranks: Ranks): Culprits | undefined {
  const calls = partsIn(waits, ranks).filter(({ event }) => event.captures.seq);
  const firstCalls = uniqueBy(calls, ({ rank }) => rank);
  const callOf = ({ event: { captures } }: Part): string =>
    `${captures.op} ${captures.seq} (${captures.numel} elements)`;
  const odd = oddOnesOut(firstCalls, callOf);
  const usual = firstCalls.find((call) => !odd.includes(call));
  return odd[0] && usual && blame(odd, `waited in ${callOf(odd[0])}, the others in ${callOf(usual)}`);
}

/** A rank that leaves the loop early waits at the next barrier, while the rest are still in their step. */
function inOtherCode(live: readonly Sighting[], waits: readonly Sighting[], ranks: Ranks): Culprits | undefined {
  const stacks = partsIn([...waits, ...live.filter(isVictim)], ranks).filter(({ event }) => event.frames.length > 0);
  const each = uniqueBy(stacks, ({ rank }) => rank);
  const codeOf = ({ event }: Part): string | undefined => event.frames.at(-1)?.name;
  const odd = each.length < ranks.all.length ? [] : oddOnesOut(each, codeOf);
  const usual = each.find((stack) => !odd.includes(stack));
  return odd[0] && usual && blame(odd, `was in ${codeOf(odd[0])}, while the others were in ${codeOf(usual)}`);
}

/** By the last collective that each rank enqueued, within the process group that most of them report. */
function behind(live: readonly Sighting[], ranks: Ranks): Culprits | undefined {
  const reports = partsIn(live, ranks).filter(({ event }) => event.captures.enqueued);
  const group = maxBy(groupBy(reports, ({ event }) => event.captures.group).values(), (same) => same.length) ?? [];
  const late = furthestBehind(group.map((part) => ({ ...part, count: Number(part.event.captures.enqueued) })));
  return blame(late, `stopped at collective ${late[0]?.count}, behind the others`);
}

function silent(live: readonly Sighting[], waits: readonly Sighting[], ranks: Ranks): Culprits | undefined {
  const waiting = new Set(ranks.ofSightings([...waits, ...live.filter(isVictim)]));
  const heard = ranks.all.filter((rank) => !waiting.has(rank));
  const quiet = heard.length > 0 ? heard : ranks.world().filter((rank) => !waiting.has(rank));
  // The first to time out takes the job down, so the rest may be silent only for want of time.
  if (ranks.ofSightings(waits).length === 0 || quiet.length > waiting.size) return undefined;
  return blame(
    quiet.map((rank) => ({ rank })),
    'reported no time-out while the others waited',
  );
}

/** By each rank's last line: the few whose counter is lower. */
function lagging(ranks: Ranks): Culprits | undefined {
  const counted = [...ranks.lastLines()].flatMap(([rank, { citation }]) => {
    const step = /\b(?:step|iter(?:ation)?|batch)\W{1,3}(\d+)/i.exec(citation.text)?.[1];
    return step === undefined ? [] : { rank, count: Number(step) };
  });
  const late = furthestBehind(counted);
  return blame(late, `stopped at step ${late[0]?.count}, while the others went further`);
}
