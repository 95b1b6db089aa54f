// The one decision: which observation, if any, is the first fault.
import { maxBy, sum } from '../model/collections.js';
import type { Hold } from './links/hold.js';
import { LINKS, type LinkKind } from './links/index.js';
import type { Scene } from './scene.js';
import type { Sighting } from './sighting.js';
import { ENDING_SIGNALS, LINE_SIGNALS, NO_FAULT, type Signal } from './signals.js';

export interface Link {
  kind: LinkKind;
  hold: Hold;
  cause: Sighting;
  effect: Sighting;
}

export interface Reason {
  name: string;
  says: string;
  weight: number;
}

export interface Candidate {
  /** Absent for "no fault". */
  sighting?: Sighting;
  score: number;
  probability: number;
  because: Reason[];
  /** From it to the ending that it explains. */
  chain: Link[];
}

export interface Decision {
  /** Best first. "No fault" is always among them. */
  ranked: [Candidate, ...Candidate[]];
  /** The first fault; absent when there is none. */
  fault?: Sighting;
  /** All that the first fault explains, nearest first. */
  effects: Sighting[];
}

const EXPLAINED: Reason = { name: 'explained', says: 'an earlier fault explains it', weight: -10 };
const LOOSE: Reason = { name: 'loose-link', says: 'its link to the ending may be chance', weight: -1 };
/** Links are sought between each pair of these. In a storm, the weakest are left out. */
const MOST_CANDIDATES = 250;

const weightOf = (reasons: readonly Reason[]): number => sum(reasons.map(({ weight }) => weight));

export function decide(scene: Scene): Decision {
  const reasonsOf = (signals: readonly Signal[], sighting: Sighting): Reason[] =>
    signals.filter((signal) => signal.of(sighting, scene)).map(({ name, says, weight }) => ({ name, says, weight }));
  const all = scene.distinct.filter(({ fate }) => fate !== 'cleared');
  const asEnding = new Map(
    all.map((sighting) => [sighting, sighting.fate === 'earlier' ? [] : reasonsOf(ENDING_SIGNALS, sighting)]),
  );
  const standing = (sighting: Sighting): number => weightOf(asEnding.get(sighting) ?? []);
  const pool = all.length <= MOST_CANDIDATES ? all : strongest(all, standing);
  const links = new Map(pool.map((cause) => [cause, linksFrom(cause, pool)]));
  const reach = new Map(pool.map((cause) => [cause, chainsFrom(cause, links)]));
  // Two lines that each seem to explain the other are left to the signals.
  const explained = new Set(
    [...links.values()]
      .flat()
      .filter(({ cause, effect }) => !reach.get(effect)?.has(cause))
      .map(({ effect }) => effect),
  );

  // What ended an earlier attempt matters only if it explains this one's ending.
  const candidates = pool
    .filter((each) => each.fate !== 'earlier' || links.get(each)?.length)
    .map((sighting) => {
      // Of endings that stand alike, another's is taken before its own, as that shows the link.
      const [own, ...others] = [...(reach.get(sighting) ?? [])];
      const endings = [...others, own as [Sighting, Link[]]];
      const [ending, chain] = maxBy(endings, ([each, path]) => standing(each) + weightOf(looseness(path))) as [
        Sighting,
        Link[],
      ];
      const because = [
        ...(asEnding.get(ending) ?? []),
        ...looseness(chain),
        ...reasonsOf(LINE_SIGNALS, sighting),
        ...(explained.has(sighting) ? [EXPLAINED] : []),
      ];
      return { sighting, score: weightOf(because), because, chain };
    });
  const ranked = withProbabilities([{ score: NO_FAULT, because: [], chain: [] }, ...candidates]);
  const fault = ranked[0].sighting;
  return { ranked, fault, effects: fault ? [...(reach.get(fault)?.keys() ?? [])].slice(1) : [] };
}

/** The best standing, and of those that tie, the first and the last. */
function strongest(all: readonly Sighting[], standing: (sighting: Sighting) => number): Sighting[] {
  const ends = all.map((sighting, index) => ({ sighting, depth: Math.min(index, all.length - index) }));
  ends.sort((a, b) => standing(b.sighting) - standing(a.sighting) || a.depth - b.depth);
  const kept = new Set(ends.slice(0, MOST_CANDIDATES).map(({ sighting }) => sighting));
  return all.filter((sighting) => kept.has(sighting));
}

function linksFrom(cause: Sighting, pool: readonly Sighting[]): Link[] {
  if (cause.event.inBaseline === 'familiar') return [];
  return pool.flatMap((effect) => {
    let best: Link | undefined;
    for (const kind of effect === cause || effect.fate === 'earlier' ? [] : LINKS) {
      const hold = kind.holds(cause, effect);
      if (hold === 'firm') return { kind, hold, cause, effect };
      if (hold) best ??= { kind, hold, cause, effect };
    }
    return best ?? [];
  });
}

/** The shortest chain to each sighting that one explains, itself first. */
function chainsFrom(start: Sighting, links: ReadonlyMap<Sighting, Link[]>): Map<Sighting, Link[]> {
  const chains = new Map<Sighting, Link[]>([[start, []]]);
  for (const [from, chain] of chains) {
    for (const link of links.get(from) ?? []) if (!chains.has(link.effect)) chains.set(link.effect, [...chain, link]);
  }
  return chains;
}

function looseness(chain: readonly Link[]): Reason[] {
  return chain.some(({ hold }) => hold === 'loose') ? [LOOSE] : [];
}

function withProbabilities(scored: Omit<Candidate, 'probability'>[]): Decision['ranked'] {
  const total = sum(scored.map(({ score }) => Math.exp(score)));
  const ranked = scored.map((each) => ({ ...each, probability: Math.exp(each.score) / total }));
  return ranked.sort((a, b) => b.score - a.score) as Decision['ranked'];
}
