import type { Decision } from '../engine/decide.js';
import { isExit, signalOf } from '../engine/exits.js';
import { lastWordsBefore } from '../engine/last-words.js';
import { isVictim } from '../engine/ranks.js';
import type { Scene } from '../engine/scene.js';
import { earliest, isDeath, isKnown, type Sighting, stands } from '../engine/sighting.js';
import { THRESHOLDS } from '../engine/thresholds.js';
import { maxBy, uniqueBy } from '../model/collections.js';
import { fits, nameRanks } from '../model/format.js';
import type { Cause, Citation, MissingEvidence, NextStep } from '../model/report.js';
import { word } from '../model/rule.js';
import { SIGTERM } from '../model/signals.js';
import { summaryOf } from './describe.js';

const ANY_OUTPUT =
  "The output of the process that failed first: its stderr, or the scheduler's record of why it was stopped";

/** The last unusual lines before the ending; with no ending, those of the log that shows most. */
export function lastWordsOf({ fault }: Decision, { logs }: Scene): Citation[] {
  const first = fault?.episode.sightings.find(({ event }) => isDeath(event)) ?? fault;
  const before = first?.log ? lastWordsBefore(first.event) : [];
  if (before.length > 0 || (first?.log && logs.length === 1)) return before;
  const log = maxBy(logs, ({ output }) => output);
  const last = log?.lastActivity.at(-1)?.citation;
  const unusual = log?.lastWords.filter(({ outputBefore }) => log.output - outputBefore <= THRESHOLDS.nearby) ?? [];
  return uniqueBy([...unusual.map(({ citation }) => citation), ...(last ? [last] : [])], ({ text }) => text).slice(-3);
}

/** A failure that left only fallout. The report names what to fetch, and guesses nothing. */
export function describeUnknown(
  decision: Decision,
  scene: Scene,
): { cause: Cause; missing: MissingEvidence[]; next: NextStep } {
  const { ranks, rulebook, sightings } = scene;
  const isReport = (each: Sighting): boolean =>
    each.event.role === 'follow' &&
    stands(each) &&
    each.event.force !== 'omen' &&
    !each.event.chore &&
    !each.event.tentative;
  const fallout = sightings.filter((each) => each === decision.fault || isReport(each));
  const exits = fallout.filter(({ event }) => isExit(event) && signalOf(event) !== SIGTERM);
  const first = earliest(exits) ?? earliest(fallout);
  const victims = fallout.filter(isVictim);
  const exited = first && exits.includes(first) ? ranks.ofSightings([first]) : [];
  const unexplained = exited.filter((rank) => !ranks.ofSightings(victims).includes(rank));
  const left = unexplained.length > 0 ? [] : ranks.silentAmong(victims);
  const suspects = [unexplained, left, ranks.notStopped(fallout)].find((some) => some.length > 0) ?? [];
  const asks = [...(suspects.length > 0 ? [] : victims), first, ...fallout].flatMap((sighting) => {
    const rule = rulebook.get(sighting?.event.rule);
    if (!sighting || rule?.role !== 'follow' || !rule.fetch) return [];
    const { what, command, files = [] } = rule.fetch;
    const wasRead = (pattern: string): boolean => scene.logs.some(({ file }) => fits(`/${file}`, `*/${pattern}`));
    if (files.some(wasRead)) return [];
    const { captures } = sighting.event;
    return [
      {
        what: word(what, captures),
        command: typeof command === 'function' ? command(captures) : command,
        sighting,
        isGeneral: rule.precision !== undefined || rule.fetch.isLastResort,
      },
    ];
  });
  const ask = asks.find(({ isGeneral }) => !isGeneral) ?? asks[0];
  const { what, command } = ask ?? { what: ANY_OUTPUT };
  const quoted = uniqueBy([...(first ? [first] : []), ...fallout], ({ event }) => event.signature);
  const wanted = what.replace(/\.$/, '');
  const departure = left.length > 0 ? describeDeparture(left, scene) : undefined;
  return {
    cause: {
      category: 'unknown',
      confidence: 'possible',
      summary: departure?.summary ?? describeEnding(ask?.sighting ?? first, scene),
      rank: suspects.length === 1 ? (suspects[0] as number) : null,
      ranks: suspects,
      stage: null,
      evidence: uniqueBy(
        [
          ...(departure?.evidence ?? []),
          ...quoted.slice(0, 2).map(({ event }) => event.citation),
          ...lastWordsOf(decision, scene).slice(-1),
        ],
        ({ text }) => text,
      ),
      rule: null,
      signature: first?.event.signature ?? 'no error',
      host: first?.event.host ?? null,
      unit: fallout.find(({ event }) => event.unit)?.event.unit ?? null,
      owner: null,
    },
    missing: departure ? [] : [{ what: wanted, command }],
    next: departure?.next ?? {
      kind: 'fetch',
      action: `Unless the lines quoted explain it, get ${wanted.replace(/^[A-Z](?![A-Z])/, (initial) => initial.toLowerCase())}. Then give firstfault that too.`,
      gets: wanted,
      command,
      expect: 'It should hold the error that came before this exit.',
      cost: 'No rerun, if that output was kept.',
    },
  };
}

function describeEnding(first: Sighting | undefined, { rulebook }: Scene): string {
  return first && isKnown(first.event)
    ? `${summaryOf(first.event, rulebook)} firstfault found no line that says why.`
    : 'The job failed, and firstfault found no line that says why.';
}

/** A rank that ended with no error, while its peers still needed it. */
function describeDeparture(
  left: number[],
  { ranks }: Scene,
): { summary: string; evidence: Citation[]; next: NextStep } {
  const who = nameRanks(left);
  const last = ranks.lastLines().get(left[0] as number)?.citation;
  return {
    summary: `The other ranks lost ${who}, which printed no error and is not among the launcher's failures: it seems to have left the loop early.`,
    evidence: last ? [last] : [],
    next: {
      kind: 'check',
      action: `Find what ends the loop on ${who} alone: a shorter share of the data, or a \`break\`, \`return\` or \`sys.exit\` that only it takes.`,
      expect:
        'With the number of batches printed on each rank, its number is smaller, or it takes a branch that the others do not.',
      cost: 'One rerun as far as the failure.',
    },
  };
}
