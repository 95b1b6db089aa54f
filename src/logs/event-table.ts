import type { Observation, Origin } from '../model/event.js';
import type { Line } from './lines/line.js';
import type { Repeats } from './scan/repeats.js';

/** Repeats of one message with no progress between them. */
interface Episode {
  event: Observation;
  progressBefore: number;
  /** The writers already in `event.origins`. */
  writers: Set<string>;
}

const MOST_EPISODES = 4;
/** Of the messages that one rule explains, the first and the last half of this many are kept. */
const MOST_PER_KIND = 80;
const MOST_ORIGINS = 8192;

/** A log's events, merged by message and bounded in number. */
export class EventTable {
  private readonly kinds = new Map<string, { keys: string[]; episodes: Map<string, Episode[]> }>();
  private readonly skipped = new Map<Repeats, Observation>();

  /** Returns the event that now stands for this one. */
  add(event: Observation, line: Line): Observation {
    const episodes = this.episodesOf(event);
    let episode = episodes.at(-1);
    if (episode?.progressBefore === line.progressBefore) merge(episode, event);
    else {
      episode = { event, progressBefore: line.progressBefore, writers: new Set(event.origins.map(writerOf)) };
      if (episodes.push(episode) > MOST_EPISODES) {
        const [first, second] = episodes as [Episode, Episode];
        first.event.count += second.event.count;
        episodes.splice(1, 1);
      }
    }
    if (line.repeats) this.skipped.set(line.repeats, episode.event);
    return episode.event;
  }

  /** In the log's order. */
  finish(): Observation[] {
    for (const [{ skipped, lastLine }, event] of this.skipped) {
      event.count += skipped;
      if (event.lastLine !== null) event.lastLine = Math.max(event.lastLine, lastLine);
    }
    const events: Observation[] = [];
    for (const { episodes } of this.kinds.values()) {
      for (const some of episodes.values()) for (const { event } of some) events.push(event);
    }
    return events.sort(
      (a, b) => (a.citation.line ?? 0) - (b.citation.line ?? 0) || (a.outputBefore ?? 0) - (b.outputBefore ?? 0),
    );
  }

  private episodesOf({ rule, force, tentative, signature, handled, captures }: Observation): Episode[] {
    const name = `${rule} ${force} ${tentative}`;
    const kind = this.kinds.get(name) ?? { keys: [] as string[], episodes: new Map<string, Episode[]>() };
    this.kinds.set(name, kind);
    // These numbers tell the odd rank from the rest, so they are not masked.
    const { seq, op, numel, code, signal, enqueued, completed } = captures;
    const key = [signature, handled, seq, op, numel, code, signal, enqueued, completed].join('|');
    let episodes = kind.episodes.get(key);
    if (!episodes) {
      episodes = [];
      kind.episodes.set(key, episodes);
      if (kind.keys.push(key) > MOST_PER_KIND)
        kind.episodes.delete(kind.keys.splice(MOST_PER_KIND / 2, 1)[0] as string);
    }
    return episodes;
  }
}

function writerOf({ rank, localRank, task, host, pid }: Origin): string {
  return rank === undefined ? `${task} ${host} ${localRank ?? pid}` : `${rank}`;
}

function merge({ event, writers }: Episode, repeat: Observation): void {
  event.count++;
  event.lastLine = Math.max(event.lastLine ?? 0, repeat.lastLine ?? 0) || null;
  event.outputBefore = repeat.outputBefore;
  if (repeat.frames.length > event.frames.length && event.frames.length < 2) event.frames = repeat.frames;
  for (const origin of repeat.origins) {
    const writer = writerOf(origin);
    if (writers.has(writer) || writers.size >= MOST_ORIGINS) continue;
    writers.add(writer);
    event.origins.push(origin);
  }
}
