import { groupBy, maxBy, uniqueBy } from '../model/collections.js';
import type { TimedCitation } from '../model/event.js';
import { formatRanges, sortedSet } from '../model/format.js';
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

const name = (ranks: readonly number[]): string =>
  ranks.length === 1 ? `Rank ${ranks[0]}` : `Ranks ${formatRanges(ranks)}`;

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
  const event = waits.find((wait) => wait.event.captures.ranks)?.event;
  const ranks = sortedSet(event?.origins.flatMap(({ rank }) => rank ?? []) ?? []);
  return ranks.length > 0 ? { ranks, reason: `${name(ranks)} never reached the barrier.` } : undefined;
}

function inOtherCollective(waits: readonly Sighting[], ranks: Ranks): Culprits | undefined {
  const calls = waits
    .filter(({ event }) => event.captures.seq)
    .flatMap(({ event }) => ranks.ofEvent(event).map((rank) => ({ rank, event })));
  const firstCalls = [...groupBy(calls, ({ rank }) => rank).values()].flatMap((own) => own[0] ?? []);
  const odd = oddOnesOut(firstCalls, ({ event: { captures } }) => `${captures.seq} ${captures.op} ${captures.numel}`);
  const usual = firstCalls.find((call) => !odd.includes(call));
  if (!odd[0] || !usual) return undefined;
  const describe = ({ event: { captures } }: typeof usual): string =>
    `${captures.op} ${captures.seq} (${captures.numel} elements)`;
  const culprits = sortedSet(odd.map(({ rank }) => rank));
  const reason = `${name(culprits)} waited in ${describe(odd[0])}, the others in ${describe(usual)}.`;
  return { ranks: culprits, reason, citation: odd[0].event.citation };
}

/** A rank that leaves the loop early waits at the next barrier, while the rest are still in their step. */
function inOtherCode(live: readonly Sighting[], waits: readonly Sighting[], ranks: Ranks): Culprits | undefined {
  const stacks = [...waits, ...live.filter(isVictim)].flatMap(({ event }) =>
    event.frames.length > 0 ? ranks.ofEvent(event).map((rank) => ({ rank, event })) : [],
  );
  const each = uniqueBy(stacks, ({ rank }) => rank);
  const odd = each.length < ranks.all.length ? [] : oddOnesOut(each, ({ event }) => event.frames.at(-1)?.name);
  const usual = each.find((stack) => !odd.includes(stack));
  if (!odd[0] || !usual) return undefined;
  const culprits = sortedSet(odd.map(({ rank }) => rank));
  const [own, others] = [odd[0], usual].map(({ event }) => event.frames.at(-1)?.name);
  return {
    ranks: culprits,
    reason: `${name(culprits)} was in ${own}, while the others were in ${others}.`,
    citation: odd[0].event.citation,
  };
}

/** By the last collective that each rank enqueued, within the process group that most of them report. */
function behind(live: readonly Sighting[], ranks: Ranks): Culprits | undefined {
  const reports = live
    .filter(({ event }) => event.captures.enqueued)
    .flatMap(({ event }) => ranks.ofEvent(event).map((rank) => ({ rank, event })));
  const group = maxBy(groupBy(reports, ({ event }) => event.captures.group).values(), (same) => same.length) ?? [];
  const enqueued = ({ event }: (typeof reports)[number]): number => Number(event.captures.enqueued);
  const least = group.reduce((fewest, each) => Math.min(fewest, enqueued(each)), Number.POSITIVE_INFINITY);
  const late = group.filter((each) => enqueued(each) === least);
  if (!late[0] || 2 * late.length > group.length) return undefined;
  const culprits = sortedSet(late.map(({ rank }) => rank));
  return {
    ranks: culprits,
    reason: `${name(culprits)} stopped at collective ${least}, behind the others.`,
    citation: late[0].event.citation,
  };
}

function silent(live: readonly Sighting[], waits: readonly Sighting[], ranks: Ranks): Culprits | undefined {
  const waiting = new Set(ranks.ofSightings([...waits, ...live.filter(isVictim)]));
  if (ranks.ofSightings(waits).length === 0) return undefined;
  const heard = ranks.all.filter((rank) => !waiting.has(rank));
  const quiet = heard.length > 0 ? heard : ranks.world().filter((rank) => !waiting.has(rank));
  // The first to time out takes the job down, so the rest may be silent only for want of time.
  if (quiet.length > waiting.size) return lagging(ranks);
  return quiet.length > 0
    ? { ranks: quiet, reason: `${name(quiet)} reported no time-out while the others waited.` }
    : undefined;
}

/** By each rank's last line: the few whose counter is lower, or who were doing something else. */
function lagging(ranks: Ranks): Culprits | undefined {
  const lines = [...ranks.lastLines()].map(([rank, { citation }]) => {
    const step = /\b(?:step|iter(?:ation)?|batch)\W{1,3}(\d+)/i.exec(citation.text)?.[1];
    return { rank, step: step === undefined ? undefined : Number(step) };
  });
  const counted = lines.filter(({ step }) => step !== undefined);
  const least = counted.reduce((fewest, { step = 0 }) => Math.min(fewest, step), Number.POSITIVE_INFINITY);
  const late = counted.filter(({ step }) => step === least).map(({ rank }) => rank);
  if (late.length === 0 || 2 * late.length > counted.length) return undefined;
  return { ranks: sortedSet(late), reason: `${name(late)} stopped at step ${least}, while the others went further.` };
}
