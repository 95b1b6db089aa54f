import { groupBy, maxBy } from '../model/collections.js';
import type { LogDigest, Observation } from '../model/event.js';
import type { Verdict } from '../model/unit.js';
import type { Outcome } from '../model/vocabulary.js';
import type { Rulebook } from '../rules/rulebook.js';
import { againstBaseline, excuseFamiliar } from './baseline.js';
import { sightingsIn } from './episodes.js';
import { eventsOfExits, readExit, readStops } from './exits.js';
import { helpAsError, lastWordsAsErrors } from './last-words.js';
import { Ranks } from './ranks.js';
import { readRefusal } from './refusals.js';
import type { Episode, Sighting } from './sighting.js';
import { type Finish, finishOf, lineIn } from './work.js';

/** All that one run's evidence shows, before anything is decided. */
export interface Scene {
  logs: readonly LogDigest[];
  sightings: readonly Sighting[];
  /** The sightings less those of logs that only repeat another's, as most ranks' do. */
  distinct: readonly Sighting[];
  ranks: Ranks;
  rulebook: Rulebook;
  verdict?: Verdict;
  /** As the scheduler has it. */
  recorded?: Outcome;
  finishes: ReadonlyMap<LogDigest, Finish>;
}

export interface Evidence {
  logs: readonly LogDigest[];
  verdict?: Verdict;
  /** What no line reports, such as a divergence or a silence. Each belongs to the log that it cites. */
  states?: readonly Observation[];
  /** The cause of the attempt that this run was restarted from. */
  inherited?: Sighting;
  baseline?: readonly LogDigest[];
}

export function sceneOf({ logs, verdict, states = [], inherited, baseline }: Evidence, rulebook: Rulebook): Scene {
  const statesByFile = groupBy(states, ({ citation }) => citation.file);
  // A tie must not go by the order in which the files were given.
  const observed = logs
    .toSorted((a, b) => Number(a.file > b.file) - Number(a.file < b.file))
    .map((log) => {
      const own = Object.keys({ ...log.offsets, [log.file]: 0 }).flatMap((file) => statesByFile.get(file) ?? []);
      const seen = [
        ...lastWordsAsErrors(log, rulebook),
        ...helpAsError(log, rulebook),
        ...own,
        ...log.events,
        ...eventsOfExits(log),
      ];
      const events = baseline?.length ? againstBaseline(log, seen, { logs, verdict, baseline, rulebook }) : seen;
      events.sort((a, b) => lineIn(log, a) - lineIn(log, b));
      return { log, events: readStops(events, rulebook).map((event) => readRefusal(log, readExit(event, rulebook))) };
    });
  const isLoose = ({ citation }: Observation): boolean =>
    !logs.some((log) => log.file === citation.file || log.offsets);
  const inRecords = recordSightings([...(verdict?.events ?? []), ...states.filter(isLoose)], rulebook);
  const before: Sighting[] = inherited
    ? [{ ...inherited, fate: 'earlier', reason: 'it ended an earlier attempt' }]
    : [];
  const alike = [...groupBy(observed, ({ events }) => events.map(({ signature }) => signature).join('\n')).values()];
  const judged = alike.map(judgeAlike);
  const sightings = [...before, ...judged.flatMap(({ all }) => all), ...inRecords];
  excuseFamiliar(sightings);
  return {
    logs,
    sightings,
    distinct: [...before, ...judged.flatMap(({ distinct }) => distinct), ...inRecords],
    ranks: new Ranks(logs, sightings),
    rulebook,
    verdict,
    recorded: verdict?.outcome,
    finishes: new Map(logs.flatMap((log) => (finishOf(log) ? [[log, finishOf(log) as Finish] as const] : []))),
  };
}

/** Logs with the same messages need few to speak for them. A skimmed one shows too little, so it shares their fates. */
function judgeAlike(group: { log: LogDigest; events: Observation[] }[]): { all: Sighting[]; distinct: Sighting[] } {
  const judged = group.map(({ log, events }) => ({ log, sightings: sightingsIn(log, events) }));
  const model = judged.find(({ log }) => !log.isSkimmed)?.sightings;
  for (const { log, sightings } of judged) {
    if (!log.isSkimmed || !model) continue;
    for (const [index, { fate, reason }] of model.entries())
      Object.assign(sightings[index] as Sighting, { fate, reason });
  }
  const sameFates = groupBy(judged, ({ sightings }) => sightings.map(({ fate }) => fate).join());
  const firstOf = (same: typeof judged): Sighting[] =>
    maxBy(same, ({ log, sightings }) =>
      log.isSkimmed
        ? Number.NEGATIVE_INFINITY
        : -(sightings.find(({ event }) => event.role === 'start')?.event.time ?? 0),
    )?.sightings ?? [];
  return { all: judged.flatMap(({ sightings }) => sightings), distinct: [...sameFates.values()].flatMap(firstOf) };
}

function recordSightings(events: readonly Observation[], rulebook: Rulebook): Sighting[] {
  const episode: Episode = { sightings: [], isLast: true };
  episode.sightings = events.map((event) => ({
    event: readExit(event, rulebook),
    episode,
    fate: event.role === 'noise' || event.handled !== undefined ? 'cleared' : 'final',
    linesToEnd: 0,
  }));
  return episode.sightings;
}
