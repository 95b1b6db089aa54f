import type { Observation, Origin } from '../model/event.js';
import type { Line } from './lines/line.js';
import type { Repeats } from './scan/repeats.js';

/** Repeats of one message with no progress between them. */
interface Burst {
  event: Observation;
  progressBefore: number;
  repeats?: Repeats;
  /** The writers already in `event.origins`. */
  writers: Set<string>;
}

/** More ordinary lines than this part two bursts, as progress does. */
const LONGEST_LULL = 60;
/** The first burst of a message and the latest few are kept. */
const MOST_BURSTS = 4;
/** Each death may be an item of a loop, so this many in all are kept apart. */
const MOST_DEATHS = 4000;
/** Of the messages of one rule and one place in the code, the first and the last half of this many are kept. */
const MOST_PER_KIND = 200;
const MOST_KINDS = 400;
const MOST_ORIGINS = 8192;

/** A log's events, merged by message and bounded in number. */
export class EventTable {
  private readonly kinds = new Map<string, { keys: string[]; bursts: Map<string, Burst[]> }>();
  private readonly skipped = new Map<Repeats, Observation>();
  private readonly gaps = new Map<string, { from: number; to: number }>();
  private deaths = 0;

  /** Returns the event that now stands for this one. */
  add(event: Observation, line: Line): Observation {
    const bursts = this.burstsOf(event);
    let burst = bursts.at(-1);
    // The repeats that a storm's budget passed over look like ordinary lines.
    const isSoon = !!burst?.repeats?.skipped || line.outputBefore - (burst?.event.outputBefore ?? 0) <= LONGEST_LULL;
    if (burst?.progressBefore === line.progressBefore && isSoon) merge(burst, event);
    else {
      burst = { event, progressBefore: line.progressBefore, writers: new Set(event.origins.map(writerOf)) };
      const mayEndItem = event.force === 'fatal' || event.force === 'symptom' || event.fromCommand;
      if (bursts.push(burst) > MOST_BURSTS && !(mayEndItem && this.deaths++ < MOST_DEATHS)) {
        const [first, second] = bursts as [Burst, Burst];
        first.event.count += second.event.count;
        bursts.splice(1, 1);
      }
    }
    burst.repeats ??= line.repeats;
    if (line.repeats) this.skipped.set(line.repeats, burst.event);
    return burst.event;
  }

  /** The events in the log's order, and the stretches of lines from which some were dropped. It may be called again. */
  finish(): { events: Observation[]; dropped: { from: number; to: number }[] } {
    const copies = new Map<Observation, Observation>();
    for (const { bursts } of this.kinds.values()) {
      for (const some of bursts.values()) for (const { event } of some) copies.set(event, { ...event });
    }
    for (const [{ skipped, lastLine }, event] of this.skipped) {
      const copy = copies.get(event);
      if (copy) copy.count += skipped;
      if (copy?.lastLine) copy.lastLine = Math.max(copy.lastLine, lastLine);
    }
    const events = [...copies.values()].sort(
      (a, b) => (a.citation.line ?? 0) - (b.citation.line ?? 0) || (a.outputBefore ?? 0) - (b.outputBefore ?? 0),
    );
    return { events, dropped: [...this.gaps.values()] };
  }

  private burstsOf({ rule, force, tentative, signature, handled, captures, frames, role }: Observation): Burst[] {
    const general = `${rule} ${force} ${tentative}`;
    const particular = `${general} ${frames.at(-1)?.name}`;
    const name = this.kinds.size < MOST_KINDS || this.kinds.has(particular) ? particular : general;
    const kind = this.kinds.get(name) ?? { keys: [] as string[], bursts: new Map<string, Burst[]>() };
    this.kinds.set(name, kind);
    // These numbers tell the odd rank from the rest, so they are not masked.
    const { seq, op, numel, code, signal, enqueued, completed } = captures;
    const key = [signature, handled, seq, op, numel, code, signal, enqueued, completed].join('|');
    let bursts = kind.bursts.get(key);
    if (!bursts) {
      bursts = [];
      kind.bursts.set(key, bursts);
      if (kind.keys.push(key) > MOST_PER_KIND) {
        const [lost] = kind.keys.splice(MOST_PER_KIND / 2, 1) as [string];
        const line = kind.bursts.get(lost)?.[0]?.event.citation.line ?? 0;
        if (role === 'start' && !tentative) this.gaps.set(name, { from: this.gaps.get(name)?.from ?? line, to: line });
        kind.bursts.delete(lost);
      }
    }
    return bursts;
  }
}

function writerOf({ rank, localRank, task, host, pid }: Origin): string {
  return rank === undefined ? `${task} ${host} ${localRank ?? pid}` : `${rank}`;
}

function merge({ event, writers }: Burst, repeat: Observation): void {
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
